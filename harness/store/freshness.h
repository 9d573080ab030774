/* Whether a run still speaks for the code that is checked out. */
#ifndef KGATE_STORE_FRESHNESS_H
#define KGATE_STORE_FRESHNESS_H

#include "result/run.h"

/* NULL, or a message in `strings` when git's HEAD has moved on since the run was made, by more than
 * commits to baselines/. After a measurement that failed, such a run is the latest in the store. */
const char *run_staleness(const run_record *run, pool *strings);

#endif
