/* The options of every command that records a program. */
#ifndef KGATE_CLI_RECORDING_H
#define KGATE_CLI_RECORDING_H

#include "cli/command.h"
#include "count/program.h"

/* --name, --device and those of a dry run and of a server. */
extern const cli_option cli_recording_options[];

/* `args` must have a program. Appends the workload's name to `name`. */
status cli_read_recording(const cli_args *args, program_request *request, text *name, failure *why);

#endif
