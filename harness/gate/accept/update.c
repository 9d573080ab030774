/* Each result gets a rule of its own, made from the one that held it before. Ranks whose rules then
 * read the same share one. That takes the place of an old rule where it can, and the old ones that
 * are left over go. */
#include "gate/accept/update.h"

#include <math.h>

#include "compare/counts.h"
#include "gate/accept/counts.h"
#include "gate/accept/spelling.h"
#include "gate/renaming.h"
#include "gate/selection.h"
#include "result/order.h"

#define NO_RULE SIZE_MAX

typedef struct {
    gate_rule rule;
    size_t replaces; /* or NO_RULE */
    ARRAY(int) ranks;
} shared_rule;

typedef struct {
    rules_draft *draft;
    const accept_request *request;
    run_view *view;
    accept_outcome *outcome;
    failure *why;
    size_t *held_by;    /* by result: its old rule, or NO_RULE */
    const char **steps; /* by subject: as they were accepted */
    name_table spellings;
    ARRAY(shared_rule) made; /* by id in `spellings`, less one */
} update_job;

static status note_change(update_job *job, const char *title, accept_change change) {
    change.title = pool_copy(&job->outcome->strings, title);
    change.cause = pool_copy(&job->outcome->strings, change.cause);
    return change.title && ARRAY_APPEND(&job->outcome->changes, change) ? STATUS_OK
                                                                        : FAIL_MEMORY(job->why);
}

static status note_result_change(update_job *job, size_t result, gate_rule *rule,
                                 accept_change change) {
    text title = {0};
    result_append_title(job->view->run, &job->view->run->results.items[result], &title);
    rule->reason = change.loosens ? job->request->reason : rule->reason;
    status outcome = note_change(job, text_string(&title), change);
    text_free(&title);
    return outcome;
}

/* Marks what this run answers for to be removed, until a new rule takes its place. */
static status survey_old_rule(update_job *job, size_t index, rule_selection *selection) {
    gate_rule *rule = &job->draft->set.rules.items[index];
    /* What was accepted for other suites and variants is none of this run's business. */
    rule->by_default = true;
    TRY(rule_select(rule, job->view, selection, job->why));
    bool applies = selection->reach == RULE_APPLIES;
    bool lost = !rule->optional && (selection->reach == RULE_MATCHES_NOTHING ||
                                    (applies && selection->cause.length > 0));
    job->draft->edits[index] = applies || lost ? EDIT_REMOVE : EDIT_NONE;
    for (size_t i = 0; !rule->superseded && i < selection->results.count; i++) {
        size_t result = selection->results.items[i];
        const char **step = &job->steps[job->view->results[result].subject];
        *step = rule->counts.step ? rule->counts.step : *step;
        /* A second rule for the same result, as a merge leaves, has its own limits to keep. */
        if (job->held_by[result] != NO_RULE) {
            TRY(note_change(job, rule->match,
                            (accept_change){NULL, NULL, NAN, NAN, true,
                                            "it was accepted twice, and the second rule goes"}));
        } else {
            job->held_by[result] = index;
        }
    }
    const char *cause = rule->ranks.count > 0 && applies ? text_string(&selection->cause)
                                                         : "the run no longer has it";
    return lost ? note_change(job, rule->match, (accept_change){NULL, NULL, NAN, NAN, true, cause})
                : STATUS_OK;
}

static bool was_asked_for(const update_job *job, metric_id metric) {
    const string_array *wanted = &job->request->metrics;
    bool found = false;
    for (size_t i = 0; !found && i < wanted->count; i++) {
        found = string_equal(wanted->items[i], metric_table[metric].name);
    }
    return found;
}

/* With --metric, a rule's other counts stay as they are, if one figure says all of each. */
static void choose_metrics(const update_job *job, size_t result, const gate_rule *old,
                           result_digest *digest) {
    metric_values held = old ? rule_maxima(old) : metric_values_all(NAN);
    bool all = job->request->metrics.count == 0;
    bool flat = old && old->counts.shapes.count == 1 && !old->counts.step && !digest->step;
    metric_values chosen = held;
    for (metric_id m = 0; m < METRIC_COUNT; m++) {
        bool wanted =
            all ? digest_gates(&job->view->source, job->view->run->results.items[result].subject, m)
                : was_asked_for(job, m);
        bool kept = !all && !wanted && !isnan(held.of[m]);
        chosen.of[m] = wanted || kept ? 0 : NAN;
        for (size_t i = 0; kept && flat && i <= digest->shapes.count; i++) {
            (i == 0 ? &digest->highest : &digest->shapes.items[i - 1].counts)->of[m] = held.of[m];
        }
    }
    digest_restrict(digest, &chosen);
}

