/* Where one side's code lies: the working tree itself, or a private copy of a commit.
 *
 *     SCRATCH/mirror/home/me/project     the commit's files, and the working tree's data
 *     SCRATCH/mirror/home/me/datasets    a link, as is all else beside the path to the project
 *
 * So a relative path means the same on each side, also one that leaves the repository. Git's list
 * of worktrees is not used, so even SIGKILL leaves nothing in the repository. */
#ifndef KGATE_AB_REVISION_CHECKOUT_H
#define KGATE_AB_REVISION_CHECKOUT_H

#include "ab/revision/tree.h"
#include "base/names.h"

/* A zeroed one is empty. */
typedef struct {
    work_tree *tree;
    const char *commit; /* NULL for the working tree */
    const char *title;  /* for messages: "the base" */
    file_path scratch, mirror, root;
    int64_t build_began_ns, build_ended_ns; /* by the clock of files' times; 0 without a build */
    name_table given;                       /* the paths that came from the working tree */
} checkout;

/* With the tree's environments and common files, but not yet its data. The caller frees `made`,
 * also after a failure. */
status checkout_make(work_tree *tree, const char *commit, const char *title, checkout *made,
                     failure *why);
/* After any build, which old outputs would mislead: adds the untracked data that it lacks. */
status checkout_add_data(checkout *copy, failure *why);
/* Whether this path, or a folder around it that is linked whole, came from the working tree. */
bool checkout_was_given(const checkout *copy, const char *path);
/* Where the side has the absolute `path`: itself, unless that is the working tree's code or data.
 */
file_path checkout_redirect(const checkout *copy, const char *path);
void checkout_free(checkout *copy);

#endif
