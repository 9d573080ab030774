/* Brings one rule file's accepted rules to a run's counts. */
#ifndef KGATE_GATE_ACCEPT_UPDATE_H
#define KGATE_GATE_ACCEPT_UPDATE_H

#include "gate/accept/draft.h"
#include "gate/accept/outcome.h"
#include "gate/view.h"

/* `adds` says, by subject, whether its new rules go to this file. Notes each change in `outcome`,
 * and counts them in `file`. */
status draft_update(rules_draft *draft, const accept_request *request, run_view *view,
                    const bool *adds, accept_file *file, accept_outcome *outcome, failure *why);

#endif
