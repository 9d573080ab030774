#include "result/run.h"

#include "result/metric.h"

void run_init(run_record *run, const char *source) {
    *run = (run_record){.device_kind = "unknown", .complete = true};
    run->source = run_copy(run, source);
}

static void result_free(run_result *result) {
    for (size_t i = 0; i < result->kernels.count; i++) {
        ARRAY_FREE(&result->kernels.items[i].per_instance);
    }
    for (size_t i = 0; i < result->origins.count; i++) {
        ARRAY_FREE(&result->origins.items[i].total);
        ARRAY_FREE(&result->origins.items[i].most);
    }
    work_shapes_free(&result->shapes);
    work_surroundings_free(&result->around);
    ARRAY_FREE(&result->own);
    ARRAY_FREE(&result->unplaced);
    ARRAY_FREE(&result->origins);
    ARRAY_FREE(&result->accounts);
    ARRAY_FREE(&result->params);
    ARRAY_FREE(&result->metrics);
    ARRAY_FREE(&result->kernels);
    ARRAY_FREE(&result->samples);
    ARRAY_FREE(&result->timeline);
}

void run_free(run_record *run) {
    for (size_t i = 0; i < run->results.count; i++) {
        result_free(&run->results.items[i]);
    }
    ARRAY_FREE(&run->tags);
    ARRAY_FREE(&run->environment);
    ARRAY_FREE(&run->settings);
    ARRAY_FREE(&run->warnings);
    ARRAY_FREE(&run->subjects);
    ARRAY_FREE(&run->results);
    ARRAY_FREE(&run->findings);
    ARRAY_FREE(&run->guesses);
    pool_free(&run->strings);
    *run = (run_record){0};
}

status run_check_memory(const run_record *run, failure *why) {
    return run->strings.exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}

const char *run_copy(run_record *run, const char *string) {
    return pool_copy(&run->strings, string);
}

static void *exhausted(run_record *run) {
    run->strings.exhausted = true;
    return NULL;
}

void run_set(run_record *run, key_values *pairs, const char *key, const char *value) {
    key_value pair = {run_copy(run, key), run_copy(run, value)};
    if (!pair.key || !pair.value || !ARRAY_RESERVE(pairs, pairs->count + 1)) {
        exhausted(run);
        return;
    }
    size_t at = 0;
    while (at < pairs->count && strcmp(pairs->items[at].key, key) < 0) {
        at++;
    }
    if (at == pairs->count || !string_equal(pairs->items[at].key, key)) {
        memmove(&pairs->items[at + 1], &pairs->items[at], (pairs->count - at) * sizeof pair);
        pairs->count++;
    }
    pairs->items[at] = pair;
}

void run_set_words(run_record *run, const char *key, const string_array *words,
                   const char *separator) {
    text joined = {0};
    for (size_t i = 0; i < words->count; i++) {
        text_append(&joined, i > 0 ? separator : "");
        text_append_shell_word(&joined, words->items[i]);
    }
    if (words->count > 0) {
        run_set(run, &run->settings, key, joined.exhausted ? NULL : text_string(&joined));
    }
    text_free(&joined);
}

void run_warn(run_record *run, const char *format, ...) {
    failure warning;
    va_list values;
    va_start(values, format);
    failure_set_list(&warning, format, values);
    va_end(values);
    for (size_t i = 0; i < run->warnings.count; i++) {
        if (string_equal(run->warnings.items[i], warning.message)) {
            return;
        }
    }
    const char *copy = run_copy(run, warning.message);
    if (!copy || !ARRAY_APPEND(&run->warnings, copy)) {
        exhausted(run);
    }
}

const run_subject *run_find_subject(const run_record *run, const char *name) {
    for (size_t i = 0; i < run->subjects.count; i++) {
        if (string_equal(run->subjects.items[i].name, name)) {
            return &run->subjects.items[i];
        }
    }
    return NULL;
}

run_subject *run_add_subject(run_record *run, const char *name) {
    const run_subject *known = run_find_subject(run, name);
    if (known) {
        return &run->subjects.items[known - run->subjects.items];
    }
    run_subject subject = {.name = run_copy(run, name)};
    if (!subject.name || !ARRAY_APPEND(&run->subjects, subject)) {
        return exhausted(run);
    }
    return &run->subjects.items[run->subjects.count - 1];
}

