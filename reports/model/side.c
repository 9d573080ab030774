#include "reports/model/side.h"

#include <math.h>

#include "history/series.h"

double typical_figure(const run_result *result, const char *metric) {
    const result_metric *found = result ? result_find_metric(result, metric) : NULL;
    return found ? metric_typical(found) : NAN;
}

extent result_latency_extent(const run_result *result) {
    extent range = extent_empty();
    for (size_t i = 0; i < result->samples.count; i++) {
        extent_add(&range, result->samples.items[i].wall_ns);
    }
    const result_metric *latency = result_find_metric(result, "latency_ns");
    if (result->samples.count == 0 && latency && latency->per_instance) {
        extent_add(&range, latency->min);
        extent_add(&range, latency->max);
    }
    return range;
}

speedup result_speedup(const run_result *result) {
    const paired_comparison *pairs = &result->against_baseline;
    if (pairs->pairs == 0 || !(pairs->ratio > 0)) {
        return (speedup){.factor = NAN, .low = NAN, .high = NAN};
    }
    bool bounded = pairs->low > 0 && isfinite(pairs->high);
    return (speedup){.factor = 1 / pairs->ratio,
                     .low = bounded ? 1 / pairs->high : NAN,
                     .high = bounded ? 1 / pairs->low : NAN,
                     .paired = true,
                     .verdict = pairs->verdict};
}

kind_times result_kind_times(const run_result *result) {
    kind_times times = {0};
    double instances = result->instances > 0 ? (double)result->instances : 1;
    for (size_t i = 0; i < result->kernels.count; i++) {
        const result_kernel *kernel = &result->kernels.items[i];
        double time_ns = fmax(0, (double)kernel->time_ns) / instances;
        times.time_ns[kernel_kind_of(kernel->name)] += time_ns;
        times.total_ns += time_ns;
    }
    return times;
}

bool results_are_kin(const run_result *a, const run_result *b) {
    return a->rank == b->rank && string_equal(a->subject, b->subject) &&
           string_equal(a->variant, b->variant) && key_values_equal(&a->params, &b->params);
}

/* Causes come before their effects. A count that only repeats its twin's change is left out. */
static const struct {
    const char *metric, *twin;
} telling_counts[] = {
    {"slow_conv_fallbacks"},
    {"cpu_fallback_nodes"},
    {"d2h_copies"},
    {"layout_transposes"},
    {"channels_first_convs"},
    {"compilations"},
    {"compiled_regions"},
    {"kernels"},
    {"collectives"},
    {"host_syncs", "d2h_copies"},
    {"sync_ops", "host_syncs"},
    {"d2d_copies"},
    {"h2d_copies"},
    {"allocations"},
    {"module_loads"},
    {"model_nodes"},
    {"graph_launches"},
    {"launch_calls", "kernels"},
    {"memsets"},
    {"flops"},
    {"peak_memory_bytes"},
    {"operators"},
};

static bool differs(const run_result *const *results, size_t count, const char *metric,
                    const char *twin) {
    /* A few bytes more or less explain nothing. */
    double tolerance = metric_find(metric)->unit == UNIT_BYTES ? 0.05 : 0;
    double first = NAN;
    double first_twin = NAN;
    for (size_t i = 0; i < count; i++) {
        double value = typical_figure(results[i], metric);
        double twin_value = twin ? typical_figure(results[i], twin) : NAN;
        if (isnan(first)) {
            first = value;
            first_twin = twin_value;
        } else if (fabs(value - first) > tolerance * first &&
                   value - first != twin_value - first_twin) {
            return true;
        }
    }
    return false;
}

size_t counts_that_differ(const run_result *const *results, size_t count, const char **metrics,
                          size_t most) {
    size_t found = 0;
    for (size_t i = 0; i < COUNT_OF(telling_counts) && found < most; i++) {
        if (differs(results, count, telling_counts[i].metric, telling_counts[i].twin)) {
            metrics[found++] = telling_counts[i].metric;
        }
    }
    return found;
}
