#include "gate/view.h"

static name_id intern_as_utf8(name_table *names, const char *string) {
    text clean = {0};
    text_append_utf8(&clean, string);
    name_id id = clean.exhausted ? NO_NAME : names_intern(names, text_string(&clean), clean.length);
    text_free(&clean);
    return id;
}

/* NULL when out of memory. */
static view_subject *add_subject(run_view *view, const run_subject *subject) {
    name_id id = intern_as_utf8(&view->subject_names, subject->name);
    view_subject added = {names_string(&view->subject_names, id), *subject,
                          subject->kind == SUBJECT_SUITE};
    return id != NO_NAME && (id <= view->subjects.count || ARRAY_APPEND(&view->subjects, added))
               ? &view->subjects.items[id - 1]
               : NULL;
}

static bool add_result(run_view *view, size_t index, size_t *last_named) {
    const run_result *result = &view->run->results.items[index];
    view_subject *subject = add_subject(view, &(run_subject){.name = result->subject});
    size_t known = names_limit(&view->result_names);
    name_id id = intern_as_utf8(&view->result_names, result->name);
    if (!subject || id == NO_NAME) {
        return false;
    }
    subject->suite |= result->variant || result->state == RESULT_SKIPPED;
    subject->skipped |= result->state == RESULT_SKIPPED;
    subject->ran |= result->state != RESULT_SKIPPED;
    subject->broken |= result->state == RESULT_WRONG || result->state == RESULT_ERROR;
    subject->ranks += !result->range && result->rank != NO_RANK;
    int job_ranks =
        result->rank < subject->subject.ranks ? subject->subject.ranks : result->rank + 1;
    subject->job_ranks =
        job_ranks > (int)subject->job_ranks ? (size_t)job_ranks : subject->job_ranks;
    view->results[index] = (view_result){names_string(&view->result_names, id),
                                         (size_t)(subject - view->subjects.items), SIZE_MAX};
    *(id < known ? &view->results[last_named[id]].namesake : &view->first_named[id]) = index;
    last_named[id] = index;
    return true;
}

status run_view_open(const run_record *run, run_view *view, failure *why) {
    *view = (run_view){.run = run, .variants = key_values_find(&run->settings, "variant")};
    view->has_set = key_values_find(&run->settings, "set") != NULL;
    view->untimed = string_equal(run->device_kind, "dry") ? "a dry run has no times"
                    : string_equal(key_values_find(&run->settings, "rounds"), "0")
                        ? "the run asked for no timing"
                        : NULL;
    size_t count = run->results.count;
    view->results = pool_alloc(&view->memory, count + 1, sizeof *view->results);
    view->first_named = pool_alloc(&view->memory, count + 1, sizeof *view->first_named);
    size_t *last_named = pool_alloc(&view->memory, count + 1, sizeof *last_named);
    bool done = !view->memory.exhausted;
    for (size_t i = 0; done && i < run->subjects.count; i++) {
        done = add_subject(view, &run->subjects.items[i]) != NULL;
    }
    for (size_t i = 0; done && i < count; i++) {
        done = add_result(view, i, last_named);
    }
    return done ? digest_source_open(run, true, &view->source, why) : FAIL_MEMORY(why);
}

void run_view_free(run_view *view) {
    digest_source_free(&view->source);
    ARRAY_FREE(&view->subjects);
    names_free(&view->subject_names);
    names_free(&view->result_names);
    pool_free(&view->memory);
}

size_t run_view_first_named(const run_view *view, const char *name) {
    name_id id = names_find(&view->result_names, name, strlen(name));
    return id == NO_NAME ? SIZE_MAX : view->first_named[id];
}

bool run_view_needs_rule(const run_view *view, size_t result, const char *step) {
    const run_result *of = &view->run->results.items[result];
    /* These libraries mark each of their own calls. */
    bool library = of->range && (string_starts_with(of->range, "cub::") ||
                                 string_starts_with(of->range, "thrust::"));
    return !library && !result_spans_steps(&view->source.lookup, of, step);
}

status run_check_acceptable(const run_record *run, failure *why) {
    const run_result *worst = NULL;
    for (size_t i = 0; i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        bool faulty = result->state != RESULT_OK && result->state != RESULT_SKIPPED;
        worst = faulty && (!worst || result->state < worst->state) ? result : worst;
    }
    if (worst && worst->state == RESULT_WRONG) {
        return FAIL(why, STATUS_FAILED, "cannot accept a run in which the output of %s is wrong",
                    worst->name);
    }
    if (worst) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot accept an incomplete run: %s: %s", worst->name,
                    worst->message ? worst->message : result_state_name(worst->state));
    }
    if (!run->complete) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot accept an incomplete run%s%s",
                    run->warnings.count ? ": " : "",
                    run->warnings.count ? run->warnings.items[0] : "");
    }
    return STATUS_OK;
}

status run_check_steps(const run_record *run, const char *steps, failure *why) {
    bool found = !steps;
    for (size_t i = 0; !found && i < run->results.count; i++) {
        found = !run->results.items[i].variant && string_equal(run->results.items[i].range, steps);
    }
    return found ? STATUS_OK
                 : FAIL(why, STATUS_BAD_INPUT, "--steps: no workload of the run has a range '%s'",
                        steps);
}
