/* Device work with no launch, and launches with no device work. At a trace's edges both are normal.
 * Only index_build() uses this. */
#ifndef KGATE_TRACE_LAUNCHES_H
#define KGATE_TRACE_LAUNCHES_H

#include "trace/index.h"

/* Marks FACT_UNPLACED, and notes a loss if kernels are known to have run without a record. */
status launches_check(event_trace *trace, trace_index *index, failure *why);

#endif
