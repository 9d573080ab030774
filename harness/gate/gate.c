/* A judgement from start to end: the rules, the run's own faults, each limit, and advice. */
#include "gate/gate.h"

#include "gate/counts.h"
#include "gate/defaults.h"
#include "gate/figure.h"
#include "gate/renaming.h"
#include "gate/rules/fields.h"
#include "gate/stages.h"

static status read_rules(gate_judgement *judge) {
    const string_array *given = &judge->request->rule_files;
    TRY(given->count > 0 ? STATUS_OK : default_rules_read(&judge->view, &judge->rules, judge->why));
    for (size_t i = 0; i < given->count; i++) {
        TRY(rules_read(given->items[i], &judge->rules, judge->why));
    }
    for (size_t i = 0; i < judge->rules.files.count; i++) {
        const char *file = judge_format(judge, "%s", judge->rules.files.items[i]);
        judge->outcome->strings.exhausted |= !ARRAY_APPEND(&judge->outcome->files, file);
    }
    return STATUS_OK;
}

static status check_metric_exists(gate_judgement *judge, const gate_rule *rule,
                                  const rule_limit *limit) {
    bool found = limit->known != NULL;
    const char *near = NULL;
    for (size_t i = 0; !found && i < judge->run->results.count; i++) {
        const run_result *result = &judge->run->results.items[i];
        found = figure_find_metric(result, limit->metric) != NULL;
        for (size_t j = 0; !near && j < result->metrics.count; j++) {
            const char *name = result->metrics.items[j].name;
            near = string_resembles(limit->metric, name) ? name : NULL;
        }
    }
    if (!found && judge->request->store) {
        TRY(store_has_metric(judge->request->store, limit->metric, &found, judge->why));
    }
    if (found) {
        return STATUS_OK;
    }
    for (const metric_info *metric = metric_table; !near && metric->name; metric++) {
        bool resembles = string_resembles(limit->metric, metric->name) ||
                         word_equal(limit->metric, metric->label);
        near = resembles ? metric->name : NULL;
    }
    return FAIL_AT(judge->why, rule->file, limit->line, "unknown metric '%.80s'; %s%s%s",
                   limit->metric,
                   near ? "did you mean " : "kgate show --json lists a run's metrics",
                   near ? near : "", near ? "?" : "");
}

static status check_metrics_exist(gate_judgement *judge) {
    for (size_t i = 0; i < judge->rules.rules.count; i++) {
        const gate_rule *rule = &judge->rules.rules.items[i];
        for (size_t j = 0; j < rule->limits.count; j++) {
            TRY(check_metric_exists(judge, rule, &rule->limits.items[j]));
        }
    }
    return STATUS_OK;
}

static void place_result(gate_judgement *judge, size_t index) {
    const run_record *run = judge->run;
    const run_result *result = &run->results.items[index];
    result_context *context = &judge->contexts[index];
    text title = {0};
    result_append_title(run, result, &title);
    context->title = judge_take_text(judge, &title);
    context->name = judge_format(judge, "%s", result->name);
    const run_result *other = judge->request->against ? judge->pairs.before_of[index] : NULL;
    context->against = other && key_values_equal(&other->params, &result->params) ? other : NULL;
    /* A store may have been edited, so a parent that would close a circle is none. */
    const run_result *parent =
        result->range ? lookup_parent(&judge->view.source.lookup, result) : NULL;
    size_t above = parent ? (size_t)(parent - run->results.items) : NO_RESULT;
    size_t top = above;
    while (top != NO_RESULT && top != index) {
        top = judge->contexts[top].parent;
    }
    if (parent && top == NO_RESULT) {
        context->parent = above;
        context->next_sibling = judge->contexts[above].first_child;
        judge->contexts[above].first_child = index;
    }
}

