/* Counted work, and the ways in which a result breaks it down. */
#ifndef KGATE_RESULT_WORK_H
#define KGATE_RESULT_WORK_H

#include "base/array.h"
#include "result/metric.h"

typedef struct {
    metric_id metric;
    double value;
} work_count;

/* In the order of metric_id, without zeros: a metric that the result has and this lacks is 0. */
typedef ARRAY(work_count) work_counts;

/* Instances with the same exact counts, such as a prefill or a decode. */
typedef struct {
    work_counts counts; /* of one instance, and only exact metrics */
    int64_t instances;
    int64_t first; /* the first instance that had it, from 0 */
    bool merged;   /* it stands for several shapes, and holds the highest of each count */
} work_shape;

/* Past this many, the nearest shapes are merged. */
enum { MOST_SHAPES = 32 };

/* In the order of `first`. */
typedef ARRAY(work_shape) work_shapes;

/* The placed work of the whole that lies outside a range's instances, in exact metrics. Unlike the
 * totals of the whole and of the ranges around it, none of this grows with the number of instances.
 * So any range can serve as the step. */
typedef struct {
    bool known; /* not where other threads, processes or unjoined work run beside the instances */
    work_counts before;  /* the first instance */
    work_shapes between; /* one instance and the next */
    work_counts after;   /* the last */
} work_surroundings;

/* The part of a result that came from one operator at one line. Origins do not overlap, so they can
 * be added up by operator or by line. A string is NULL where the trace does not say. */
typedef struct {
    const char *op;     /* the innermost operator around the call */
    const char *source; /* the innermost line of the user's code, as "model.py:88" */
    const char *inputs; /* the operator's input shapes, in its costliest call */
    work_counts total;  /* over all instances, with the kernels' time; on a CPU, the host's */
    work_counts most;   /* the highest of each exact metric in one whole instance */
} work_origin;

double work_counts_get(const work_counts *counts, metric_id metric);
/* False when out of memory. */
bool work_counts_add(work_counts *counts, metric_id metric, double value);
/* Raises each of `most` to at least that of `counts`. False when out of memory. */
bool work_counts_raise(work_counts *most, const work_counts *counts);
/* Drops the metrics that are not in `kept`. */
void work_counts_keep(work_counts *counts, metric_set kept);
void work_shapes_free(work_shapes *shapes);
void work_surroundings_free(work_surroundings *around);

#endif