static status note_differences(update_job *job, size_t result, const gate_rule *old,
                               const result_digest *digest, gate_rule *rule) {
    const run_result *of = &job->view->run->results.items[result];
    pool *strings = &job->draft->set.strings;
    /* Other options, or another step, can hide any amount of work whatever the counts become. */
    const char *cause =
        rule_counted_otherwise(old, job->view, result)
            ? pool_format(strings, "counted with %s, and before with %s",
                          counting_shown(rule->counted_with), counting_shown(old->counted_with))
        : old->counts.step && !string_equal(old->counts.step, digest->step)
            ? pool_format(strings, "its step is no longer %s", old->counts.step)
            : NULL;
    if (cause) {
        TRY(note_result_change(job, result, rule,
                               (accept_change){NULL, NULL, NAN, NAN, true, cause}));
    }
    count_changes changes;
    digests_compare(&old->counts, digest, &changes);
    metric_values held = rule_maxima(old);
    for (metric_id m = 0; m < METRIC_COUNT; m++) {
        count_change change = changes.of[m];
        const char *name = metric_table[m].name;
        bool lost =
            !isnan(held.of[m]) && isnan(digest_highest(digest, m)) &&
            (!result_find_metric(of, name) || digest_gates(&job->view->source, of->subject, m));
        bool placed = change.basis >= BASIS_SHAPE;
        if (lost || change.kind != CHANGE_NONE) {
            TRY(note_result_change(
                job, result, rule,
                (accept_change){NULL, name, lost ? held.of[m] : change.from, lost ? NAN : change.to,
                                lost || change.kind == CHANGE_WORSE,
                                placed ? figure_basis_phrase(change.basis) + 1 : NULL}));
        }
    }
    return STATUS_OK;
}

/* Takes over the rule. */
static status share(update_job *job, size_t result, gate_rule *rule) {
    int rank = job->view->run->results.items[result].rank;
    text spelled = {0};
    text_append(&spelled, rank == NO_RANK ? "" : "ranked ");
    rule_append_yaml(rule, 0, "", &spelled);
    name_id id =
        spelled.exhausted ? NO_NAME : names_intern(&job->spellings, spelled.bytes, spelled.length);
    text_free(&spelled);
    if (id <= job->made.count || !ARRAY_APPEND(&job->made, ((shared_rule){*rule, NO_RULE}))) {
        rule_free(rule);
    }
    if (id == NO_NAME || id > job->made.count) {
        return FAIL_MEMORY(job->why);
    }
    shared_rule *shared = &job->made.items[id - 1];
    size_t old = job->held_by[result];
    if (shared->replaces == NO_RULE && old != NO_RULE && job->draft->edits[old] == EDIT_REMOVE) {
        shared->replaces = old;
        job->draft->edits[old] = EDIT_REWRITE;
    }
    bool ranked = rank != NO_RANK || run_view_subject(job->view, result)->ranks > 0;
    return !ranked || ARRAY_APPEND(&shared->ranks, rank) ? STATUS_OK : FAIL_MEMORY(job->why);
}

static status make_rule(update_job *job, size_t result, gate_rule *rule) {
    const gate_rule *old =
        job->held_by[result] == NO_RULE ? NULL : &job->draft->set.rules.items[job->held_by[result]];
    const run_result *of = &job->view->run->results.items[result];
    const char *wanted[] = {job->steps[job->view->results[result].subject],
                            old ? old->counts.step : NULL, job->request->steps};
    const char *step = run_view_subject(job->view, result)->subject.step;
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        step =
            wanted[i] && lookup_range(&job->view->source.lookup, of, wanted[i]) ? wanted[i] : step;
    }
    pool *memory = &job->draft->set.strings;
    if (!rule_describe(job->view, result, old, rule)) {
        return FAIL_MEMORY(job->why);
    }
    if (!run_view_needs_rule(job->view, result, step)) {
        return STATUS_OK;
    }
    result_digest digest;
    TRY(rule_digest(job->view, result, rule->per, step, memory, &digest, job->why));
    choose_metrics(job, result, old, &digest);
    if (old) {
        TRY(note_differences(job, result, old, &digest, rule));
    }
    return rule_take_counts(rule, &digest, memory) ? STATUS_OK : FAIL_MEMORY(job->why);
}