static status prepare(gate_judgement *judge) {
    const run_record *run = judge->run;
    const run_record *against = judge->request->against;
    pool *memory = &judge->view.memory;
    judge->contexts = pool_alloc(memory, run->results.count + 1, sizeof *judge->contexts);
    judge->subjects = pool_alloc(memory, judge->view.subjects.count + 1, sizeof *judge->subjects);
    if (!judge->contexts || !judge->subjects) {
        return FAIL_MEMORY(judge->why);
    }
    if (against) {
        TRY(run_view_open(against, &judge->against_view, judge->why));
        TRY(results_pair(against, run, memory, &judge->pairs, judge->why));
    }
    for (size_t i = 0; i < run->results.count; i++) {
        judge->contexts[i] = (result_context){
            .parent = NO_RESULT, .first_child = NO_RESULT, .next_sibling = NO_RESULT};
    }
    for (size_t i = run->results.count; i-- > 0;) {
        place_result(judge, i);
    }
    return run_check_steps(run, judge->request->steps, judge->why);
}

/* Whoever names a run expects to be held to it, or to accepted counts in its place. */
static void judge_against(gate_judgement *judge) {
    size_t checks = judge->outcome->checks.count;
    bool compared = false;
    bool accepted = false;
    for (size_t i = 0; i < judge->view.subjects.count; i++) {
        compared |= judge->subjects[i].has_change_rule;
        accepted |= judge->subjects[i].accepted;
    }
    if (!compared || judge->request->rule_files.count == 0) {
        judge_by_reference_run(judge);
    }
    if (compared || judge->outcome->checks.count > checks || judge->request->against_only) {
        return;
    }
    const char *unused = "nothing was judged against the --against run: that takes a rule with "
                         "max_increase or max_decrease";
    if (accepted) {
        judge_add_note(judge, unused);
    } else {
        judge_add_fault(judge, NO_RESULT, unused);
    }
}

/* Warnings that judged no figure, such as that of a young history, make no pass. Nor does one
 * workload's pass speak for another that the default rules know nothing of. */
static void require_judgement(gate_judgement *judge) {
    bool judged = false;
    for (size_t i = 0; i < judge->outcome->checks.count; i++) {
        const gate_check *check = &judge->outcome->checks.items[i];
        if (check->state != CHECK_WARN || check->metric) {
            judged = true;
            if (check->result != NO_RESULT) {
                judge_subject(judge, check->result)->judged = true;
            }
        }
    }
    if (!judged) {
        judge->outcome->nothing_checked =
            judge->run->results.count > 0 && judge->outcome->checks.count == 0;
        judge_add_fault(judge, NO_RESULT,
                        judge->run->results.count == 0 ? "nothing to check: it has no results"
                        : judge->request->against_only
                            ? "nothing to check: the runs have no count in common"
                            : "nothing to check: no rule applies to it");
        return;
    }
    bool several = judge->view.subjects.count > 1 && judge->request->rule_files.count == 0;
    for (size_t i = 0; several && i < judge->view.subjects.count; i++) {
        const view_subject *subject = &judge->view.subjects.items[i];
        if (!subject->suite && subject->ran && !judge->subjects[i].judged &&
            !judge->request->history) {
            judge_add_fault(judge, NO_RESULT,
                            judge_format(judge, "nothing to check in %s: no rule applies to it",
                                         subject->name));
        }
    }
}

static status judge_everything(gate_judgement *judge) {
    const gate_request *request = judge->request;
    TRY(run_view_open(judge->run, &judge->view, judge->why));
    if (!request->against_only) {
        TRY(read_rules(judge));
        TRY(check_metrics_exist(judge));
        TRY(rules_follow_renaming(&judge->rules, &judge->view, judge->why));
    }
    TRY(prepare(judge));
    TRY(judge_soundness(judge));
    TRY(judge_rules(judge));
    if (request->against) {
        judge_against(judge);
    }
    if (request->history) {
        TRY(judge_history(judge));
    }
    require_judgement(judge);
    TRY(judge_conclude(judge));
    TRY(judge_advise(judge));
    return judge->outcome->strings.exhausted || judge->view.memory.exhausted
               ? FAIL_MEMORY(judge->why)
               : STATUS_OK;
}

status gate_judge(const gate_request *request, gate_outcome *outcome, failure *why) {
    *outcome = (gate_outcome){0};
    gate_judgement judge = {
        .request = request, .run = request->run, .outcome = outcome, .why = why};
    status judged = judge_everything(&judge);
    rule_set_free(&judge.rules);
    run_view_free(&judge.view);
    run_view_free(&judge.against_view);
    return judged;
}
