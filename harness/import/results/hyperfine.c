/* `hyperfine --export-json`. Times are seconds. */
#include "import/benchmark.h"

static status add_command(import_job *job, const json_t *command, failure *why) {
    TRY(benchmark_begin(job, value_string(command, "command"), why));
    const char *key;
    json_t *value;
    json_object_foreach(json_object_get(command, "parameters"), key, value) {
        benchmark_param(job, key, value);
    }
    const json_t *codes = json_object_get(command, "exit_codes");
    size_t failed = 0;
    for (size_t i = 0; i < json_array_size(codes); i++) {
        const json_t *code = json_array_get(codes, i);
        failed += !json_is_number(code) || json_number_value(code) != 0;
    }
    /* A command that crashes is quick. */
    if (failed > 0) {
        benchmark_mark(job, RESULT_ERROR, "%zu of its %zu runs failed", failed,
                       json_array_size(codes));
        return STATUS_OK;
    }
    const char *centre = json_object_get(command, "median") ? "median" : "mean";
    double cpu_s = value_number(command, "user") + value_number(command, "system");
    benchmark_metric(job, "latency_ns", value_number(command, centre) * 1e9, false);
    benchmark_metric(job, "cpu_time_ns", cpu_s * 1e9, false);
    return benchmark_require(job, "latency_ns", why);
}

static status add_commands(import_job *job, json_t *root, failure *why) {
    const json_t *commands = json_object_get(root, "results");
    for (size_t i = 0; i < json_array_size(commands); i++) {
        TRY(add_command(job, json_array_get(commands, i), why));
    }
    return STATUS_OK;
}

static status read_hyperfine(import_job *job, failure *why) {
    return values_read(job, 0, add_commands, why);
}

const importer hyperfine_importer = {"hyperfine", read_hyperfine,
                                     .marks = {"\"results\"", "\"command\"", "\"mean\""}};
