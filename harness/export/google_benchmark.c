/* Google Benchmark's JSON. Each result is one entry with its median: given the raw samples as
 * repetitions, compare.py would test them as if they were independent. */
#include <math.h>

#include "base/timestamp.h"
#include "export/export.h"
#include "history/series.h"

static json_t *context_json(const run_record *run) {
    const char *host = key_values_find(&run->environment, "host");
    const char *cpus = key_values_find(&run->environment, "cpus");
    json_t *context = json_object();
    json_put(context, "date", json_string(timestamp_iso(run->created_ms).string));
    json_put(context, "host_name", json_from_string(host ? host : ""));
    json_put(context, "executable", json_string("kgate"));
    int64_t cpu_count;
    if (cpus && string_to_integer(cpus, &cpu_count)) {
        json_put(context, "num_cpus", json_integer(cpu_count));
    }
    json_put(context, "json_schema_version", json_integer(1));
    json_put(context, "device_kind", json_from_string(run->device_kind));
    json_put(context, "device_name", json_from_string(run->device_name ? run->device_name : ""));
    return context;
}

static json_t *entry_json(const run_record *run, const run_result *result, size_t index,
                          double latency_ns) {
    text name = {0};
    export_append_name(run, result, &name);
    text_append(&name, run->traced ? "/traced" : "");
    json_int_t iterations =
        result->samples.count > 0 ? (json_int_t)result->samples.count : result->instances;
    /* Readers require cpu_time. kgate does not measure it, so it repeats the latency. */
    json_t *entry = json_pack(
        "{so sI si so ss si si si sI sf sf ss}", "name", json_from_string(text_string(&name)),
        "family_index", (json_int_t)index, "per_family_instance_index", 0, "run_name",
        json_from_string(text_string(&name)), "run_type", "iteration", "repetitions", 1,
        "repetition_index", 0, "threads", 1, "iterations", iterations, "real_time", latency_ns,
        "cpu_time", latency_ns, "time_unit", "ns");
    text_free(&name);
    return entry;
}

static void put_counters(json_t *entry, const run_result *result) {
    for (size_t i = 0; i < result->metrics.count; i++) {
        const result_metric *metric = &result->metrics.items[i];
        if (isfinite(metric_typical(metric)) && !json_object_get(entry, metric->name) &&
            !string_equal(metric->name, "latency_ns")) {
            json_put(entry, metric->name, json_from_number(metric_typical(metric)));
        }
    }
}

status export_google_benchmark(const run_record *run, text *out, failure *why) {
    json_t *entries = json_array();
    size_t timed = 0;
    for (size_t i = 0; i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        const result_metric *latency = result_find_metric(result, "latency_ns");
        json_t *entry = NULL;
        if (export_is_sound(run, result) && latency && isfinite(latency->value)) {
            entry = entry_json(run, result, json_array_size(entries), latency->value);
            put_counters(entry, result);
            timed++;
        } else if (result->state == RESULT_WRONG || result->state == RESULT_ERROR) {
            entry = entry_json(run, result, json_array_size(entries), 0);
            json_put(entry, "error_occurred", json_true());
            json_put(entry, "error_message",
                     json_from_string(result->message ? result->message
                                                      : result_state_name(result->state)));
        }
        if (entry) {
            json_array_append_new(entries, entry);
        }
    }
    return export_json(json_pack("{so so}", "context", context_json(run), "benchmarks", entries),
                       timed, out, why);
}
