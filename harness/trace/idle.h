/* Why a GPU had nothing to do. The account of time and the diagnoses both start from here. */
#ifndef KGATE_TRACE_IDLE_H
#define KGATE_TRACE_IDLE_H

#include "result/account.h"
#include "trace/index.h"

/* Part of a gap in which no process had work on a GPU. */
typedef struct {
    int64_t from_ns, to_ns;
    event_id next;  /* the work that ended the gap, whose track has the GPU and the process */
    event_id cause; /* the wait, loader, compilation, load or allocation; else NO_EVENT */
    time_part part; /* TIME_AWAITING_LAUNCH or later */
} idle_stretch;

/* In the order of `next`, and then of time. They fill every gap between a GPU's first work and its
 * last, and none overlaps another of its GPU. */
typedef ARRAY(idle_stretch) idle_stretches;

/* A dry run has none. The caller frees `stretches`, also after a failure. */
status idle_find(const trace_index *index, idle_stretches *stretches, failure *why);

#endif
