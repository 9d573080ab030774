/* What differs between two runs. Everything here points into those runs, which must outlive it. */
#ifndef KGATE_COMPARE_CHANGES_H
#define KGATE_COMPARE_CHANGES_H

#include "compare/causes.h"
#include "compare/pairs.h"

typedef struct {
    const char *name;
    const result_metric *before, *after; /* one may be NULL: not measured on that side */
    double from, to;                     /* the figures compared; NaN where not measured */
    figure_basis basis;
    change_kind kind;
    origin_changes origins; /* of a count or of kernel_time_ns, the largest move first */
} metric_change;

typedef struct {
    const run_result *before, *after; /* one is NULL for a result that was added or removed */
    change_kind kind;                 /* the worst of its parts */
    ARRAY(metric_change) metrics;     /* those that differ, worst first */
    kernel_changes kernels;           /* the largest rise first; named as the source gave them */
} result_change;

typedef struct {
    const run_record *before, *after;
    result_pairs pairs;
    ARRAY(result_change) results;    /* those that differ, worst first */
    const result_change **change_of; /* by result of the later run */
    size_t compared;                 /* results that both runs have */
    bool counted;                    /* some count is in both results of a pair */
    string_array warnings; /* device, size, parameters, ranks, tracing or completeness differ */
    pool strings;
} run_changes;

/* `step` is optional, and replaces the range that the runs mark as repeating. Times are left out
 * when only one run was traced. The caller frees `changes`, also after a failure. */
status runs_compare(const run_record *before, const run_record *after, const char *step,
                    run_changes *changes, failure *why);
void run_changes_free(run_changes *changes);

/* The change of one of the later run's results; NULL when it has none. */
const result_change *run_changes_find(const run_changes *changes, const run_result *after);
/* The result after the change, or before it if it was removed. */
const run_result *result_change_subject(const result_change *change);
bool metric_change_is_count(const metric_change *change);
/* How far a metric moved, either way: 0.2 is 20%. Infinite from 0, and 0 where not measured. */
double metric_change_size(const metric_change *change);

#endif
