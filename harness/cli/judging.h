/* What the commands that judge a run share. */
#ifndef KGATE_CLI_JUDGING_H
#define KGATE_CLI_JUDGING_H

#include "cli/command.h"
#include "gate/gate.h"

/* --rules, --against, --history, --branch and --confirm. */
extern const cli_option cli_judging_options[];

/* Appends each value of an option that repeats. */
status cli_values(const cli_args *args, const char *name, string_array *values, failure *why);

/* Judges `run`, which came from `store`, as those options ask. STATUS_OK whatever the verdict. The
 * caller frees `outcome`, also after a failure. */
status cli_judge(const cli_args *args, run_store *store, const run_record *run,
                 gate_outcome *outcome, failure *why);

#endif
