/* The whole's work before, between and after the instances of a range.
 *
 * Running totals at every few items give the sum of any stretch at once, so the cost goes by the
 * number of instances and not by the work between them. */
#ifndef KGATE_TRACE_AROUND_H
#define KGATE_TRACE_AROUND_H

#include "trace/shapes.h"
#include "trace/work.h"

typedef struct {
    const trace_work *work;
    metric_set counted;
    uint64_t (*totals)[METRIC_COUNT]; /* before each block of items; they may wrap around */
    struct scope_progress *scopes;
    int64_t first_ns, last_ns; /* of the instances so far */
} around_sweep;

/* The caller frees `sweep`, also after a failure. These give false when out of memory. */
bool around_begin(const trace_work *work, around_sweep *sweep);
/* Takes a range's instances in time order. The gap before each goes to the histogram. */
bool around_add(around_sweep *sweep, const work_instance *instance, int64_t position,
                name_table *shapes, histogram *counts, work_surroundings *around);
/* Ends that range. */
bool around_end(around_sweep *sweep, const work_share *share, work_surroundings *around);
void around_free(around_sweep *sweep);

#endif
