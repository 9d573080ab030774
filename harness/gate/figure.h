/* The figure of a result that a limit is held against. */
#ifndef KGATE_GATE_FIGURE_H
#define KGATE_GATE_FIGURE_H

#include "compare/counts.h"
#include "gate/rules/rule.h"

typedef struct {
    const char *metric;
    const char *kernel; /* optional: count only the kernels that match */
    rule_per per;
    bool upper; /* for PER_INSTANCE: the highest instance, not the lowest */
} figure_query;

/* The true figure lies from `low` to `high`. They differ where data is missing: lost events make a
 * count a lower bound, and a figure that was not measured has no bounds at all. */
typedef struct {
    double value; /* NaN when not measured */
    double low, high;
    const char *doubt; /* why they differ; NULL when they do not */
    figure_basis basis;
} result_figure;

status figure_read(const run_record *run, const run_result *result, const figure_query *query,
                   result_figure *figure, failure *why);
/* Whether the result ran a kernel that matches. */
bool result_ran_kernel(const run_result *result, const char *pattern);
/* Whether events were lost, so that its counts are lower bounds. */
bool result_is_partial(const run_record *run, const run_result *result);
/* A rule's pattern fits a kernel's mangled, demangled or short name. */
bool kernel_matches(const char *pattern, const char *name);

/* Like result_find_metric(), but a name's letter case may differ. */
const result_metric *figure_find_metric(const run_result *result, const char *name);

#endif
