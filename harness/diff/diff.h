/* Records one command at the merge base and in the working tree, and judges the change. */
#ifndef KGATE_DIFF_DIFF_H
#define KGATE_DIFF_DIFF_H

#include "diff/job.h"

/* Zero `outcome` and begin its two runs, which this fills. STATUS_OK whatever the verdict. A
 * failure is also the one check of the judgement. The caller frees `outcome`, also after a failure.
 */
status diff_judge(const diff_request *request, diff_outcome *outcome, failure *why);
void diff_outcome_free(diff_outcome *outcome);

#endif
