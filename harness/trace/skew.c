#include "trace/skew.h"

#include <math.h>

#include "result/lookup.h"

/* Of one instance, so that a rank with one more is not the slower for it. NaN when absent. */
static double time_per_instance(const run_result *result, metric_id id) {
    const result_metric *metric = result_find_metric(result, metric_table[id].name);
    if (!metric) {
        return NAN;
    }
    bool summed = metric_table[id].combining == COMBINE_SUM;
    return summed ? metric->value / (double)result->instances : metric->value;
}

static bool all_have(const run_result *const *ranks, size_t count, metric_id id) {
    for (size_t i = 0; i < count; i++) {
        if (!(time_per_instance(ranks[i], id) > 0)) {
            return false;
        }
    }
    return true;
}

static void find_skew(run_record *run, run_result *total, const run_result *const *ranks,
                      size_t count) {
    bool communicate = all_have(ranks, count, METRIC_COMM_TIME);
    metric_id id = communicate ? METRIC_COMM_TIME : METRIC_LATENCY;
    if (!communicate && !all_have(ranks, count, id)) {
        return;
    }
    const run_result *least = ranks[0];
    const run_result *most = ranks[0];
    int64_t instances = ranks[0]->instances;
    for (size_t i = 1; i < count; i++) {
        double ns = time_per_instance(ranks[i], id);
        least = ns < time_per_instance(least, id) ? ranks[i] : least;
        most = ns > time_per_instance(most, id) ? ranks[i] : most;
        instances = ranks[i]->instances < instances ? ranks[i]->instances : instances;
    }
    double skew_ns = time_per_instance(most, id) - time_per_instance(least, id);
    total->awaited_rank = least == most ? NO_RANK : communicate ? least->rank : most->rank;
    result_metric *metric = result_set_metric(run, total, metric_table[METRIC_RANK_SKEW].name,
                                              round(skew_ns * (double)instances));
    if (metric) {
        metric->per_instance = true;
        metric->min = metric->median = metric->max = round(skew_ns);
    }
}

status skew_find(run_record *run, size_t first, failure *why) {
    run_lookup lookup;
    status outcome = run_lookup_build(run, &lookup, why);
    for (size_t i = first; outcome == STATUS_OK && i < run->results.count; i++) {
        run_result *total = &run->results.items[i];
        size_t count = 0;
        const run_result *const *named =
            total->rank == NO_RANK ? lookup_named(&lookup, total->name, &count) : NULL;
        if (count > 2 && named[0] == total && named[1]->rank != NO_RANK) {
            find_skew(run, total, named + 1, count - 1);
        }
    }
    run_lookup_free(&lookup);
    return outcome;
}
