/* Bencher Metric Format: {"BENCHMARK": {"MEASURE": {"value": 1.5}}}. */
#include <jansson.h>

#include "import/importer.h"
#include "result/metric.h"

/* The format does not say which way is better, so these words in a measure's name do. */
static const char *const words_for_more[] = {"throughput", "goodput", "bandwidth", "speedup",
                                             "per_s",      "per-s",   "/s",        "flops",
                                             "accuracy",   "score",   "fps",       "qps"};

static bool is_bencher(json_slice head) {
    json_cursor cursor = {json_skip_space(head.start), head.start + head.length, false};
    json_slice key = {0};
    for (int level = 0; level < 3; level++) {
        if (*cursor.at != '{' || json_next_member(&cursor, true, &key) != MEMBER_FOUND) {
            return false;
        }
    }
    return (SLICE_IS(key, "value") || SLICE_IS(key, "lower_value") ||
            SLICE_IS(key, "upper_value")) &&
           !json_slice_contains(head, "\"traceEvents\"");
}

static bool more_is_better(const import_request *request, const char *measure) {
    for (size_t i = 0; request->higher_is_better && i < request->higher_is_better->count; i++) {
        if (glob_match(request->higher_is_better->items[i], measure)) {
            return true;
        }
    }
    const metric_info *known = metric_find(measure);
    if (known) {
        return known->higher_is_better;
    }
    for (size_t i = 0; i < COUNT_OF(words_for_more); i++) {
        const char *found = strcasestr(measure, words_for_more[i]);
        /* A rate's "per second" must not be a cost's "per step" or "per sample". */
        bool is_rate = string_ends_with(words_for_more[i], "_s") ||
                       string_ends_with(words_for_more[i], "-s") || words_for_more[i][0] == '/';
        const char *rest = found ? found + strlen(words_for_more[i]) : NULL;
        if (rest && (!is_rate || *rest == '\0' || string_starts_with(rest, "ec"))) {
            return true;
        }
    }
    return false;
}

static status add_benchmark(import_job *job, const char *name, json_t *measures, failure *why) {
    run_record *run = job->run;
    if (*name == '\0' || json_object_size(measures) == 0) {
        return FAIL(why, STATUS_BAD_INPUT, "the benchmark '%s' lacks a name or measures", name);
    }
    run_result *result = run_add_result(run, job->workload, NULL, name);
    if (!result || !run_add_subject(run, job->workload)) {
        return FAIL_MEMORY(why);
    }
    const char *measure;
    json_t *numbers;
    json_object_foreach(measures, measure, numbers) {
        json_t *value = json_object_get(numbers, "value");
        if (*measure == '\0' || !json_is_number(value)) {
            return FAIL(why, STATUS_BAD_INPUT,
                        "the measure '%s' of '%s' has no number as its value", measure, name);
        }
        /* Bencher's own latency is in nanoseconds too. */
        const char *metric_name = strcasecmp(measure, "latency") == 0 ? "latency_ns" : measure;
        result_metric *metric =
            result_set_metric(run, result, metric_name, json_number_value(value));
        if (!metric) {
            return FAIL_MEMORY(why);
        }
        metric->higher_is_better = more_is_better(job->request, metric_name);
    }
    return STATUS_OK;
}

static status add_benchmarks(import_job *job, json_t *root, failure *why) {
    run_record *run = job->run;
    for (size_t i = 0; i < run->results.count; i++) {
        const char *earlier = run->results.items[i].range;
        if (earlier && json_object_get(root, earlier)) {
            return FAIL(why, STATUS_BAD_INPUT, "an earlier file has '%s' too", earlier);
        }
    }
    const char *name;
    json_t *measures;
    json_object_foreach(root, name, measures) {
        TRY(add_benchmark(job, name, measures, why));
    }
    return STATUS_OK;
}

static status read_bencher(import_job *job, failure *why) {
    TRY(import_read_all(job, why));
    json_error_t error;
    json_t *root = json_loadb(job->input->at, input_unread(job->input),
                              JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error);
    if (!root) {
        return FAIL(why, STATUS_BAD_INPUT, "line %d: %s", error.line, error.text);
    }
    status outcome = add_benchmarks(job, root, why);
    json_decref(root);
    return outcome;
}

const importer bencher_importer = {is_bencher, read_bencher};
