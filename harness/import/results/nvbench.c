/* NVBench's --json. A benchmark has a state for each device and each point of its axes. */
#include "import/benchmark.h"

static const struct {
    const char *tag, *metric;
    double scale;
    bool higher_is_better;
} summaries[] = {
    {"nv/cold/time/gpu/mean", "latency_ns", 1e9},
    {"nv/cpu_only/time/cpu/mean", "latency_ns", 1e9},
    {"nv/batch/time/gpu/mean", "batch_latency_ns", 1e9},
    {"nv/cold/bw/global/bytes_per_second", "bytes_per_second", 1, true},
    {"nv/cold/bw/item_rate", "items_per_second", 1, true},
};

static const json_t *find_item(const json_t *list, const char *key, const char *wanted) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (string_equal(value_string(json_array_get(list, i), key), wanted)) {
            return json_array_get(list, i);
        }
    }
    return NULL;
}

static void name_device(import_job *job, const json_t *devices, const json_t *state) {
    for (size_t i = 0; !job->run->device_name && i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        if (value_number(device, "id") == value_number(state, "device")) {
            benchmark_device(job, "cuda", value_string(device, "name"));
        }
    }
}

static status add_state(import_job *job, const char *name, const json_t *state, failure *why) {
    TRY(benchmark_begin(job, name, why));
    const json_t *axes = json_object_get(state, "axis_values");
    for (size_t i = 0; i < json_array_size(axes); i++) {
        const json_t *axis = json_array_get(axes, i);
        benchmark_param(job, value_string(axis, "name"), json_object_get(axis, "value"));
    }
    benchmark_setting(job, "device", json_object_get(state, "device"));
    if (json_is_true(json_object_get(state, "is_skipped"))) {
        /* NVBench reports an exception as a reason to skip. */
        const char *reason = value_string(state, "skip_reason");
        benchmark_mark(
            job, string_starts_with(reason, "Unexpected error") ? RESULT_ERROR : RESULT_SKIPPED,
            "it was skipped: %s", reason);
        return STATUS_OK;
    }
    for (size_t i = 0; i < COUNT_OF(summaries); i++) {
        const json_t *summary =
            find_item(json_object_get(state, "summaries"), "tag", summaries[i].tag);
        const json_t *datum = find_item(json_object_get(summary, "data"), "name", "value");
        benchmark_metric(job, summaries[i].metric,
                         value_number(datum, "value") * summaries[i].scale,
                         summaries[i].higher_is_better);
    }
    bool only_batched = result_find_metric(benchmark_result(job), "batch_latency_ns");
    return only_batched ? STATUS_OK : benchmark_require(job, "latency_ns", why);
}

static status add_benchmarks(import_job *job, json_t *root, failure *why) {
    const json_t *benchmarks = json_object_get(root, "benchmarks");
    const json_t *first = json_object_get(json_array_get(benchmarks, 0), "states");
    name_device(job, json_object_get(root, "devices"), json_array_get(first, 0));
    for (size_t i = 0; i < json_array_size(benchmarks); i++) {
        const json_t *benchmark = json_array_get(benchmarks, i);
        const json_t *states = json_object_get(benchmark, "states");
        for (size_t at = 0; at < json_array_size(states); at++) {
            TRY(add_state(job, value_string(benchmark, "name"), json_array_get(states, at), why));
        }
    }
    return STATUS_OK;
}

static status read_nvbench(import_job *job, failure *why) {
    return values_read(job, 0, add_benchmarks, why);
}

const importer nvbench_importer = {"NVBench", read_nvbench,
                                   .marks = {"\"benchmarks\"", "\"states\""}};
