/* From what the user typed to a commit. What a shallow or single-branch clone lacks is fetched. */
#ifndef KGATE_AB_REVISION_COMMITS_H
#define KGATE_AB_REVISION_COMMITS_H

#include "ab/revision/tree.h"

/* Its strings are the tree's. */
typedef struct {
    const char *name; /* as typed, or the default branch */
    const char *commit;
    bool fetched;
} found_commit;

status commit_find(work_tree *tree, const char *name, found_commit *found, failure *why);
/* Where HEAD left `name`. NULL stands for the pull request's target, the remote's default branch,
 * main or master. */
status commit_find_merge_base(work_tree *tree, const char *name, found_commit *found, failure *why);

#endif
