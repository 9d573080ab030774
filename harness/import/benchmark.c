#include "import/benchmark.h"

#include <math.h>
#include <stdio.h>

#include "import/bounds.h"

static benchmark_entry *last_entry(import_job *job) {
    return &job->benchmarks->items[job->benchmarks->count - 1];
}

run_result *benchmark_result(import_job *job) {
    return &job->run->results.items[last_entry(job)->result];
}

status benchmark_begin(import_job *job, const char *name, failure *why) {
    if (name && (*name == '\0' || strlen(name) > MOST_NAME_BYTES)) {
        return FAIL(why, STATUS_BAD_INPUT, "a benchmark has %s",
                    *name ? "a name of more than 1 MiB" : "no name");
    }
    run_record *run = job->run;
    bool known = run_find_subject(run, job->workload);
    run_subject *subject = run_add_subject(run, job->workload);
    if (!subject || !run_add_result(run, job->workload, NULL, name) ||
        !ARRAY_APPEND(job->benchmarks, ((benchmark_entry){.result = run->results.count - 1}))) {
        return FAIL_MEMORY(why);
    }
    subject->kind = known ? subject->kind : SUBJECT_BENCHMARK;
    return STATUS_OK;
}

static bool has_room(import_job *job, size_t count) {
    last_entry(job)->overfull |= count >= MOST_KEYS;
    return count < MOST_KEYS;
}

void benchmark_metric(import_job *job, const char *name, double value, bool higher_is_better) {
    run_result *result = benchmark_result(job);
    result_metric *metric = isfinite(value) && has_room(job, result->metrics.count)
                                ? result_set_metric(job->run, result, name, value)
                                : NULL;
    if (metric) {
        metric->higher_is_better = higher_is_better;
    }
}

bool key_is_among(const char *key, const char *const *patterns) {
    while (*patterns && !glob_match(*patterns, key)) {
        patterns++;
    }
    return *patterns;
}

