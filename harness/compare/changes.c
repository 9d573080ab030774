#include "compare/changes.h"

#include <math.h>

#include "result/identity.h"
#include "result/order.h"

typedef struct {
    run_changes *changes;
    const char *step;
    digest_source sources[2];
    /* Of the pair in hand. */
    result_digest digests[2];
    count_changes counts;
    origin_pairing origins;
    result_change change;
} comparison;

static void KG_PRINTF(2, 3) warn(run_changes *changes, const char *format, ...) {
    enum { MOST_WARNINGS = 20 };
    failure warning;
    va_list values;
    va_start(values, format);
    failure_set_list(&warning, format, values);
    va_end(values);
    bool known = changes->warnings.count == MOST_WARNINGS;
    for (size_t i = 0; i < changes->warnings.count; i++) {
        known |= string_equal(changes->warnings.items[i], warning.message);
    }
    const char *copy = known ? NULL : pool_copy(&changes->strings, warning.message);
    changes->strings.exhausted |= copy && !ARRAY_APPEND(&changes->warnings, copy);
}

static const char *or_none(const char *value) {
    return value ? value : "none";
}

static void warn_about_keys(run_changes *changes, const char *what, const char *of,
                            const key_values *a, const key_values *b) {
    text list = {0};
    for (size_t i = 0; i < a->count + b->count; i++) {
        const char *key = i < a->count ? a->items[i].key : b->items[i - a->count].key;
        const char *from = key_values_find(a, key);
        const char *to = key_values_find(b, key);
        /* These say which side of an `ab` a run is, so they always differ. */
        if (!string_equal(from, to) && (i < a->count || !from) && !string_starts_with(key, "ab.")) {
            text_format(&list, "%s%s is %s, then %s", list.length ? "; " : "", key, or_none(from),
                        or_none(to));
        }
    }
    if (list.length > 0) {
        warn(changes, "the %s%s differ: %s", what, of, text_string(&list));
    }
    text_free(&list);
}

static const char *device_of(run_changes *changes, const run_record *run) {
    const char *name = run->device_name ? run->device_name : run->device_kind;
    return string_equal(run->device_kind, "dry")
               ? pool_format(&changes->strings, "a dry run of %s", name)
               : name;
}

static void warn_about_runs(run_changes *changes) {
    const run_record *a = changes->before;
    const run_record *b = changes->after;
    run_identity identities[] = {identity_of(a, NULL), identity_of(b, NULL)};
    unsigned differences = identity_differences(&identities[0], &identities[1]);
    if (differences & IDENTITY_DEVICE) {
        warn(changes, "the devices differ: %s, then %s", or_none(device_of(changes, a)),
             or_none(device_of(changes, b)));
    }
    if (differences & IDENTITY_SIZE) {
        warn(changes, "the sizes differ: %s, then %s", or_none(a->size), or_none(b->size));
    }
    warn_about_keys(changes, "settings", "", &a->settings, &b->settings);
    if (a->traced != b->traced) {
        warn(changes, "only run %lld was traced, so times are not compared",
             (long long)(a->traced ? a->id : b->id));
    }
    for (const run_record *const *run = (const run_record *[]){a, b, NULL}; *run; run++) {
        if (!(*run)->complete) {
            warn(changes, "run %lld is incomplete, so work may be missing from it",
                 (long long)(*run)->id);
        }
        if ((*run)->guesses.count > 0) {
            warn(changes, "run %lld went on from a value that it never computed, at %s",
                 (long long)(*run)->id, (*run)->guesses.items[0].source);
        }
    }
}

static void judge_count(comparison *job, metric_id id, metric_change *metric) {
    const result_change *change = &job->change;
    const count_change *count = &job->counts.of[id];
    *metric = (metric_change){metric->name, metric->before, metric->after, count->from,
                              count->to,    count->basis,   count->kind};
    job->changes->counted = true;
    bool totals_only = !metric->before->per_instance || !metric->after->per_instance;
    if (metric->kind == CHANGE_NONE) {
        return;
    }
    if (totals_only && change->before->instances != change->after->instances) {
        metric->basis = BASIS_TOTAL;
        metric->kind = CHANGE_UNJUDGED;
    } else if (!digest_gates(&job->sources[1], change->after->subject, id)) {
        metric->kind = CHANGE_OTHER;
    }
}

