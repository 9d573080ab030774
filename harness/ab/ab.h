/* Is B slower than A? Checks, times and counts two programs, revisions or builds. */
#ifndef KGATE_AB_AB_H
#define KGATE_AB_AB_H

#include "ab/job.h"

/* Zero `outcome` and begin its two runs, which this fills. Outputs that differ are STATUS_FAILED.
 * The caller frees `outcome`, also after a failure. */
status ab_compare(const ab_request *request, ab_outcome *outcome, failure *why);
/* The exit status. With `gates`, B must be shown not to be slower. */
status ab_judge(const ab_outcome *outcome, bool gates, failure *why);
void ab_outcome_free(ab_outcome *outcome);

#endif
