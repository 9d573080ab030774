/* Which rank the others wait for.
 *
 * The clocks of two machines differ, so only durations are used. A collective ends on all ranks at
 * once, and so is shortest on the rank that came last. Without collectives it is the slowest. */
#ifndef KGATE_TRACE_SKEW_H
#define KGATE_TRACE_SKEW_H

#include "result/run.h"

/* Gives `rank_skew_ns` and `awaited_rank` to each total, from `first` on, that has ranks. */
status skew_find(run_record *run, size_t first, failure *why);

#endif
