/* Results that are shown next to each other: a suite's variants, ranks, or runs A and B. */
#ifndef KGATE_REPORTS_MODEL_SIDE_H
#define KGATE_REPORTS_MODEL_SIDE_H

#include "reports/model/kernel_kind.h"
#include "reports/plot/axis.h"
#include "reports/plot/canvas.h"
#include "result/metric.h"
#include "result/run.h"

typedef struct {
    const char *label;
    const run_record *run;
    const run_result *result;
    const run_result *reference; /* optional: the baseline, or side A */
    bool earlier;                /* from the run that this one is compared against */
    colour ink;
} report_side;

typedef ARRAY(report_side) side_array;

typedef struct {
    double factor;    /* above 1 is faster; NaN when there is nothing to compare */
    double low, high; /* NaN without an interval */
    bool paired;      /* otherwise it compares separate runs, and has no verdict */
    paired_verdict verdict;
} speedup;

typedef struct {
    double time_ns[KERNEL_KINDS], total_ns; /* of the mean instance */
} kind_times;

/* The median instance's figure. NaN when it was not measured, or `result` is NULL. */
double typical_figure(const run_result *result, const char *metric);
/* From the fastest to the slowest sample or instance. */
extent result_latency_extent(const run_result *result);
/* From paired samples alone. */
speedup result_speedup(const run_result *result);
kind_times result_kind_times(const run_result *result);
/* Whether two results are the same but for their ranges. */
bool results_are_kin(const run_result *a, const run_result *b);

/* Fills `metrics` with at most `most` counts that differ between the results, those that explain a
 * change in speed best first, and returns their number. */
size_t counts_that_differ(const run_result *const *results, size_t count, const char **metrics,
                          size_t most);

#endif
