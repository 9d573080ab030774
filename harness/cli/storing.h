/* What every command that stores a run does before and after it measures. */
#ifndef KGATE_CLI_STORING_H
#define KGATE_CLI_STORING_H

#include "cli/command.h"
#include "result/run.h"

/* --label, --commit, --branch, --device-name, --tag and --group. */
extern const cli_option cli_storing_options[];
/* --date, for a command that reads what was measured earlier. */
extern const cli_option cli_date_options[];

/* Before measuring: starts `run` with its UUID, time, git state, host and those options, and makes
 * sure that the store can take it. The caller frees `run`, also after a failure. */
status cli_begin_run(const cli_args *args, const char *source, run_record *run, failure *why);
/* After measuring: applies --device-name, stores the run and prints its warnings. */
status cli_store_run(const cli_args *args, run_record *run, failure *why);
void cli_print_warnings(const run_record *run);
/* Prints a run as a table, or as JSON under --json. */
status cli_print_run(const cli_args *args, const run_record *run, failure *why);

#endif
