/* What the commands that judge a run share. */
#ifndef KGATE_CLI_JUDGING_H
#define KGATE_CLI_JUDGING_H

#include "cli/command.h"
#include "gate/gate.h"

/* --rules, --against, --history, --branch and --confirm. */
extern const cli_option cli_judging_options[];

/* Judges `run`, which came from cli_load(), as those options ask. STATUS_OK whatever the verdict.
 * The caller frees `outcome`, also after a failure. */
status cli_judge(cli_args *args, const run_record *run, gate_outcome *outcome, failure *why);

#endif
