/* A trace's countable events, arranged so that each instance of a range is one slice of them. */
#ifndef KGATE_TRACE_WORK_H
#define KGATE_TRACE_WORK_H

#include "trace/figures.h"

typedef struct {
    event_id event;
    event_id anchor;     /* NO_EVENT when its launch is not in the trace */
    event_id ignored_by; /* the innermost ignored range around it, or NO_EVENT */
    figure_set figures;
    uint32_t last_sum; /* the last sum that took it in: nested instances share work */
} work_item;

typedef struct {
    event_id range;   /* NO_EVENT for the whole */
    uint32_t process; /* of a range */
    uint32_t first, end;
    int64_t start_ns, end_ns; /* on the host, within the window */
    int64_t finish_ns;        /* when it and its device work had ended; set by counting */
    bool cut;
} work_instance;

typedef struct {
    name_id label;
    uint32_t first, count; /* its instances, in time order */
} work_group;

typedef struct {
    const trace_index *index;
    ARRAY(work_item) items; /* by scope, then by anchor */
    ARRAY(work_instance) instances;
    ARRAY(work_group) groups; /* in order of first appearance */
    uint32_t sums;            /* how many have been taken */
} trace_work;

/* The caller frees `work`, also after a failure. */
status work_build(const trace_index *index, trace_work *work, failure *why);
void work_free(trace_work *work);

/* Ignored work counts only for the ignored range and the ranges inside it. */
static inline bool work_counts_for(const trace_work *work, const work_item *item,
                                   const work_instance *instance) {
    if (item->ignored_by == NO_EVENT) {
        return true;
    }
    const trace_event *events = work->index->events;
    return instance->range != NO_EVENT && instance->range >= item->ignored_by &&
           events[instance->range].end_ns <= events[item->ignored_by].end_ns;
}

#endif
