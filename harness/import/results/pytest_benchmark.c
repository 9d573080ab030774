/* `pytest --benchmark-json`, or a saved run. Times are seconds for one call. */
#include "import/benchmark.h"

static status add_tests(import_job *job, json_t *root, failure *why) {
    const json_t *tests = json_object_get(root, "benchmarks");
    for (size_t i = 0; i < json_array_size(tests); i++) {
        const json_t *test = json_array_get(tests, i);
        TRY(benchmark_begin(job, value_string(test, "fullname"), why));
        double seconds = value_number(json_object_get(test, "stats"), "median");
        benchmark_metric(job, "latency_ns", seconds * 1e9, false);
        TRY(benchmark_require(job, "latency_ns", why));
    }
    return STATUS_OK;
}

static status read_pytest_benchmark(import_job *job, failure *why) {
    return values_read(job, 0, add_tests, why);
}

const importer pytest_benchmark_importer = {"pytest-benchmark", read_pytest_benchmark,
                                            .marks = {"\"benchmarks\"", "\"fullname\""}};
