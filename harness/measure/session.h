/* A whole run of the chosen suites. */
#ifndef KGATE_MEASURE_SESSION_H
#define KGATE_MEASURE_SESSION_H

#include "measure/selection.h"

/* Plans the cases of the run's shard, and how long to time each. `rounds` may be UNTIL_DECIDED, and
 * `budget_s` 0 for the size's default. */
status session_plan(suite_selection *chosen, int rounds, double budget_s, run_record *run,
                    failure *why);
/* Checks, times and counts every case. A variant's failure is a state of its result. */
status session_measure(suite_selection *chosen, run_record *run, failure *why);
/* The worst state among the results, as a status with its reason. */
status session_outcome(const run_record *run, failure *why);

/* Times the one chosen variant, unchecked: the sum of its cases' medians. */
status session_sample(suite_selection *chosen, double *latency_ns, failure *why);

#endif
