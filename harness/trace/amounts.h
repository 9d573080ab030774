/* Which metrics a trace can supply, and what each event adds to them. */
#ifndef KGATE_TRACE_AMOUNTS_H
#define KGATE_TRACE_AMOUNTS_H

#include "trace/index.h"

/* A zeroed one holds nothing. */
typedef struct {
    metric_set set; /* the others are 0 */
    double of[METRIC_COUNT];
} metric_values;

/* The metrics that this trace can supply for a range, or for the whole. */
metric_set amounts_known(const trace_index *index, bool for_range);
/* The metrics that an event adds to. All of them are sums. */
metric_set amounts_of_event(const trace_index *index, event_id id);
/* What it adds to one of those. */
int64_t amount_of(metric_id metric, const trace_event *event);

static inline void values_add(metric_values *values, metric_id metric, double amount) {
    values->set |= amount != 0 ? METRIC_BIT(metric) : 0;
    values->of[metric] += amount;
}

static inline void values_clear(metric_values *values) {
    while (values->set) {
        values->of[metric_set_take(&values->set)] = 0;
    }
}

/* Adds those of `kept`. False when out of memory. */
bool values_add_to_counts(const metric_values *values, metric_set kept, work_counts *counts);

#endif
