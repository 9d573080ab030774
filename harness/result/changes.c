/* Pairing the results of two runs. */
#include "result/changes.h"

#include "result/metric.h"
#include "result/order.h"
#include "result/steps.h"

typedef struct {
    const run_result *result;
    const char *key; /* its name, less the workload's where that does not count */
    bool is_after;
} side_result;

typedef struct {
    run_changes *changes;
    bool with_times;
    failure *why;
} pairing;

static void KG_PRINTF(2, 3) warn(run_changes *changes, const char *format, ...) {
    failure warning;
    va_list values;
    va_start(values, format);
    failure_set_list(&warning, format, values);
    va_end(values);
    for (size_t i = 0; i < changes->warnings.count; i++) {
        if (string_equal(changes->warnings.items[i], warning.message)) {
            return;
        }
    }
    const char *copy = pool_copy(&changes->strings, warning.message);
    changes->strings.exhausted |= !copy || !ARRAY_APPEND(&changes->warnings, copy);
}

static const char *or_none(const char *value) {
    return value ? value : "none";
}

static void describe_differences(const key_values *a, const key_values *b, text *list) {
    for (size_t i = 0; i < a->count + b->count; i++) {
        const char *key = i < a->count ? a->items[i].key : b->items[i - a->count].key;
        const char *from = key_values_find(a, key);
        const char *to = key_values_find(b, key);
        /* These say which side of an `ab` a run is, so they always differ. */
        bool names_side = string_starts_with(key, "ab.");
        if (!string_equal(from, to) && (i < a->count || !from) && !names_side) {
            text_format(list, "%s%s is %s, then %s", list->length ? "; " : "", key, or_none(from),
                        or_none(to));
        }
    }
}

static void warn_about_runs(run_changes *changes) {
    const run_record *a = changes->before;
    const run_record *b = changes->after;
    if (!string_equal(a->device_kind, b->device_kind) ||
        !string_equal(a->device_name, b->device_name)) {
        warn(changes, "the devices differ: %s, then %s",
             a->device_name ? a->device_name : a->device_kind,
             b->device_name ? b->device_name : b->device_kind);
    }
    if (!string_equal(a->size, b->size)) {
        warn(changes, "the sizes differ: %s, then %s", or_none(a->size), or_none(b->size));
    }
    text settings = {0};
    describe_differences(&a->settings, &b->settings, &settings);
    if (settings.length > 0) {
        warn(changes, "the settings differ: %s", text_string(&settings));
    }
    text_free(&settings);
    if (a->traced != b->traced) {
        warn(changes, "only run %lld was traced, so times are not compared",
             (long long)(a->traced ? a->id : b->id));
    }
    for (const run_record *const *run = (const run_record *[]){a, b, NULL}; *run; run++) {
        if (!(*run)->complete) {
            warn(changes, "run %lld is incomplete, so work may be missing from it",
                 (long long)(*run)->id);
        }
    }
}

static void warn_outside_steps(run_changes *changes, const run_result *before,
                               const run_result *after) {
    const run_result *steps_before = run_find_steps(changes->before, before, USUAL_STEP_RANGE);
    const run_result *steps_after = run_find_steps(changes->after, after, USUAL_STEP_RANGE);
    for (size_t i = 0; i < after->metrics.count; i++) {
        const char *metric = after->metrics.items[i].name;
        double from = count_outside_steps(before, steps_before, metric);
        double to = count_outside_steps(after, steps_after, metric);
        if (from < to || from > to) {
            warn(changes, "outside the steps of %s, %s went from %.0f to %.0f", after->subject,
                 metric, from, to);
        }
    }
}

static status add_pair(const pairing *pairs, const run_result *before, const run_result *after) {
    run_changes *changes = pairs->changes;
    if (before && after && !key_values_equal(&before->params, &after->params)) {
        text list = {0};
        describe_differences(&before->params, &after->params, &list);
        warn(changes, "the parameters of %s differ: %s", after->subject, text_string(&list));
        text_free(&list);
    }
    if (before && after && step_counts_differ(changes->before, before, changes->after, after)) {
        warn(changes,
             "the traces of %s have different numbers of steps, so only their ranges are compared",
             after->subject);
        warn_outside_steps(changes, before, after);
        return STATUS_OK;
    }
    changes->compared += before && after;
    for (const metric_info *metric = metric_table;
         before && after && !changes->counted && metric->name; metric++) {
        changes->counted = metric->exact && result_find_metric(before, metric->name) &&
                           result_find_metric(after, metric->name);
    }
    result_change change;
    status outcome = changes_between_results(before, after, pairs->with_times, &change, pairs->why);
    if (outcome == STATUS_OK && change.kind != CHANGE_NONE) {
        if (ARRAY_APPEND(&changes->results, change)) {
            return STATUS_OK;
        }
        outcome = FAIL_MEMORY(pairs->why);
    }
    result_change_free(&change);
    return outcome;
}

