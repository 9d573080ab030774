/* The options of the commands that run suites. */
#ifndef KGATE_CLI_SUITES_H
#define KGATE_CLI_SUITES_H

#include "cli/command.h"
#include "measure/selection.h"

/* --device, --size, --set, --strict, --timeout and --python. */
extern const cli_option cli_suite_options[];
extern const cli_option cli_variant_options[];
extern const cli_option cli_python_options[];

/* Reads those that the command has, and the operands. The caller frees it, also after a failure. */
status cli_read_suite_request(const cli_args *args, suite_request *request, failure *why);
void cli_free_suite_request(suite_request *request);

#endif
