/* Writes a run's exact counts as rules. Only rules marked `accepted` are ever changed; the rest of
 * a file stays as it was typed. */
#ifndef KGATE_GATE_ACCEPT_ACCEPT_H
#define KGATE_GATE_ACCEPT_ACCEPT_H

#include "gate/accept/outcome.h"

/* Writes nothing unless all is well, and may run beside others that write the same files.
 * STATUS_FAILED: an output is wrong, or a limit would loosen without a reason, and `changes` says
 * which. STATUS_UNAVAILABLE: the run is incomplete or has no counts. The caller frees `outcome`,
 * also after a failure. */
status accept_run(const accept_request *request, accept_outcome *outcome, failure *why);
void accept_outcome_free(accept_outcome *outcome);

#endif
