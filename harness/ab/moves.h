/* The counts that moved between two runs, as GitHub-flavoured Markdown. */
#ifndef KGATE_AB_MOVES_H
#define KGATE_AB_MOVES_H

#include "compare/changes.h"

/* A table with the operators and lines of each move, worst first, and short enough for a comment.
 * `folder` is where relative source lines start from within the repository, or "". */
void moves_append_markdown(const run_changes *changes, const char *folder, text *page);
/* NULL when that metric of the result did not move. `change` may be NULL. */
const metric_change *moves_find(const result_change *change, const char *metric);

#endif
