/* The two runs that an A/B comparison stores. `runs` points to A's, and B's follows. */
#ifndef KGATE_AB_SIDES_H
#define KGATE_AB_SIDES_H

#include "ab/pairing.h"
#include "result/run.h"

/* Gives a run that a build made the identity of `own`: its UUID, time, label, group and tags. */
void sides_adopt(run_record *from_build, const run_record *own);
/* Makes each run point at the other, and tells their labels apart. With a `command`, the
 * operands are revisions. */
void sides_link(run_record *runs, const char *const operands[SIDE_COUNT],
                const char *const *command);
/* Refuses two builds whose suites have other parameters, and so do other jobs. */
status sides_check_cases(const run_record *runs, failure *why);
/* Puts the pairs on the result with this name, which is added if there is not exactly one. Host
 * times from the traced pass are removed, so that each run holds untraced ones only. */
status sides_add_times(run_record *runs, const char *subject, const char *variant,
                       const char *range, const pairing *pairs, failure *why);

#endif
