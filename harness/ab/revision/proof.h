/* Whether a side really ran its own code, judged by the files that it used. */
#ifndef KGATE_AB_REVISION_PROOF_H
#define KGATE_AB_REVISION_PROOF_H

#include "ab/revision/checkout.h"
#include "ab/revision/footprint.h"

/* Checks what the side's watched visits used so far. It must have read nothing of the working tree
 * that it has otherwise, and no copy of a `changed` file in place of its own. `other_root` is
 * optional, and holds the other side's files. Adds to `own` what it read of the repository, by
 * relative path. */
status proof_check_side(const checkout *side, const char *other_root, const string_array *changed,
                        footprint *own, failure *why);
/* For the working tree, when no build was asked for: it must have run nothing compiled that git
 * does not track, unless the other side made its own. Both footprints are from the call above. */
status proof_check_unbuilt(work_tree *tree, const footprint *own, const footprint *other,
                           failure *why);
/* Refuses a command that used nothing of the repository on either side. */
status proof_check_use(const footprint *one, const footprint *other, failure *why);

#endif
