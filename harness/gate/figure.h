/* The figure of a result that a limit is held against. */
#ifndef KGATE_GATE_FIGURE_H
#define KGATE_GATE_FIGURE_H

#include "gate/rules/rules.h"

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
    const char *basis; /* "" or a phrase such as " in the median instance" */
} result_figure;

status figure_read(const run_record *run, const run_result *result, const figure_query *query,
                   result_figure *figure, failure *why);
/* Launches of each kernel, by short name. The caller frees `counts`, also after a failure; the
 * names go into `strings`. `query->metric` is ignored. */
status figure_read_kernels(const run_result *result, const figure_query *query, pool *strings,
                           named_counts *counts, failure *why);
/* Whether the result's list of kernels accounts for all that it counted. */
bool result_lists_kernels(const run_result *result);

/* Like result_find_metric(), but a name's letter case may differ. */
const result_metric *figure_find_metric(const run_result *result, const char *name);
/* Whether it is a time or comes from one, and so differs between runs of the same code. */
bool metric_is_timing(const char *name);

#endif
