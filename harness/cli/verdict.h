/* A gate's outcome on standard output. */
#ifndef KGATE_CLI_VERDICT_H
#define KGATE_CLI_VERDICT_H

#include "gate/check.h"

/* What did not pass, by result and worst first, then the verdict. `verbose` leaves nothing out. */
void cli_print_verdict(const gate_outcome *outcome, const run_record *run, bool verbose);

#endif
