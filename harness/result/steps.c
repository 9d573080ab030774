#include "result/steps.h"

#include <math.h>

#include "result/metric.h"

const run_result *run_find_steps(const run_record *run, const run_result *whole,
                                 const char *range) {
    for (size_t i = 0; range && !whole->range && !whole->variant && i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        if (string_equal(result->range, range) && result->rank == whole->rank &&
            string_equal(result->subject, whole->subject)) {
            return result;
        }
    }
    return NULL;
}

bool step_counts_differ(const run_record *a, const run_result *a_whole, const run_record *b,
                        const run_result *b_whole) {
    const run_result *first = run_find_steps(a, a_whole, USUAL_STEP_RANGE);
    const run_result *second = first ? run_find_steps(b, b_whole, USUAL_STEP_RANGE) : NULL;
    return second && first->instances != second->instances;
}

double count_outside_steps(const run_result *whole, const run_result *steps, const char *metric) {
    const metric_info *info = metric_find(metric);
    const result_metric *all = result_find_metric(whole, metric);
    const result_metric *inside = result_find_metric(steps, metric);
    bool summed = info && info->exact && !string_equal(metric, "peak_memory_bytes");
    /* An ignored range inside a step is left out of both; an ignored step only out of the whole. */
    return summed && all && inside && all->value >= inside->value ? all->value - inside->value
                                                                  : NAN;
}
