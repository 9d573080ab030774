/* Sorting, at a speed that suits millions of events. */
#ifndef KGATE_TRACE_ORDER_H
#define KGATE_TRACE_ORDER_H

#include "trace/trace.h"

/* Sorts by start. Among equal starts ranges come first, then longer events before shorter ones.
 * The order depends only on what the events say, never on the order in which they arrived. */
status trace_sort(event_trace *trace, failure *why);

/* A stable sort by the upper 32 bits. */
status sort_by_upper_half(uint64_t *keys, size_t count, failure *why);

#endif
