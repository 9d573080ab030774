/* What `vllm bench serve --save-result` writes: one object, or one a line with --append-result.
 * Python writes NaN and Infinity there, which a strict JSON parser refuses. */
#include <inttypes.h>

#include "import/importer.h"

/* Metrics keep vLLM's names. */
static const struct {
    const char *pattern;
    bool higher_is_better;
} serving_metrics[] = {
    {"*_throughput", true}, {"request_goodput", true}, {"max_output_tokens_per_s", true},
    {"mean_*_ms", false},   {"median_*_ms", false},    {"std_*_ms", false},
    {"p*_*_ms", false},
};

/* Figures taken under different loads are different series. */
static const char *const load_keys[] = {"model_id", "num_prompts", "request_rate",
                                        "max_concurrency", "burstiness"};

static bool is_serving_result(json_slice head) {
    return *json_skip_space(head.start) == '{' && !json_slice_contains(head, "\"traceEvents\"") &&
           json_slice_contains(head, "\"request_throughput\"") &&
           json_slice_contains(head, "\"completed\"") && json_slice_contains(head, "\"duration\"");
}

static void read_metric(run_record *run, run_result *result, const char *name, json_slice value) {
    double number;
    for (size_t i = 0; i < COUNT_OF(serving_metrics); i++) {
        if (glob_match(serving_metrics[i].pattern, name) && json_slice_real(value, &number)) {
            result_metric *metric = result_set_metric(run, result, name, number);
            if (metric) {
                metric->higher_is_better = serving_metrics[i].higher_is_better;
            }
            return;
        }
    }
}

static void read_members(run_record *run, run_result *result, json_slice object, text *scratch) {
    json_slice rest = object;
    json_slice key;
    json_slice value;
    for (bool first = true; json_slice_next(&rest, first, &key, &value); first = false) {
        text_clear(scratch);
        /* Some releases spell one key "request_goodput:". */
        key.length -= key.length > 0 && key.start[key.length - 1] == ':';
        json_slice_decode(key, scratch);
        read_metric(run, result, text_string(scratch), value);
    }
    for (size_t i = 0; i < COUNT_OF(load_keys); i++) {
        value = json_slice_member(object, load_keys[i]);
        double number;
        text_clear(scratch);
        if (json_slice_real(value, &number)) {
            text_format(scratch, "%.15g", number);
        } else if (!SLICE_IS(value, "null")) {
            json_slice_decode(value, scratch);
        }
        if (scratch->length > 0) {
            run_set(run, &result->params, load_keys[i], text_string(scratch));
        }
    }
    run->strings.exhausted |= scratch->exhausted;
}

/* Failed requests leave the figures, and can flatter them. */
static void check_requests(import_job *job, run_result *result, json_slice object) {
    int64_t completed = 0;
    int64_t failed = 0;
    int64_t asked = 0;
    json_slice_integer(json_slice_member(object, "completed"), &completed);
    if (!json_slice_integer(json_slice_member(object, "failed"), &failed) &&
        json_slice_integer(json_slice_member(object, "num_prompts"), &asked) && completed >= 0 &&
        asked > completed) {
        failed = asked - completed;
    }
    if (completed <= 0 || failed > 0) {
        result->state = RESULT_INCOMPLETE;
        result->message = pool_format(&job->run->strings,
                                      "%s: %" PRId64 " requests completed and %" PRId64 " did not",
                                      job->title, completed, failed);
        run_warn(job->run, "%s", result->message ? result->message : "");
        job->run->complete = false;
    }
    if (completed <= 0) {
        /* vLLM writes zeros for latencies that it could not measure. */
        result->metrics.count = 0;
    }
}

static status add_benchmark(import_job *job, json_slice object, failure *why) {
    run_record *run = job->run;
    run_result *result = run_add_result(run, job->workload, NULL, NULL);
    if (!result || !run_add_subject(run, job->workload)) {
        return FAIL_MEMORY(why);
    }
    text scratch = {0};
    read_members(run, result, object, &scratch);
    text_free(&scratch);
    TRY(run_check_memory(run, why));
    if (result->metrics.count == 0) {
        return FAIL(why, STATUS_BAD_INPUT, "it has a vLLM result without any figure");
    }
    if (run_find_counterpart(run, result) != result) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "it repeats a benchmark with the same model and load; import each as a run of "
                    "its own");
    }
    check_requests(job, result, object);
    return STATUS_OK;
}

static status read_serving_results(import_job *job, failure *why) {
    TRY(import_read_all(job, why));
    json_cursor cursor = {json_skip_space(job->input->at), job->input->end, false};
    while (cursor.at < cursor.end) {
        json_slice object;
        if (*cursor.at != '{' || !json_scan_value(&cursor, &object)) {
            return FAIL(why, STATUS_BAD_INPUT, "it is a vLLM result that is %s",
                        cursor.at >= cursor.end ? "cut off" : "not valid JSON");
        }
        TRY(add_benchmark(job, object, why));
        cursor.at = json_skip_space(cursor.at);
    }
    return STATUS_OK;
}

const importer vllm_importer = {is_serving_result, read_serving_results};