static void judge_noisy(const comparison *job, metric_change *metric) {
    const result_digest *digests = job->digests;
    bool single = job->change.before->instances == 1 && job->change.after->instances == 1;
    bool typical = !single && metric->before->per_instance && metric->after->per_instance;
    bool longer =
        digests[0].steps_key != digests[1].steps_key && digests[0].step && digests[1].step;
    bool grows = digests[0].spans_steps || digests[1].spans_steps;
    metric->basis = typical ? BASIS_MEDIAN : single ? BASIS_ONLY : BASIS_TOTAL;
    metric->from = typical ? metric->before->median : metric->before->value;
    metric->to = typical ? metric->after->median : metric->after->value;
    metric->kind = islessgreater(metric->from, metric->to) && !longer && !grows ? CHANGE_UNJUDGED
                                                                                : CHANGE_NONE;
}

static bool add_metric(comparison *job, const char *name) {
    result_change *change = &job->change;
    const metric_info *known = metric_find(name);
    if (known && known->unit == UNIT_NS &&
        job->changes->before->traced != job->changes->after->traced) {
        return true;
    }
    metric_change metric = {name, result_find_metric(change->before, name),
                            result_find_metric(change->after, name), .kind = CHANGE_OTHER};
    bool exact = metric_change_is_count(&metric);
    if (!metric.before || !metric.after) {
        /* A run that was stored without shapes comes from before some metrics existed. */
        bool older =
            !metric.before && change->before->shapes.count == 0 && change->after->shapes.count > 0;
        metric.from = metric.before ? metric.before->value : NAN;
        metric.to = metric.after ? metric.after->value : NAN;
        metric.kind = older ? CHANGE_NONE : CHANGE_OTHER;
    } else if (exact) {
        judge_count(job, metric_id_of(known), &metric);
    } else {
        judge_noisy(job, &metric);
    }
    if (metric.kind == CHANGE_NONE) {
        return true;
    }
    change->kind = metric.kind > change->kind ? metric.kind : change->kind;
    bool placed = metric.before && metric.after &&
                  (exact || (known == &metric_table[METRIC_KERNEL_TIME] && !job->digests[1].step));
    if (!ARRAY_APPEND(&change->metrics, metric) ||
        (placed && !job->origins.before &&
         !origins_pair(&job->digests[0], &job->digests[1], &job->origins))) {
        return false;
    }
    return !placed || origins_compare(&job->origins, metric_id_of(known),
                                      &change->metrics.items[change->metrics.count - 1].origins);
}

bool metric_change_is_count(const metric_change *change) {
    return metric_as_count(change->after ? change->after : change->before) != NULL;
}

double metric_change_size(const metric_change *change) {
    double size = fabs(change->to - change->from) / fabs(change->from);
    return isnan(size) ? 0 : size;
}

static int worst_metric_first(const void *left, const void *right) {
    const metric_change *a = left;
    const metric_change *b = right;
    int order = number_order(b->kind, a->kind);
    if (order == 0 && a->kind != CHANGE_UNJUDGED) {
        order = number_order(metric_change_size(b), metric_change_size(a));
    }
    return order ? order : metric_order(a->name, b->name);
}

static bool compare_parts(comparison *job) {
    result_change *change = &job->change;
    digests_compare(&job->digests[0], &job->digests[1], &job->counts);
    bool done = true;
    for (size_t i = 0; done && i < change->after->metrics.count; i++) {
        done = add_metric(job, change->after->metrics.items[i].name);
    }
    for (size_t i = 0; done && i < change->before->metrics.count; i++) {
        const char *name = change->before->metrics.items[i].name;
        done = result_find_metric(change->after, name) || add_metric(job, name);
    }
    ARRAY_SORT(&change->metrics, worst_metric_first);
    bool moved = job->counts.of[METRIC_KERNELS].kind != CHANGE_NONE;
    done = done && kernels_compare(&job->digests[0], &job->digests[1], moved, &change->kernels);
    if (change->kernels.count > 0 && change->kind < CHANGE_BETTER) {
        change->kind = CHANGE_OTHER;
    }
    /* The counts of a result that is wrong or cut short are no evidence of a gain. */
    result_state state = change->after->state;
    if (state != change->before->state) {
        bool broke = state == RESULT_WRONG || state == RESULT_ERROR;
        change->kind = broke || change->kind == CHANGE_WORSE ? CHANGE_WORSE : CHANGE_OTHER;
    } else if (state != RESULT_OK && change->kind == CHANGE_BETTER) {
        change->kind = CHANGE_OTHER;
    }
    return done;
}

