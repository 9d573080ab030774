#include "gate/accept/accept.h"

#include <math.h>

#include "base/files.h"
#include "base/interrupt.h"
#include "gate/accept/draft.h"
#include "gate/defaults.h"
#include "gate/figure.h"
#include "gate/steps.h"
#include "result/counting.h"
#include "result/metric.h"
#include "result/steps.h"

typedef struct {
    const accept_request *request;
    run_view view;
    bool *covered; /* by result: some rule holds its counts */
    accept_outcome *outcome;
    ARRAY(rules_draft) drafts; /* one for each of the outcome's files */
    failure *why;
} accept_job;

static status check_sound(const run_record *run, failure *why) {
    const run_result *worst = NULL;
    for (size_t i = 0; i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        bool faulty = result->state != RESULT_OK && result->state != RESULT_SKIPPED;
        if (faulty && (!worst || result->state < worst->state)) {
            worst = result;
        }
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

static bool is_wanted(const accept_job *job, const metric_info *metric) {
    const string_array *wanted = &job->request->metrics;
    bool found = wanted->count == 0;
    for (size_t i = 0; !found && i < wanted->count; i++) {
        found = string_equal(wanted->items[i], metric->name);
    }
    return found && metric->exact;
}

typedef ARRAY(size_t) index_array;

/* The lowest limit that all these results meet, or NaN when one cannot be judged. */
static status read_highest(const accept_job *job, const index_array *results, const char *metric,
                           rule_per per, double *highest) {
    const run_record *run = job->view.run;
    *highest = 0;
    for (size_t i = 0; i < results->count && !isnan(*highest); i++) {
        result_figure figure;
        TRY(figure_read(run, &run->results.items[results->items[i]],
                        &(figure_query){metric, NULL, per, true}, &figure, job->why));
        *highest = figure.doubt ? NAN : fmax(*highest, figure.value);
    }
    return STATUS_OK;
}

/* `result` is optional. */
static status note_change(accept_job *job, const gate_rule *rule, const run_result *result,
                          accept_change change) {
    text title = {0};
    if (result) {
        result_append_title(job->view.run, result, &title);
    } else {
        text_append(&title, rule->match);
    }
    change.title = pool_copy(&job->outcome->strings, text_string(&title));
    text_free(&title);
    return change.title && ARRAY_APPEND(&job->outcome->changes, change) ? STATUS_OK
                                                                        : FAIL_MEMORY(job->why);
}

static status refresh_limit(accept_job *job, gate_rule *rule, const index_array *results,
                            const char *metric, bool *changed) {
    double count = NAN;
    TRY(read_highest(job, results, metric, rule->per, &count));
    const rule_limit *found = rule_find_limit(rule, &limit_kinds[LIMIT_MAX], metric);
    const run_result *first = &job->view.run->results.items[results->items[0]];
    const run_result *steps = steps_if_other_number(rule, job->view.run, first);
    double outside = found && steps ? count_outside_steps(first, steps, metric) : NAN;
    if (isnan(outside) && (found ? found->value == count : isnan(count))) {
        return STATUS_OK;
    }
    *changed = true;
    if (!found) {
        rule_limit limit = {.kind = &limit_kinds[LIMIT_MAX], .metric = metric, .value = count};
        return ARRAY_APPEND(&rule->limits, limit) ? STATUS_OK : FAIL_MEMORY(job->why);
    }
    rule_limit *limit = &rule->limits.items[found - rule->limits.items];
    accept_change change = {NULL, metric, limit->value, count, !(count <= limit->value)};
    if (!isnan(outside)) {
        double before = rule_outside_steps(rule, metric);
        change =
            (accept_change){NULL, metric, before, outside, outside > before, "outside the steps"};
    }
    rule->reason = change.loosens ? job->request->reason : rule->reason;
    limit->value = count;
    if (isnan(count)) {
        const rule_limit *end = rule->limits.items + --rule->limits.count;
        memmove(limit, limit + 1, (size_t)(end - limit) * sizeof *limit);
    }
    return change.from == change.to ? STATUS_OK : note_change(job, rule, first, change);
}

static status refresh_kernels(accept_job *job, rules_draft *draft, gate_rule *rule,
                              const run_result *result, bool *changed) {
    named_counts now = {0};
    bool listed = result_lists_kernels(result);
    status outcome = listed
                         ? figure_read_kernels(result, &(figure_query){NULL, NULL, rule->per, true},
                                               &draft->set.strings, &now, job->why)
                         : STATUS_OK;
    bool same = listed == rule->has_kernels && now.count == rule->kernels.count;
    for (size_t i = 0; same && i < now.count; i++) {
        same = now.items[i].count == rule->kernels.items[i].count &&
               string_equal(now.items[i].name, rule->kernels.items[i].name);
    }
    *changed |= !same;
    ARRAY_FREE(&rule->kernels);
    rule->kernels = now;
    rule->has_kernels = listed;
    return outcome;
}

static const char *options_of(const accept_job *job, size_t result) {
    const char *options = job->view.subjects.items[job->view.subject_of[result]].options;
    return *options ? options : NULL;
}

/* Other options can hide any amount of work, so they loosen a rule whatever its counts become. */
static status refresh_options(accept_job *job, gate_rule *rule, size_t result, bool *changed) {
    if (!rule_counted_otherwise(rule, &job->view, result)) {
        return STATUS_OK;
    }
    accept_change change = {.from = NAN, .to = NAN, .loosens = true};
    change.cause = pool_format(&job->outcome->strings, "counted with %s, and before with %s",
                               counting_options_shown(options_of(job, result)),
                               counting_options_shown(rule->counted_with));
    rule->counted_with = options_of(job, result);
    rule->reason = job->request->reason;
    *changed = true;
    return change.cause ? note_change(job, rule, &job->view.run->results.items[result], change)
                        : FAIL_MEMORY(job->why);
}

/* Brings a rule's counts to those of `results`, which is not empty. */
static status refresh(accept_job *job, rules_draft *draft, gate_rule *rule,
                      const index_array *results, bool *changed) {
    TRY(refresh_options(job, rule, results->items[0], changed));
    for (const metric_info *metric = metric_table; metric->name; metric++) {
        /* Limits for two numbers of steps cannot share a rule. */
        bool stale = rule_find_limit(rule, &limit_kinds[LIMIT_MAX], metric->name) &&
                     metric->exact &&
                     steps_if_other_number(rule, job->view.run,
                                           &job->view.run->results.items[results->items[0]]);
        if (is_wanted(job, metric) || stale) {
            TRY(refresh_limit(job, rule, results, metric->name, changed));
        }
    }
    for (size_t i = 0; rule->limits.count > 0 && i < results->count; i++) {
        job->covered[results->items[i]] = true;
    }
    const run_result *first = &job->view.run->results.items[results->items[0]];
    TRY(steps_refresh(rule, job->view.run, first, job->request->steps, changed, job->why));
    return refresh_kernels(job, draft, rule, first, changed);
}

static status refresh_selected(accept_job *job, rules_draft *draft, gate_rule *rule,
                               bool *changed) {
    index_array results = {0};
    bool enough_memory = true;
    for (size_t i = 0; enough_memory && i < job->view.run->results.count; i++) {
        enough_memory = !rule_selects(rule, &job->view, i) || ARRAY_APPEND(&results, i);
    }
    status outcome = enough_memory && results.count > 0
                         ? refresh(job, draft, rule, &results, changed)
                         : FAIL_MEMORY(job->why);
    ARRAY_FREE(&results);
    return outcome;
}

static status update_old_rule(accept_job *job, rules_draft *draft, size_t index,
                              accept_file *file) {
    gate_rule *rule = &draft->set.rules.items[index];
    if (!rule->accepted || rule->kernel) {
        return STATUS_OK;
    }
    /* What was accepted for other suites and variants is none of this run's business. */
    rule->by_default = true;
    text cause = {0};
    rule_reach reach = rule_reach_in(rule, &job->view, &cause);
    text_free(&cause);
    if (reach == RULE_MATCHES_NOTHING && !rule->optional) {
        draft->edits[index] = EDIT_REMOVE;
        file->removed++;
        return note_change(job, rule, NULL,
                           (accept_change){NULL, NULL, NAN, NAN, true, "the run no longer has it"});
    }
    if (reach == RULE_APPLIES) {
        bool changed = false;
        TRY(refresh_selected(job, draft, rule, &changed));
        bool emptied = rule->limits.count == 0;
        draft->edits[index] = emptied ? EDIT_REMOVE : changed ? EDIT_REWRITE : EDIT_NONE;
        ++*(emptied ? &file->removed : changed ? &file->updated : &file->unchanged);
    }
    return STATUS_OK;
}

/* Default parameters are not spelled out. If a suite's defaults change, its rules then still apply
 * and show the change, where they would otherwise fall silent. */
static status describe(const accept_job *job, size_t index, gate_rule *rule) {
    const run_view *view = &job->view;
    const run_record *run = view->run;
    const run_result *result = &run->results.items[index];
    bool suite = view->subjects.items[view->subject_of[index]].suite;
    *rule = (gate_rule){
        .match = view->names[index],
        .literal = strchr(view->names[index], '*') != NULL,
        .accepted = true,
        .device = string_equal(run->device_kind, "unknown") ? NULL : run->device_kind,
        .device_name = string_equal(run->device_kind, "cpu") ? NULL : run->device_name,
        .size = suite ? run->size : NULL,
        .default_params = suite && !result->custom_params && !view->has_set,
        .counted_with = options_of(job, index),
        .rank = ANY_RANK,
        .per = result->whole_instances == 0 ? PER_TOTAL : PER_UNSAID,
    };
    for (size_t i = 0; i < run->results.count; i++) {
        if (view->subject_of[i] == view->subject_of[index] &&
            run->results.items[i].rank != NO_RANK) {
            rule->rank = result->rank;
        }
    }
    for (size_t i = 0; i < result->params.count; i++) {
        const key_value *param = &result->params.items[i];
        if ((!rule->default_params || run_view_param_varies(view, index, param)) &&
            !ARRAY_APPEND(&rule->params, *param)) {
            return FAIL_MEMORY(job->why);
        }
    }
    return STATUS_OK;
}

static status add_new_rule(accept_job *job, rules_draft *draft, size_t result, accept_file *file) {
    gate_rule rule;
    bool changed = false;
    status outcome = describe(job, result, &rule);
    if (outcome == STATUS_OK) {
        outcome = refresh_selected(job, draft, &rule, &changed);
    }
    if (outcome == STATUS_OK && rule.limits.count > 0) {
        if (ARRAY_APPEND(&draft->set.rules, rule)) {
            file->added++;
            return STATUS_OK;
        }
        outcome = FAIL_MEMORY(job->why);
    }
    rule_free(&rule);
    return outcome;
}

/* Opens the subject's file on first use, and brings its old rules up to date. */
static status find_draft(accept_job *job, const view_subject *subject, size_t *index) {
    baseline_path usual = accepted_file_of(job->view.run, subject);
    const char *path = job->request->out ? job->request->out : usual.string;
    for (*index = 0; *index < job->drafts.count; ++*index) {
        if (string_equal(job->outcome->files.items[*index].path, path)) {
            return STATUS_OK;
        }
    }
    accept_file entry = {.path = pool_copy(&job->outcome->strings, path)};
    if (!entry.path || !ARRAY_APPEND(&job->outcome->files, entry) || !ARRAY_PUSH(&job->drafts)) {
        return FAIL_MEMORY(job->why);
    }
    rules_draft *draft = &job->drafts.items[*index];
    TRY(draft_open(entry.path, draft, job->why));
    for (size_t i = 0; i < draft->old_count; i++) {
        TRY(update_old_rule(job, draft, i, &job->outcome->files.items[*index]));
    }
    return STATUS_OK;
}

static status plan(accept_job *job) {
    const run_view *view = &job->view;
    bool any = false;
    for (size_t i = 0; i < view->run->results.count; i++) {
        if (view->run->results.items[i].state == RESULT_OK) {
            size_t file = 0;
            TRY(find_draft(job, &view->subjects.items[view->subject_of[i]], &file));
            if (!job->covered[i]) {
                TRY(add_new_rule(job, &job->drafts.items[file], i,
                                 &job->outcome->files.items[file]));
            }
        }
        any |= job->covered[i];
    }
    if (!any) {
        job->outcome->changes.count = 0;
        return FAIL(job->why, STATUS_UNAVAILABLE, "the run has no exact counts to accept");
    }
    size_t loosened = 0;
    for (size_t i = 0; i < job->outcome->changes.count; i++) {
        loosened += job->outcome->changes.items[i].loosens;
    }
    if (loosened > 0 && !job->request->reason) {
        return FAIL(job->why, STATUS_FAILED,
                    "nothing was written, since %zu limit%s would loosen; if that is intended, add "
                    "--loosen --reason TEXT",
                    loosened, loosened > 1 ? "s" : "");
    }
    return STATUS_OK;
}

static status write_drafts(accept_job *job) {
    accept_file *files = job->outcome->files.items;
    for (size_t i = 0; i < job->drafts.count; i++) {
        if (files[i].added + files[i].updated + files[i].removed > 0) {
            TRY(draft_render(&job->drafts.items[i], job->why));
        }
    }
    /* From here a signal waits, so that it leaves no half-written file. */
    interrupt_catch();
    for (size_t i = 0; i < job->drafts.count; i++) {
        const text *content = &job->drafts.items[i].content;
        if (content->length > 0) {
            TRY(file_write(files[i].path, content->bytes, content->length, job->why));
            files[i].written = true;
        }
    }
    return STATUS_OK;
}

static status check_steps(const accept_request *request, failure *why) {
    const run_record *run = request->run;
    bool found = !request->steps;
    for (size_t i = 0; !found && i < run->results.count; i++) {
        found = !run->results.items[i].variant &&
                string_equal(run->results.items[i].range, request->steps);
    }
    return found ? STATUS_OK
                 : FAIL(why, STATUS_BAD_INPUT, "--steps: no workload of the run has a range '%s'",
                        request->steps);
}

static status accept_all(accept_job *job) {
    const run_record *run = job->request->run;
    for (size_t i = 0; i < job->request->metrics.count; i++) {
        const metric_info *metric = metric_find(job->request->metrics.items[i]);
        if (!metric || !metric->exact) {
            return FAIL(job->why, STATUS_BAD_INPUT,
                        "--metric takes an exact count, such as kernels or d2h_copies, not '%s'",
                        job->request->metrics.items[i]);
        }
    }
    TRY(check_steps(job->request, job->why));
    TRY(check_sound(run, job->why));
    if (run_mixes_gpus(run)) {
        return FAIL(job->why, STATUS_UNAVAILABLE,
                    "cannot accept group %s: its runs were on different GPUs", run->group);
    }
    TRY(run_view_open(run, &job->view, job->why));
    job->covered = pool_alloc(&job->view.memory, run->results.count + 1, sizeof *job->covered);
    if (!job->covered) {
        return FAIL_MEMORY(job->why);
    }
    TRY(plan(job));
    return write_drafts(job);
}

status accept_run(const accept_request *request, accept_outcome *outcome, failure *why) {
    *outcome = (accept_outcome){0};
    accept_job job = {.request = request, .outcome = outcome, .why = why};
    status accepted = accept_all(&job);
    for (size_t i = 0; i < job.drafts.count; i++) {
        draft_free(&job.drafts.items[i]);
    }
    ARRAY_FREE(&job.drafts);
    run_view_free(&job.view);
    return accepted;
}

void accept_outcome_free(accept_outcome *outcome) {
    ARRAY_FREE(&outcome->files);
    ARRAY_FREE(&outcome->changes);
    pool_free(&outcome->strings);
}