run_result *run_add_result(run_record *run, const char *subject, const char *variant,
                           const char *range) {
    run_result result = {
        .name = pool_format(&run->strings, "%s%s%s%s%s", subject, variant ? "/" : "",
                            variant ? variant : "", range ? "/" : "", range ? range : ""),
        .subject = run_copy(run, subject),
        .variant = run_copy(run, variant),
        .range = run_copy(run, range),
        .rank = NO_RANK,
        .awaited_rank = NO_RANK,
        .instances = 1,
        .whole_instances = 1,
    };
    if (run->strings.exhausted || !ARRAY_APPEND(&run->results, result)) {
        return exhausted(run);
    }
    return &run->results.items[run->results.count - 1];
}

result_metric *result_set_metric(run_record *run, run_result *result, const char *name,
                                 double value) {
    const metric_info *known = metric_find(name);
    result_metric metric = {.name = known ? known->name : run_copy(run, name),
                            .value = value,
                            .higher_is_better = known && known->higher_is_better};
    result_remove_metric(result, name);
    if (!metric.name || !ARRAY_APPEND(&result->metrics, metric)) {
        return exhausted(run);
    }
    return &result->metrics.items[result->metrics.count - 1];
}

void result_remove_metric(run_result *result, const char *name) {
    size_t kept = 0;
    for (size_t i = 0; i < result->metrics.count; i++) {
        if (!string_equal(result->metrics.items[i].name, name)) {
            result->metrics.items[kept++] = result->metrics.items[i];
        }
    }
    result->metrics.count = kept;
}

const char *key_values_find(const key_values *pairs, const char *key) {
    for (size_t i = 0; i < pairs->count; i++) {
        if (string_equal(pairs->items[i].key, key)) {
            return pairs->items[i].value;
        }
    }
    return NULL;
}

/* The first release stored no shapes. */
count_definitions result_definitions(const run_result *result) {
    return result->shapes.count > 0      ? DEFINED_TODAY
           : result->whole_instances > 0 ? DEFINED_FIRST
                                         : DEFINED_UNSAID;
}

bool definitions_differ(const metric_info *metric, count_definitions a, count_definitions b) {
    return metric && metric->redefined && a != b && a != DEFINED_UNSAID && b != DEFINED_UNSAID;
}

bool key_values_equal(const key_values *a, const key_values *b) {
    bool equal = a->count == b->count;
    for (size_t i = 0; equal && i < a->count; i++) {
        equal = string_equal(a->items[i].key, b->items[i].key) &&
                string_equal(a->items[i].value, b->items[i].value);
    }
    return equal;
}

const result_metric *result_find_metric(const run_result *result, const char *name) {
    for (size_t i = 0; i < result->metrics.count; i++) {
        if (string_equal(result->metrics.items[i].name, name)) {
            return &result->metrics.items[i];
        }
    }
    return NULL;
}

const metric_info *metric_as_count(const result_metric *metric) {
    const metric_info *known = metric_find(metric->name);
    return known && known->exact && known->higher_is_better == metric->higher_is_better ? known
                                                                                        : NULL;
}

bool result_param_varies(const run_record *run, const run_result *result, const key_value *param) {
    for (size_t i = 0; i < run->results.count; i++) {
        const run_result *other = &run->results.items[i];
        if (string_equal(other->subject, result->subject) &&
            !string_equal(key_values_find(&other->params, param->key), param->value)) {
            return true;
        }
    }
    return false;
}

void result_append_title(const run_record *run, const run_result *result, text *title) {
    text_append(title, result->name);
    size_t shown = 0;
    for (size_t i = 0; i < result->params.count; i++) {
        const key_value *param = &result->params.items[i];
        if (result_param_varies(run, result, param)) {
            text_format(title, "%s%s=%s", shown++ ? " " : " [", param->key, param->value);
        }
    }
    if (result->rank != NO_RANK) {
        text_format(title, "%srank %d", shown++ ? " " : " [", result->rank);
    }
    text_append(title, shown ? "]" : "");
}

const char *result_state_name(result_state state) {
    static const char *const names[] = {"ok", "wrong", "error", "incomplete", "skipped"};
    return names[state];
}

const char *span_kind_name(span_kind kind) {
    static const char *const names[] = {"range", "launch", "sync", "host_op", "kernel",
                                        "d2h",   "h2d",    "d2d",  "memset"};
    return names[kind];
}

const char *subject_kind_name(subject_kind kind) {
    static const char *const names[] = {"workload", "suite", "benchmark"};
    return names[kind];
}
