/* A diff as GitHub shows it. */
#ifndef KGATE_DIFF_GITHUB_H
#define KGATE_DIFF_GITHUB_H

#include "diff/job.h"

/* A pull-request comment: the verdict, what moved, and whatever else did not pass. */
void diff_append_comment(const diff_request *request, const diff_outcome *outcome, text *page);
/* Workflow commands, one a line: an annotation for each source line that is to blame. */
void diff_append_annotations(const diff_outcome *outcome, text *lines);

#endif