static int order_of_names(const side_result *a, const side_result *b) {
    int order = strcmp(a->key, b->key);
    return order ? order : number_order(a->result->rank, b->result->rank);
}

static int counterparts_adjacent(const void *left, const void *right) {
    const side_result *a = left;
    const side_result *b = right;
    int order = order_of_names(a, b);
    order = order ? order : key_values_order(&a->result->params, &b->result->params);
    return order ? order : a->is_after - b->is_after;
}

/* Pairs the results of one name and rank. */
static status pair_namesakes(const pairing *pairs, side_result *results, size_t count) {
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && !results[i].is_after && results[i + 1].is_after &&
            key_values_equal(&results[i].result->params, &results[i + 1].result->params)) {
            TRY(add_pair(pairs, results[i].result, results[i + 1].result));
            i++;
        } else {
            results[left++] = results[i];
        }
    }
    if (left == 2 && results[0].is_after != results[1].is_after) {
        return add_pair(pairs, results[results[0].is_after].result,
                        results[results[1].is_after].result);
    }
    bool has_side[2] = {false};
    for (size_t i = 0; i < left; i++) {
        const run_result *result = results[i].result;
        has_side[results[i].is_after] = true;
        if (left < count || (has_side[0] && has_side[1])) {
            warn(pairs->changes, "the parameters of %s differ, so some results have no counterpart",
                 result->subject);
        }
        TRY(results[i].is_after ? add_pair(pairs, NULL, result) : add_pair(pairs, result, NULL));
    }
    return STATUS_OK;
}

static bool is_one_workload(const run_record *run) {
    return run->subjects.count == 1 && run->results.count > 0 && !run->results.items[0].variant;
}

static bool changed_state(const result_change *change) {
    return change->before && change->after && change->before->state != change->after->state;
}

static int worst_result_first(const void *left, const void *right) {
    const result_change *a = left;
    const result_change *b = right;
    int order = number_order(b->kind, a->kind);
    order = order ? order : changed_state(b) - changed_state(a);
    order = order ? order
                  : number_order(b->metrics.count ? metric_change_size(b->metrics.items) : 0,
                                 a->metrics.count ? metric_change_size(a->metrics.items) : 0);
    const run_result *first = result_change_subject(a);
    const run_result *second = result_change_subject(b);
    order = order ? order : name_order(first->name, second->name);
    order = order ? order : key_values_order(&first->params, &second->params);
    return order ? order : number_order(first->rank, second->rank);
}

status changes_between_runs(const run_record *before, const run_record *after, run_changes *changes,
                            failure *why) {
    *changes = (run_changes){before, after};
    warn_about_runs(changes);
    size_t count = before->results.count + after->results.count;
    side_result *all = calloc(count + 1, sizeof *all);
    if (!all) {
        return FAIL_MEMORY(why);
    }
    bool by_range = is_one_workload(before) && is_one_workload(after);
    for (size_t i = 0; i < count; i++) {
        bool is_after = i >= before->results.count;
        const run_result *result =
            is_after ? &after->results.items[i - before->results.count] : &before->results.items[i];
        size_t skipped = by_range ? strnlen(result->name, strlen(result->subject)) : 0;
        all[i] = (side_result){result, result->name + skipped, is_after};
    }
    qsort(all, count, sizeof *all, counterparts_adjacent);
    pairing pairs = {changes, before->traced == after->traced, why};
    status outcome = STATUS_OK;
    for (size_t i = 0, first = 0; outcome == STATUS_OK && i < count; i++) {
        if (i + 1 == count || order_of_names(&all[i], &all[i + 1]) != 0) {
            outcome = pair_namesakes(&pairs, &all[first], i + 1 - first);
            first = i + 1;
        }
    }
    free(all);
    ARRAY_SORT(&changes->results, worst_result_first);
    return changes->strings.exhausted ? FAIL_MEMORY(why) : outcome;
}

void run_changes_free(run_changes *changes) {
    for (size_t i = 0; i < changes->results.count; i++) {
        result_change_free(&changes->results.items[i]);
    }
    ARRAY_FREE(&changes->results);
    ARRAY_FREE(&changes->warnings);
    pool_free(&changes->strings);
}
