/* Bencher Metric Format: {"BENCHMARK": {"MEASURE": {"value": 1.5}}}. */
#include "import/benchmark.h"

static bool is_bencher(json_slice head) {
    const char *brace = memchr(head.start, '{', head.length);
    json_cursor cursor = {brace ? brace : head.start, head.start + head.length, false};
    json_slice key = {0};
    for (int level = 0; level < 3; level++) {
        if (*cursor.at != '{' || json_next_member(&cursor, true, &key) != MEMBER_FOUND) {
            return false;
        }
    }
    return SLICE_IS(key, "value") || SLICE_IS(key, "lower_value") || SLICE_IS(key, "upper_value");
}

static status add_benchmark(import_job *job, const char *name, json_t *measures, failure *why) {
    if (json_object_size(measures) == 0) {
        return FAIL(why, STATUS_BAD_INPUT, "the benchmark '%s' has no measures", name);
    }
    TRY(benchmark_begin(job, name, why));
    const char *measure;
    json_t *numbers;
    json_object_foreach(measures, measure, numbers) {
        json_t *value = json_object_get(numbers, "value");
        if (*measure == '\0' || !json_is_number(value)) {
            return FAIL(why, STATUS_BAD_INPUT,
                        "the measure '%s' of '%s' has no number as its value", measure, name);
        }
        /* Bencher's own latency is in nanoseconds too. */
        const char *metric = strcasecmp(measure, "latency") == 0 ? "latency_ns" : measure;
        benchmark_metric(job, metric, json_number_value(value),
                         benchmark_more_is_better(job, metric));
    }
    return STATUS_OK;
}

static status add_benchmarks(import_job *job, json_t *root, failure *why) {
    const char *name;
    json_t *measures;
    json_object_foreach(root, name, measures) {
        TRY(add_benchmark(job, name, measures, why));
    }
    return STATUS_OK;
}

static status read_bencher(import_job *job, failure *why) {
    return values_read(job, JSON_REJECT_DUPLICATES, add_benchmarks, why);
}

const importer bencher_importer = {"Bencher", read_bencher, is_bencher};