static bool reads_the_same(const gate_rule *a, const gate_rule *b) {
    text spelled[2] = {{0}};
    rule_append_yaml(a, 0, "", &spelled[0]);
    rule_append_yaml(b, 0, "", &spelled[1]);
    bool same = string_equal(text_string(&spelled[0]), text_string(&spelled[1]));
    text_free(&spelled[0]);
    text_free(&spelled[1]);
    return same;
}

/* Moves the rule into the draft. */
static bool install(rules_draft *draft, shared_rule *shared, accept_file *file) {
    gate_rule *rule = &shared->rule;
    ARRAY_SORT(&shared->ranks, int_order);
    for (size_t i = 0; i < shared->ranks.count; i++) {
        if (!rule_takes_rank(rule, shared->ranks.items[i]) || rule->ranks.count == 0) {
            draft->set.strings.exhausted |=
                !rule_add_ranks(rule, shared->ranks.items[i], shared->ranks.items[i]);
        }
    }
    gate_rule *place = shared->replaces == NO_RULE ? ARRAY_PUSH(&draft->set.rules)
                                                   : &draft->set.rules.items[shared->replaces];
    if (!place) {
        return false;
    }
    if (shared->replaces == NO_RULE) {
        file->added++;
    } else if (!place->renamed && reads_the_same(place, rule)) {
        draft->edits[shared->replaces] = EDIT_NONE;
        file->unchanged++;
    } else {
        file->updated++;
    }
    gate_rule old = *place;
    *place = *rule;
    place->span = old.span;
    *rule = old;
    return true;
}

static status update_all(update_job *job, const bool *adds, rule_selection *selection,
                         accept_file *file) {
    rules_draft *draft = job->draft;
    const run_record *run = job->view->run;
    TRY(rules_follow_renaming(&draft->set, job->view, job->why));
    for (size_t i = 0; i < draft->old_count; i++) {
        if (draft->set.rules.items[i].accepted && !draft->set.rules.items[i].kernel) {
            TRY(survey_old_rule(job, i, selection));
        }
    }
    for (size_t i = 0; i < run->results.count; i++) {
        if (run->results.items[i].state == RESULT_OK &&
            (adds[job->view->results[i].subject] || job->held_by[i] != NO_RULE)) {
            gate_rule rule;
            status made = make_rule(job, i, &rule);
            if (made == STATUS_OK && rule.limits.count > 0) {
                TRY(share(job, i, &rule));
            } else {
                rule_free(&rule);
                TRY(made);
            }
        }
    }
    for (size_t i = 0; i < job->made.count; i++) {
        draft->set.strings.exhausted |= !install(draft, &job->made.items[i], file);
    }
    for (size_t i = 0; i < draft->old_count; i++) {
        file->removed += draft->edits[i] == EDIT_REMOVE;
    }
    return draft->set.strings.exhausted ? FAIL_MEMORY(job->why) : STATUS_OK;
}

status draft_update(rules_draft *draft, const accept_request *request, run_view *view,
                    const bool *adds, accept_file *file, accept_outcome *outcome, failure *why) {
    update_job job = {draft, request, view, outcome, why};
    job.held_by = calloc(view->run->results.count + 1, sizeof *job.held_by);
    job.steps = calloc(view->subjects.count + 1, sizeof *job.steps);
    for (size_t i = 0; job.held_by && i < view->run->results.count; i++) {
        job.held_by[i] = NO_RULE;
    }
    rule_selection selection = {0};
    status updated =
        job.held_by && job.steps ? update_all(&job, adds, &selection, file) : FAIL_MEMORY(why);
    for (size_t i = 0; i < job.made.count; i++) {
        rule_free(&job.made.items[i].rule);
        ARRAY_FREE(&job.made.items[i].ranks);
    }
    ARRAY_FREE(&job.made);
    names_free(&job.spellings);
    rule_selection_free(&selection);
    free(job.held_by);
    free(job.steps);
    return updated;
}
