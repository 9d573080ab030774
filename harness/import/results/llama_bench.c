/* `llama-bench -o json` or `-o jsonl`. A test gets the name that its table shows, as "pp512". */

#include "import/benchmark.h"
#include "stats/median.h"

/* Releases add settings, so only those that people sweep are always parameters. */
static const char *const swept[] = {"model_type", "n_gpu_layers", "flash_attn", "n_batch",
                                    "n_ubatch",   "type_k",       "type_v",     NULL};
static const char *const no_settings[] = {"avg_*",    "stddev_*", "test_time", "build_number",
                                          "n_prompt", "n_gen",    "n_depth",   NULL};

static void append_name(text *name, const json_t *test) {
    static const char *const parts[][3] = {
        {"n_prompt", "", "pp"}, {"n_gen", "+", "tg"}, {"n_depth", " @ ", "d"}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        double tokens = value_number(test, parts[i][0]);
        if (tokens > 0) {
            text_format(name, "%s%s%.15g", name->length > 0 ? parts[i][1] : "", parts[i][2],
                        tokens);
        }
    }
}

static status add_latency(import_job *job, const json_t *test, failure *why) {
    const json_t *samples = json_object_get(test, "samples_ns");
    double *values = calloc(json_array_size(samples) + 1, sizeof *values);
    size_t count = 0;
    if (!values) {
        return FAIL_MEMORY(why);
    }
    for (size_t i = 0; i < json_array_size(samples); i++) {
        values[count] = json_number_value(json_array_get(samples, i));
        count += values[count] > 0;
    }
    benchmark_metric(job, "latency_ns",
                     count > 0 ? median_sorting(values, count) : value_number(test, "avg_ns"),
                     false);
    free(values);
    return benchmark_require(job, "latency_ns", why);
}

static void name_device(import_job *job, const json_t *test) {
    const char *backends = value_string(test, "backends");
    bool on_gpu = *value_string(test, "gpu_info") && value_number(test, "n_gpu_layers") != 0;
    const char *kind = !on_gpu                    ? "cpu"
                       : strstr(backends, "CUDA") ? "cuda"
                       : strstr(backends, "ROCm") ? "rocm"
                                                  : "";
    /* Some back ends name no GPU. */
    if (on_gpu || string_equal(backends, "CPU")) {
        benchmark_device(job, kind, value_string(test, on_gpu ? "gpu_info" : "cpu_info"));
    }
}

static status add_test(import_job *job, json_t *test, failure *why) {
    text name = {0};
    append_name(&name, test);
    status outcome = benchmark_begin(job, text_string(&name), why);
    text_free(&name);
    TRY(outcome);
    const char *key;
    json_t *value;
    json_object_foreach(test, key, value) {
        if (!key_is_among(key, no_settings)) {
            (key_is_among(key, swept) ? benchmark_param : benchmark_setting)(job, key, value);
        }
    }
    name_device(job, test);
    benchmark_metric(job, "tokens_per_second", value_number(test, "avg_ts"), true);
    return add_latency(job, test, why);
}

static status add_tests(import_job *job, json_t *value, failure *why) {
    for (size_t i = 0; i < json_array_size(value); i++) {
        TRY(add_test(job, json_array_get(value, i), why));
    }
    return json_is_array(value) ? STATUS_OK : add_test(job, value, why);
}

static status read_llama_bench(import_job *job, failure *why) {
    return values_read(job, 0, add_tests, why);
}

const importer llama_bench_importer = {"llama-bench", read_llama_bench,
                                       .marks = {"\"n_prompt\"", "\"avg_ns\""}};
