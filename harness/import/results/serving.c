/* What `vllm bench serve --save-result` and SGLang's `bench_serving` write: one object, or one a
 * line. Metrics keep the tools' names. */
#include "import/results/serving.h"

#include <math.h>

static const char *const rates[] = {
    "*_throughput",  "request_goodput",          "max_output_tokens_per_s",
    "accept_length", "spec_decode_acceptance_*", NULL};
static const char *const times[] = {"mean_*_ms", "median_*_ms", "std_*_ms",
                                    "p*_*_ms",   "max_*_ms",    NULL};

/* Figures taken under different loads are different series. */
static const char *const load_keys[] = {
    "model_id",     "num_prompts",  "request_rate",       "max_concurrency",     "burstiness",
    "dataset_name", "random_*_len", "random_range_ratio", "sharegpt_output_len", NULL};

/* These differ between any two runs, so they say nothing of what was run. */
static const char *const outcomes[] = {"date",
                                       "*duration",
                                       "completed",
                                       "failed",
                                       "total_*",
                                       "concurrency",
                                       "*_ms",
                                       "spec_decode_*",
                                       "max_concurrent_requests",
                                       "rtfx",
                                       "mean_*",
                                       "median_*",
                                       "p99_*",
                                       NULL};

static void read_member(import_job *job, const char *spelt, const json_t *value) {
    /* Some releases spell one key "request_goodput:". */
    const char *key = string_equal(spelt, "request_goodput:") ? "request_goodput" : spelt;
    bool is_rate = key_is_among(key, rates);
    if (is_rate || key_is_among(key, times)) {
        benchmark_metric(job, key, json_is_number(value) ? json_number_value(value) : NAN, is_rate);
    } else if (key_is_among(key, load_keys)) {
        benchmark_param(job, key, value);
    } else if (!key_is_among(key, outcomes)) {
        benchmark_setting(job, key, value);
    }
}

/* Failed requests leave the figures, and can flatter them. */
static void check_requests(import_job *job, const json_t *object) {
    double completed = fmax(value_number(object, "completed"), 0);
    double failed = value_number(object, "failed");
    failed = fmax(isnan(failed) ? value_number(object, "num_prompts") - completed : failed, 0);
    if (completed == 0 || failed > 0) {
        benchmark_mark(job, RESULT_INCOMPLETE, "%.0f requests completed and %.0f did not",
                       completed, failed);
    }
    if (completed == 0) {
        /* The tools write zeros for latencies that they could not measure. */
        benchmark_result(job)->metrics.count = 0;
    }
}

status serving_add(import_job *job, json_t *object, failure *why) {
    TRY(benchmark_begin(job, NULL, why));
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        read_member(job, key, value);
    }
    TRY(run_check_memory(job->run, why));
    if (benchmark_result(job)->metrics.count == 0) {
        return FAIL(why, STATUS_BAD_INPUT, "it has a serving result without any figure");
    }
    check_requests(job, object);
    return STATUS_OK;
}

static status read_value(import_job *job, json_t *value, failure *why) {
    for (size_t i = 0; i < json_array_size(value); i++) {
        TRY(serving_add(job, json_array_get(value, i), why));
    }
    return json_is_array(value) ? STATUS_OK : serving_add(job, value, why);
}

static status read_serving(import_job *job, failure *why) {
    return values_read(job, 0, read_value, why);
}

const importer serving_importer = {"vLLM, SGLang", read_serving,
                                   .marks = {"\"completed\"", "duration\"", "_throughput\""}};