static bool compare_results(comparison *job) {
    const run_result *sides[] = {job->change.before, job->change.after};
    const char *step = job->step ? job->step : result_usual_step(&job->sources[1].lookup, sides[1]);
    warn_about_keys(job->changes, "parameters of ", sides[1]->subject, &sides[0]->params,
                    &sides[1]->params);
    job->changes->compared++;
    job->change.kind = CHANGE_NONE;
    job->origins = (origin_pairing){0};
    pool memory = {0};
    bool done = digest_make(&job->sources[0], sides[0], step, &memory, &job->digests[0]) &&
                digest_make(&job->sources[1], sides[1], step, &memory, &job->digests[1]) &&
                compare_parts(job);
    const result_digest *digests = job->digests;
    if (done && digests[0].step && digests[1].step &&
        digests[0].steps_key != digests[1].steps_key) {
        warn(job->changes,
             "the traces of %s have different numbers of steps, so their total times are not "
             "compared",
             sides[1]->subject);
    }
    ARRAY_FREE(&job->origins.pairs);
    pool_free(&memory);
    return done;
}

static void result_change_free(result_change *change) {
    for (size_t i = 0; i < change->metrics.count; i++) {
        ARRAY_FREE(&change->metrics.items[i].origins);
    }
    ARRAY_FREE(&change->metrics);
    ARRAY_FREE(&change->kernels);
}

static void add_pair(comparison *job, const run_result *before, const run_result *after) {
    job->change = (result_change){before, after, CHANGE_OTHER};
    bool done = !before || !after || compare_results(job);
    bool wanted = job->change.kind != CHANGE_NONE;
    done = done && (!wanted || ARRAY_APPEND(&job->changes->results, job->change));
    job->changes->strings.exhausted |= !done;
    if (!done || !wanted) {
        result_change_free(&job->change);
    }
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

static status compare_all(comparison *job, failure *why) {
    run_changes *changes = job->changes;
    const run_record *before = changes->before;
    const run_record *after = changes->after;
    TRY(digest_source_open(before, false, &job->sources[0], why));
    TRY(digest_source_open(after, false, &job->sources[1], why));
    TRY(results_pair(before, after, &changes->strings, &changes->pairs, why));
    warn_about_runs(changes);
    for (size_t i = 0; i < after->results.count; i++) {
        add_pair(job, changes->pairs.before_of[i], &after->results.items[i]);
    }
    for (size_t i = 0; i < before->results.count; i++) {
        if (!changes->pairs.after_of[i]) {
            add_pair(job, &before->results.items[i], NULL);
        }
    }
    ARRAY_SORT(&changes->results, worst_result_first);
    changes->change_of =
        pool_alloc(&changes->strings, after->results.count + 1, sizeof *changes->change_of);
    for (size_t i = 0; changes->change_of && i < changes->results.count; i++) {
        const result_change *change = &changes->results.items[i];
        if (change->after) {
            changes->change_of[change->after - after->results.items] = change;
        }
    }
    return changes->strings.exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}

status runs_compare(const run_record *before, const run_record *after, const char *step,
                    run_changes *changes, failure *why) {
    *changes = (run_changes){before, after};
    comparison job = {changes, step};
    status outcome = compare_all(&job, why);
    digest_source_free(&job.sources[0]);
    digest_source_free(&job.sources[1]);
    return outcome;
}

void run_changes_free(run_changes *changes) {
    for (size_t i = 0; i < changes->results.count; i++) {
        result_change_free(&changes->results.items[i]);
    }
    ARRAY_FREE(&changes->results);
    ARRAY_FREE(&changes->warnings);
    pool_free(&changes->strings);
}

const result_change *run_changes_find(const run_changes *changes, const run_result *after) {
    return changes->change_of ? changes->change_of[after - changes->after->results.items] : NULL;
}

const run_result *result_change_subject(const result_change *change) {
    return change->after ? change->after : change->before;
}
