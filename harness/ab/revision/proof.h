/* Whether a side really ran its own code, judged by the files that it used. */
#ifndef KGATE_AB_REVISION_PROOF_H
#define KGATE_AB_REVISION_PROOF_H

#include "ab/revision/checkout.h"
#include "ab/revision/footprint.h"

/* Checks what the side's watched visits used so far. It must have read nothing of the working tree
 * that it has otherwise, no copy of a `changed` file in place of its own, and nothing that the
 * `other` side, which may be empty, built. Adds to `own` what it read of the repository, by
 * relative path. */
status proof_check_side(const checkout *side, const checkout *other, const string_array *changed,
                        footprint *own, failure *why);
/* When no build was asked for: refuses what only a build would make comparable. Both footprints are
 * from the call above, and `own` is the newer side's. */
status proof_check_unbuilt(work_tree *tree, const string_array *changed, const footprint *own,
                           const footprint *other, failure *why);
/* Refuses a command that used nothing of the repository on either side. */
status proof_check_use(const footprint *one, const footprint *other, failure *why);

#endif
