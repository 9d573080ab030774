/* Bencher Metric Format: benchmark, then measure, then numbers. */
#include <math.h>

#include "export/export.h"
#include "history/series.h"

static json_t *measures_json(const run_record *run, const run_result *result) {
    json_t *measures = json_object();
    text name = {0};
    for (size_t i = 0; i < result->metrics.count; i++) {
        const result_metric *metric = &result->metrics.items[i];
        if (!isfinite(metric_typical(metric))) {
            continue;
        }
        json_t *measure = json_pack("{so}", "value", json_from_number(metric_typical(metric)));
        if (metric->per_instance && metric->min < metric->max) {
            json_put(measure, "lower_value", json_from_number(metric->min));
            json_put(measure, "upper_value", json_from_number(metric->max));
        }
        /* Bencher's own measure "latency" is in nanoseconds. */
        text_clear(&name);
        text_format(&name, "%s%s", export_metric_prefix(run, metric),
                    string_equal(metric->name, "latency_ns") ? "latency" : metric->name);
        json_put(measures, text_string(&name), measure);
    }
    text_free(&name);
    return measures;
}

status export_bencher(const run_record *run, text *out, failure *why) {
    json_t *benchmarks = json_object();
    text name = {0};
    for (size_t i = 0; i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        if (export_is_sound(run, result) && result->metrics.count > 0) {
            text_clear(&name);
            export_append_name(run, result, &name);
            json_put(benchmarks, text_string(&name), measures_json(run, result));
        }
    }
    text_free(&name);
    return export_json(benchmarks, json_object_size(benchmarks), out, why);
}
