/* The options of every command that counts a trace. */
#ifndef KGATE_CLI_TRACING_H
#define KGATE_CLI_TRACING_H

#include "cli/command.h"
#include "count/count.h"

/* --threads, --skip, --fold, --ignore and --trace-out. */
extern const cli_option cli_tracing_options[];

/* Validates the options, and that --trace-out can be written. The caller frees `counter` with
 * count_free(), also after a failure. */
status cli_tracing_begin(const cli_args *args, trace_counter *counter, failure *why);

#endif
