/* Google Benchmark's JSON: a row for each repetition and each aggregate, or aggregates alone. */
#include <math.h>

#include "import/benchmark.h"
#include "import/bounds.h"
#include "stats/median.h"

/* Any other number in a row is a counter. */
static const char *const bookkeeping[] = {"*_index",   "repetitions", "threads", "iterations",
                                          "real_time", "cpu_time",    NULL};

static double unit_ns(const json_t *row) {
    const char *unit = json_object_get(row, "time_unit") ? value_string(row, "time_unit") : "ns";
    return string_equal(unit, "ns")   ? 1
           : string_equal(unit, "us") ? 1e3
           : string_equal(unit, "ms") ? 1e6
           : string_equal(unit, "s")  ? 1e9
                                      : NAN;
}

static double median_of(const json_t *rows, const char *key, bool is_time, double *scratch) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        scratch[count] = value_number(row, key) * (is_time ? unit_ns(row) : 1);
        count += isfinite(scratch[count]) != 0;
    }
    return median_sorting(scratch, count);
}

static bool mark_unmeasured(import_job *job, const json_t *rows) {
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        bool failed = json_is_true(json_object_get(row, "error_occurred"));
        if (failed || json_is_true(json_object_get(row, "skipped"))) {
            benchmark_mark(job, failed ? RESULT_ERROR : RESULT_SKIPPED, "%s: %s",
                           failed ? "it failed" : "it was skipped",
                           value_string(row, failed ? "error_message" : "skip_message"));
            return true;
        }
    }
    return false;
}

static const char *name_of(const json_t *row) {
    return value_string(row, json_object_get(row, "run_name") ? "run_name" : "name");
}

static status add_benchmark(import_job *job, const json_t *rows, failure *why) {
    json_t *first = json_array_get(rows, 0);
    TRY(benchmark_begin(job, name_of(first), why));
    benchmark_setting(job, "family_index", json_object_get(first, "family_index"));
    if (mark_unmeasured(job, rows)) {
        return STATUS_OK;
    }
    double *scratch = calloc(json_array_size(rows), sizeof *scratch);
    if (!scratch) {
        return FAIL_MEMORY(why);
    }
    benchmark_metric(job, "latency_ns", median_of(rows, "real_time", true, scratch), false);
    benchmark_metric(job, "cpu_time_ns", median_of(rows, "cpu_time", true, scratch), false);
    const char *key;
    json_t *value;
    size_t counters = 0;
    json_object_foreach(first, key, value) {
        if (*key && json_is_number(value) && !key_is_among(key, bookkeeping) &&
            !result_find_metric(benchmark_result(job), key) && counters++ <= MOST_KEYS) {
            benchmark_metric(job, key, median_of(rows, key, false, scratch),
                             benchmark_more_is_better(job, key));
        }
    }
    free(scratch);
    return benchmark_require(job, "latency_ns", why);
}

/* Repetitions are best, then their median, then their mean. 0 for a row of no use. */
static int worth_of(const json_t *row) {
    const char *aggregate = value_string(row, "aggregate_name");
    return !*aggregate                         ? 3
           : string_equal(aggregate, "median") ? 2
                                               : string_equal(aggregate, "mean");
}

static bool has_sibling(const json_t *names, const char *name, int stem, const char *ending,
                        text *key) {
    text_clear(key);
    text_format(key, "%.*s_%s", stem, name, ending);
    return json_object_get(names, text_string(key)) != NULL;
}

/* Old releases mark an aggregate only by the end of its name. A benchmark may be called BM_mean,
 * but a mean always comes with a deviation, and a fit with its error. */
static bool name_aggregate(json_t *row, const json_t *names, text *key) {
    static const char *const endings[] = {"mean", "median", "stddev", "cv", "BigO", "RMS", NULL};
    const char *name = value_string(row, "name");
    const char *stated = value_string(row, "aggregate_name");
    const char *type = value_string(row, "run_type");
    const char *ending = *stated && string_ends_with(name, stated)
                             ? name + strlen(name) - strlen(stated)
                         : strrchr(name, '_') ? strrchr(name, '_') + 1
                                              : name;
    int stem = (int)(ending - name) - 1;
    if (json_object_get(row, "run_name") || stem <= 0 || string_equal(type, "iteration")) {
        return true;
    }
    bool aggregate =
        *stated || *type ||
        (key_is_among(ending, endings) && (has_sibling(names, name, stem, "stddev", key) ||
                                           has_sibling(names, name, stem, "BigO", key)));
    return !aggregate ||
           (json_object_set_new(row, "aggregate_name", json_string(ending)) == 0 &&
            json_object_set_new(row, "run_name", json_stringn(name, (size_t)stem)) == 0);
}

/* Keeps each benchmark's best rows. Repetitions may be interleaved. */
static bool group_row(json_t *groups, json_t *row, text *key) {
    text_clear(key);
    text_format(key, "%g %s", value_number(row, "family_index"), name_of(row));
    json_t *rows = json_object_get(groups, text_string(key));
    int kept = rows ? worth_of(json_array_get(rows, 0)) : 0;
    if (worth_of(row) > kept) {
        return json_object_set_new(groups, text_string(key), json_pack("[O]", row)) == 0;
    }
    return !rows || worth_of(row) < kept || json_array_append(rows, row) == 0;
}

static status add_benchmarks(import_job *job, json_t *root, failure *why) {
    const json_t *all = json_object_get(root, "benchmarks");
    json_t *groups = json_object();
    text key = {0};
    json_t *names = json_object();
    bool fits = groups && names;
    for (size_t i = 0; fits && i < json_array_size(all); i++) {
        fits = json_object_set(names, name_of(json_array_get(all, i)), json_null()) == 0;
    }
    for (size_t i = 0; fits && i < json_array_size(all); i++) {
        json_t *row = json_array_get(all, i);
        fits = name_aggregate(row, names, &key) && group_row(groups, row, &key) && !key.exhausted;
    }
    status outcome = fits ? STATUS_OK : FAIL_MEMORY(why);
    for (void *at = json_object_iter(groups); at && outcome == STATUS_OK;
         at = json_object_iter_next(groups, at)) {
        outcome = add_benchmark(job, json_object_iter_value(at), why);
    }
    text_free(&key);
    json_decref(names);
    json_decref(groups);
    return outcome;
}

static status read_google_benchmark(import_job *job, failure *why) {
    return values_read(job, 0, add_benchmarks, why);
}

const importer google_benchmark_importer = {"Google Benchmark", read_google_benchmark,
                                            .marks = {"\"benchmarks\"", "\"real_time\""}};
