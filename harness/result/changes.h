/* What differs between two runs. Everything here points into those runs, which must outlive it. */
#ifndef KGATE_RESULT_CHANGES_H
#define KGATE_RESULT_CHANGES_H

#include "result/run.h"

/* From best to worst. */
typedef enum {
    CHANGE_NONE,
    CHANGE_UNJUDGED, /* a time or another noisy figure moved; two runs cannot tell why */
    CHANGE_BETTER,
    CHANGE_OTHER, /* measured on one side only, or other kernels in the same number */
    CHANGE_WORSE,
} change_kind;

typedef struct {
    const char *name;
    const result_metric *before, *after; /* one may be NULL: not measured on that side */
    /* The figures compared, NaN where not measured. `basis` says which they are: "total",
     * "median" (instance), or "max" or "min" where only an extreme instance moved. */
    double from, to;
    const char *basis;
    change_kind kind;
} metric_change;

/* A kernel that was added (from 0), removed (to 0) or launched another number of times. */
typedef struct {
    const char *name; /* as the source gave it, perhaps mangled */
    double from, to;  /* launches in the mean whole instance */
    double from_time_ns, to_time_ns;
} kernel_change;

typedef struct {
    const run_result *before, *after; /* one is NULL for a result that was added or removed */
    change_kind kind;                 /* the worst of its parts */
    ARRAY(metric_change) metrics;     /* those that differ, worst first */
    ARRAY(kernel_change) kernels;     /* the largest rise first */
} result_change;

typedef struct {
    const run_record *before, *after;
    ARRAY(result_change) results; /* those that differ, worst first */
    size_t compared;              /* results that both runs have */
    bool counted;                 /* some count is in both results of a pair */
    string_array warnings;        /* device, size, parameters, tracing or completeness differ */
    pool strings;
} run_changes;

/* Pairs results by name, parameters and rank; failing that, by name and rank where there is no
 * doubt. Two runs of one workload each are paired whatever the workloads are called. Times are left
 * out when only one run was traced. The caller frees `changes`, also after a failure. */
status changes_between_runs(const run_record *before, const run_record *after, run_changes *changes,
                            failure *why);
void run_changes_free(run_changes *changes);

/* The same for one pair of results. The caller frees `change`, also after a failure. */
status changes_between_results(const run_result *before, const run_result *after, bool with_times,
                               result_change *change, failure *why);
void result_change_free(result_change *change);
/* The result after the change, or before it if it was removed. */
const run_result *result_change_subject(const result_change *change);

/* How far a metric moved, either way: 0.2 is 20%. Infinite from 0, and 0 where not measured. */
double metric_change_size(const metric_change *change);
/* "none", "unjudged", "better", "other" or "worse". */
const char *change_kind_name(change_kind kind);

#endif
