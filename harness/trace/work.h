/* A trace's countable events, arranged so that each instance of a range is one slice of them. */
#ifndef KGATE_TRACE_WORK_H
#define KGATE_TRACE_WORK_H

#include "trace/amounts.h"

typedef struct {
    metric_set metrics;
    event_id event;
    event_id ignored_by; /* the innermost ignored range around it, or NO_EVENT */
    uint32_t last_sum;   /* the last sum that took it in: nested instances share work */
    event_id behind;     /* of device work: what ran before it on its stream, or NO_EVENT */
    name_id label;       /* of the innermost range around it, or of itself; else NO_NAME */
    name_id origin;      /* the breakdown's number for its operator and line */
} work_item;

/* Items lie in order of launch, so their events are scattered, and are fetched this far ahead. */
enum { PREFETCH_ITEMS = 32 };

/* Most items are, and then there is no need to look at the event. */
static inline bool item_is_plain_operator(const work_item *item) {
    return item->metrics == METRIC_BIT(METRIC_OPERATORS);
}

typedef struct {
    event_id range; /* NO_EVENT for the whole */
    uint32_t first, end;
    int64_t start_ns, end_ns; /* on the host, within the window */
    bool cut;
} work_instance;

typedef struct {
    name_id label;
    uint32_t first, count; /* its ranges, in time order */
    double drawn_ns; /* the latencies of its whole instances that have work; set by counting */
} work_group;

/* A process or, under `same_thread`, a thread. After those, each process has one more scope for its
 * device work without a launch. */
typedef struct {
    uint32_t first, end; /* its items */
    uint32_t process;
    int64_t unrecorded_ns; /* where the launches begin that had not run when tracing stopped */
} work_scope;

typedef struct {
    const trace_index *index;
    metric_set known_of_whole, known_of_range;
    ARRAY(work_item) items; /* by scope, then by launch */
    ARRAY(work_scope) scopes;
    ARRAY(event_id) ranges;
    ARRAY(work_group) groups; /* in order of first appearance */
    ARRAY(uint64_t) memory;   /* each EVENT_MEMORY under its process's number, ascending */
    uint32_t sums;            /* how many have been taken */
} trace_work;

/* The part of a trace that goes into a result. */
typedef struct {
    trace_work *work;
    const int *rank_of_process; /* optional: with it, only the processes of `rank` count */
    int rank;
} work_share;

static inline bool share_has_process(const work_share *share, uint32_t process) {
    return !share->rank_of_process || share->rank_of_process[process] == share->rank;
}

static inline bool share_has_event(const work_share *share, event_id event) {
    return !share->rank_of_process ||
           share_has_process(share, index_process(share->work->index, event));
}

/* The caller frees `work`, also after a failure. */
status work_build(const trace_index *index, trace_work *work, failure *why);
void work_free(trace_work *work);

/* The scope's first item that was launched at that time or later. */
uint32_t work_first_from(const trace_work *work, const work_scope *scope, int64_t time_ns);

/* Ignored work counts only for the ignored range and the ranges inside it. */
static inline bool work_counts_for(const trace_work *work, event_id ignored_by,
                                   const work_instance *instance) {
    if (ignored_by == NO_EVENT) {
        return true;
    }
    const trace_event *events = work->index->events;
    return instance->range != NO_EVENT && instance->range >= ignored_by &&
           events[instance->range].end_ns <= events[ignored_by].end_ns;
}

work_instance work_instance_of(const trace_work *work, event_id range);

#endif