bool benchmark_more_is_better(const import_job *job, const char *measure) {
    static const char *const words[] = {"throughput", "goodput", "bandwidth", "speedup",
                                        "per_s",      "per-s",   "/s",        "flops",
                                        "accuracy",   "score",   "fps",       "qps"};
    const string_array *named = job->request->higher_is_better;
    for (size_t i = 0; named && i < named->count; i++) {
        if (glob_match(named->items[i], measure)) {
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *found = strcasestr(measure, words[i]);
        /* A rate's "per second" must not be a cost's "per step" or "per sample". */
        bool is_rate = string_starts_with(words[i], "per") || words[i][0] == '/';
        const char *rest = found ? found + strlen(words[i]) : NULL;
        if (rest && (!is_rate || *rest == '\0' || string_starts_with(rest, "ec"))) {
            return true;
        }
    }
    const metric_info *known = metric_find(measure);
    return known && known->higher_is_better;
}

static void set_scalar(import_job *job, key_values *pairs, const char *key, const json_t *value) {
    char number[32];
    snprintf(number, sizeof number, "%.15g", json_number_value(value));
    const char *spelt = json_is_number(value)    ? number
                        : json_is_boolean(value) ? (json_is_true(value) ? "true" : "false")
                                                 : json_string_value(value);
    if (*key && spelt && *spelt && has_room(job, pairs->count)) {
        run_set(job->run, pairs, key, spelt);
    }
}

void benchmark_param(import_job *job, const char *key, const json_t *value) {
    set_scalar(job, &benchmark_result(job)->params, key, value);
}

void benchmark_setting(import_job *job, const char *key, const json_t *value) {
    static const char *const secret_words[] = {"secret", "password", "api_key", "apikey", "auth"};
    size_t length = strlen(key);
    bool secret =
        length >= strlen("token") && strcasecmp(key + length - strlen("token"), "token") == 0;
    for (size_t i = 0; i < COUNT_OF(secret_words); i++) {
        secret |= strcasestr(key, secret_words[i]) != NULL;
    }
    if (!secret) {
        set_scalar(job, &last_entry(job)->settings, key, value);
    }
}

void benchmark_mark(import_job *job, result_state state, const char *format, ...) {
    failure cause;
    va_list values;
    va_start(values, format);
    failure_set_list(&cause, format, values);
    va_end(values);
    run_result *result = benchmark_result(job);
    result->state = state;
    result->message = run_copy(job->run, cause.message);
    if (state != RESULT_SKIPPED) {
        run_warn(job->run, "%s: %s%s%s", job->title, result->range ? result->range : "",
                 result->range ? ": " : "", cause.message);
        job->run->complete = false;
    }
}

void benchmark_device(import_job *job, const char *kind, const char *name) {
    run_record *run = job->run;
    if (*kind && string_equal(run->device_kind, "unknown")) {
        run->device_kind = kind;
    }
    if (*name && !run->device_name) {
        run->device_name = run_copy(run, name);
    }
}

status benchmark_require(import_job *job, const char *metric, failure *why) {
    TRY(run_check_memory(job->run, why));
    const run_result *result = benchmark_result(job);
    const result_metric *found = result_find_metric(result, metric);
    if (result->state == RESULT_OK && (!found || found->value < 0)) {
        return FAIL(why, STATUS_BAD_INPUT, "the benchmark '%s' has no time that can be read",
                    result->range ? result->range : result->name);
    }
    return STATUS_OK;
}

static int by_identity(const void *left, const void *right, void *run) {
    const run_result *results = ((const run_record *)run)->results.items;
    const run_result *a = &results[((const benchmark_entry *)left)->result];
    const run_result *b = &results[((const benchmark_entry *)right)->result];
    int order = strcmp(a->name, b->name);
    for (size_t i = 0; order == 0 && i < a->params.count && i < b->params.count; i++) {
        order = strcmp(a->params.items[i].key, b->params.items[i].key);
        order = order ? order : strcmp(a->params.items[i].value, b->params.items[i].value);
    }
    return order ? order
                 : (a->params.count > b->params.count) - (a->params.count < b->params.count);
}

static void note_differences(run_record *run, const key_values *from, const key_values *other,
                             key_values *varying) {
    for (size_t i = 0; i < from->count && varying->count < MOST_KEYS; i++) {
        const key_value *pair = &from->items[i];
        if (!string_equal(pair->value, key_values_find(other, pair->key))) {
            run_set(run, varying, pair->key, "");
        }
    }
}

static void tell_apart(run_record *run, const benchmark_entry *alike, size_t count) {
    key_values varying = {0};
    for (size_t i = 1; i < count; i++) {
        note_differences(run, &alike[0].settings, &alike[i].settings, &varying);
        note_differences(run, &alike[i].settings, &alike[0].settings, &varying);
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t at = 0; at < alike[i].settings.count; at++) {
            const key_value *pair = &alike[i].settings.items[at];
            if (key_values_find(&varying, pair->key)) {
                run_set(run, &run->results.items[alike[i].result].params, pair->key, pair->value);
            }
        }
    }
    ARRAY_FREE(&varying);
}

status benchmarks_finish(run_record *run, benchmark_list *list, failure *why) {
    TRY(run_check_memory(run, why));
    if (list->count == 0) {
        return STATUS_OK;
    }
    qsort_r(list->items, list->count, sizeof *list->items, by_identity, run);
    for (size_t first = 0, end = 0; first < list->count; first = end) {
        while (end < list->count && by_identity(&list->items[first], &list->items[end], run) == 0) {
            end++;
        }
        tell_apart(run, &list->items[first], end - first);
    }
    qsort_r(list->items, list->count, sizeof *list->items, by_identity, run);
    for (size_t i = 0; i < list->count; i++) {
        const char *name = run->results.items[list->items[i].result].name;
        if (list->items[i].overfull) {
            return FAIL(why, STATUS_BAD_INPUT, "'%s' has more than %d measures or parameters", name,
                        MOST_KEYS);
        }
        if (i > 0 && by_identity(&list->items[i - 1], &list->items[i], run) == 0) {
            return FAIL(why, STATUS_BAD_INPUT,
                        "the input repeats a benchmark, '%s', with the same settings; import each "
                        "as a run of its own",
                        name);
        }
    }
    return run_check_memory(run, why);
}

void benchmarks_free(benchmark_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        ARRAY_FREE(&list->items[i].settings);
    }
    ARRAY_FREE(list);
}
