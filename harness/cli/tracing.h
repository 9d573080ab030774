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

#define cli_tracing trace_counter
#define cli_tracing_count count_workload
#define cli_tracing_add count_add
#define cli_tracing_finish count_finish
#define cli_tracing_free count_free
#define cli_tracing_note_settings count_note_settings
#define cli_check_workload_name count_check_name

#endif
