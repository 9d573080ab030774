/* A judgement from start to end: the rules, the run's own faults, each limit, and advice. */
#include <inttypes.h>
#include <math.h>

#include "gate/defaults.h"
#include "gate/judge.h"
#include "gate/rules/fields.h"
#include "result/counting.h"
#include "result/metric.h"

static status read_rules(gate_judgement *judge) {
    const string_array *given = &judge->request->rule_files;
    string_array defaults = {0};
    status outcome = given->count > 0
                         ? STATUS_OK
                         : default_rules_read(&judge->view, &judge->rules, &defaults, judge->why);
    for (size_t i = 0; outcome == STATUS_OK && i < given->count; i++) {
        outcome = rules_read(given->items[i], &judge->rules, judge->why);
    }
    const string_array *files = given->count > 0 ? given : &defaults;
    for (size_t i = 0; outcome == STATUS_OK && i < files->count; i++) {
        if (!ARRAY_APPEND(&judge->outcome->files, judge_format(judge, "%s", files->items[i]))) {
            outcome = FAIL_MEMORY(judge->why);
        }
    }
    ARRAY_FREE(&defaults);
    return outcome;
}

static status check_metric_exists(gate_judgement *judge, const gate_rule *rule,
                                  const rule_limit *limit) {
    bool found = metric_find(limit->metric) != NULL;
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

static status prepare(gate_judgement *judge) {
    const run_record *run = judge->run;
    pool *memory = &judge->view.memory;
    judge->contexts = pool_alloc(memory, run->results.count + 1, sizeof *judge->contexts);
    judge->reach = pool_alloc(memory, judge->rules.rules.count + 1, sizeof *judge->reach);
    if (!judge->contexts || !judge->reach) {
        return FAIL_MEMORY(judge->why);
    }
    for (size_t i = 0; i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        text title = {0};
        result_append_title(run, result, &title);
        judge->contexts[i].title = judge_take_text(judge, &title);
        judge->contexts[i].name = judge_format(judge, "%s", result->name);
        if (judge->request->against) {
            judge->contexts[i].against = run_find_counterpart(judge->request->against, result);
        }
    }
    return STATUS_OK;
}

static void add_fault(gate_judgement *judge, size_t result, const char *message) {
    gate_check check = judge_new_check(judge, "data", result, NULL);
    check.message = message;
    check.excess = INFINITY;
    if (result != NO_RESULT && judge->run->results.items[result].state == RESULT_WRONG) {
        check.kind = "output";
        check.state = CHECK_FAIL;
    }
    judge_add(judge, &check);
}

/* A range shares its fault with its whole, which is reported once. */
static bool repeats_fault(const run_record *run, size_t index) {
    const run_result *result = &run->results.items[index];
    for (size_t i = index; result->range && i-- > 0;) {
        const run_result *earlier = &run->results.items[i];
        if (earlier->state == result->state && earlier->rank == result->rank &&
            string_equal(earlier->variant, result->variant) &&
            string_equal(earlier->subject, result->subject)) {
            return true;
        }
    }
    return false;
}

static void judge_states(gate_judgement *judge) {
    static const char *const faults[] = {
        [RESULT_WRONG] = "its output is wrong",
        [RESULT_ERROR] = "it did not run to its end",
        [RESULT_INCOMPLETE] = "it is incomplete",
        [RESULT_SKIPPED] = "it was skipped",
    };
    for (size_t i = 0; i < judge->run->results.count; i++) {
        const run_result *result = &judge->run->results.items[i];
        if (result->state == RESULT_OK || repeats_fault(judge->run, i)) {
            continue;
        }
        const char *message =
            judge_format(judge, "%s%s%s", faults[result->state], result->message ? ": " : "",
                         result->message ? result->message : "");
        if (result->state == RESULT_SKIPPED) {
            judge_add_unapplied(judge, NULL, judge->contexts[i].title,
                                judge_format(judge, "%s%s", judge->contexts[i].title, message + 2));
        } else {
            add_fault(judge, i, message);
        }
    }
}

static void judge_run_itself(gate_judgement *judge) {
    const run_record *run = judge->run;
    judge_states(judge);
    if (!run->complete &&
        (judge->outcome->checks.count == 0 || run->group || run->shard_count > 1)) {
        text message = {0};
        text_append(&message, "it is incomplete");
        for (size_t i = 0; i < run->warnings.count && i < 3; i++) {
            text_format(&message, "%s%s", i == 0 ? ": " : "; ", run->warnings.items[i]);
        }
        add_fault(judge, NO_RESULT, judge_take_text(judge, &message));
    }
    if (run_mixes_gpus(run) && judge->request->rule_files.count == 0) {
        add_fault(judge, NO_RESULT,
                  "its runs were on different GPUs, so no accepted counts apply; give each kind "
                  "its own group");
    }
    for (size_t subject = 0; subject < judge->view.subjects.count; subject++) {
        bool present = false;
        for (size_t i = 0; !present && i < run->results.count; i++) {
            present = judge->view.subject_of[i] == subject;
        }
        if (!present) {
            add_fault(judge, NO_RESULT,
                      judge_format(judge, "it was asked for %s, which gave no results",
                                   judge->view.subjects.items[subject].name));
        }
    }
}

static void find_reach(gate_judgement *judge, size_t index) {
    const gate_rule *rule = &judge->rules.rules.items[index];
    text cause = {0};
    rule_reach reach = judge->reach[index] = rule_reach_in(rule, &judge->view, &cause);
    /* Accepted counts show that the suite can run here, and --rules asks for it by name. */
    bool missed = reach == RULE_SKIPPED && (rule->accepted || !rule->by_default);
    if ((reach == RULE_MATCHES_NOTHING || missed) && !rule->optional) {
        gate_check check = judge_new_check(judge, "match", NO_RESULT, rule);
        check.message = judge_format(judge, "the rule matches nothing: %s", text_string(&cause));
        if (rule->accepted && judge->run->complete && !missed) {
            check.accept = judge_accept_command(judge, rule->file, true);
        }
        judge_add(judge, &check);
    } else if (reach != RULE_APPLIES) {
        judge_add_unapplied(judge, rule, rule->match,
                            reach == RULE_MATCHES_NOTHING ? "optional, and matches nothing"
                                                          : text_string(&cause));
    }
    text_free(&cause);
    for (size_t i = 0; reach == RULE_APPLIES && rule->accepted && i < judge->run->results.count;
         i++) {
        if (!judge->contexts[i].accepted && !rule->kernel && rule_selects(rule, &judge->view, i)) {
            judge->contexts[i].accepted = rule;
        }
    }
}

/* One check says it for all of a suite's or workload's results. */
static void report_other_counting(gate_judgement *judge, const gate_rule *rule, size_t result) {
    size_t subject = judge->view.subject_of[result];
    size_t first = 0;
    while (judge->view.subject_of[first] != subject) {
        first++;
    }
    if (judge->contexts[first].counted_otherwise) {
        return;
    }
    judge->contexts[first].counted_otherwise = true;
    gate_check check = judge_new_check(judge, "data", result, rule);
    check.reason = NULL;
    check.excess = INFINITY;
    check.message = judge_format(
        judge, "it was counted with %s, but its limits with %s, so they do not compare",
        counting_options_shown(judge->view.subjects.items[subject].options),
        counting_options_shown(rule->counted_with));
    check.accept = rule->accepted ? judge_accept_command(judge, rule->file, true) : NULL;
    judge_add(judge, &check);
}

static status apply_rule(gate_judgement *judge, const gate_rule *rule) {
    for (size_t i = 0; i < judge->run->results.count; i++) {
        result_state state = judge->run->results.items[i].state;
        /* A wrong or failed result has its check already. */
        if (state == RESULT_WRONG || state == RESULT_ERROR ||
            !rule_selects(rule, &judge->view, i)) {
            continue;
        }
        if (rule_counted_otherwise(rule, &judge->view, i)) {
            report_other_counting(judge, rule, i);
            continue;
        }
        for (size_t j = 0; j < rule->limits.count; j++) {
            TRY(judge_limit(judge, rule, &rule->limits.items[j], i));
        }
    }
    return STATUS_OK;
}

static bool has_counts(const run_result *result) {
    bool found = false;
    for (const metric_info *metric = metric_table; !found && metric->name; metric++) {
        found = metric->exact && result_find_metric(result, metric->name);
    }
    return found && result->state == RESULT_OK;
}

static void advise_accepting(gate_judgement *judge) {
    size_t uncovered = 0;
    size_t first = 0;
    bool covered = false;
    for (size_t i = 0; i < judge->run->results.count; i++) {
        const result_context *context = &judge->contexts[i];
        if (context->improved && context->accepted) {
            judge_add_note(
                judge, judge_format(judge, "some counts fell; to hold them there: %s",
                                    judge_accept_command(judge, context->accepted->file, false)));
        }
        covered |= context->accepted != NULL;
        if (!context->accepted && has_counts(&judge->run->results.items[i]) && uncovered++ == 0) {
            first = i;
        }
    }
    if (uncovered == 0 || judge->request->rule_files.count > 0) {
        return;
    }
    const view_subject *subject = &judge->view.subjects.items[judge->view.subject_of[first]];
    if (!covered && !subject->suite && judge->outcome->files.count == 0) {
        judge_add_note(
            judge,
            judge_format(judge,
                         "if %s is a new trace of a workload that you accepted, give it that "
                         "workload's --name; baselines/ is looked for in the current folder",
                         subject->name));
    }
    const char *which = !covered ? "this run" : judge->contexts[first].title;
    judge_add_note(
        judge,
        judge_format(judge, "no accepted counts for %s%s in %s; to write them: %s", which,
                     covered && uncovered > 1 ? judge_format(judge, " and %zu more", uncovered - 1)
                                              : "",
                     accepted_file_of(judge->run, subject).string,
                     judge_accept_command(judge, NULL, false)));
}

static bool uses_against(const gate_judgement *judge) {
    for (size_t i = 0; i < judge->rules.rules.count; i++) {
        const gate_rule *rule = &judge->rules.rules.items[i];
        for (size_t j = 0; judge->reach[i] == RULE_APPLIES && j < rule->limits.count; j++) {
            if (rule->limits.items[j].kind->origin == FROM_OTHER_RUN) {
                return true;
            }
        }
    }
    return false;
}

static void advise_on_against(gate_judgement *judge) {
    if (!uses_against(judge)) {
        judge_add_note(judge, "nothing was judged against the --against run: that takes a rule "
                              "with max_increase or max_decrease");
    }
    const run_record *run = judge->run;
    const run_record *against = judge->request->against;
    const char *caveat = judge_against_caveat(judge);
    if (!caveat && !string_equal(against->device_name, run->device_name)) {
        caveat = "ran on another device";
    } else if (!caveat && !key_values_equal(&against->settings, &run->settings)) {
        caveat = "was made with other options";
    }
    if (caveat) {
        judge_add_note(
            judge, judge_format(judge, "the --against run, %" PRId64 ", %s", against->id, caveat));
    }
}

static status judge_everything(gate_judgement *judge) {
    TRY(run_view_open(judge->run, &judge->view, judge->why));
    TRY(read_rules(judge));
    TRY(check_metrics_exist(judge));
    TRY(prepare(judge));
    judge_run_itself(judge);
    bool sound = judge->outcome->checks.count == 0;
    for (size_t i = 0; i < judge->rules.rules.count; i++) {
        find_reach(judge, i);
    }
    for (size_t i = 0; i < judge->rules.rules.count; i++) {
        if (judge->reach[i] == RULE_APPLIES) {
            TRY(apply_rule(judge, &judge->rules.rules.items[i]));
        }
    }
    if (judge->request->history) {
        TRY(judge_history(judge));
    }
    if (judge->outcome->checks.count == 0) {
        add_fault(judge, NO_RESULT,
                  judge->run->results.count > 0 ? "nothing to check: no rule applies to it"
                                                : "nothing to check: it has no results");
    }
    if (judge->request->against) {
        advise_on_against(judge);
    }
    judge_find_innermost(judge);
    TRY(judge_conclude(judge));
    /* Accepting is refused for a run that is not sound, and for one that breaches. */
    if (sound && judge->outcome->verdict != GATE_FAIL) {
        advise_accepting(judge);
    }
    return judge->outcome->strings.exhausted ? FAIL_MEMORY(judge->why) : STATUS_OK;
}

status gate_judge(const gate_request *request, gate_outcome *outcome, failure *why) {
    *outcome = (gate_outcome){0};
    gate_judgement judge = {
        .request = request, .run = request->run, .outcome = outcome, .why = why};
    status judged = judge_everything(&judge);
    rule_set_free(&judge.rules);
    run_view_free(&judge.view);
    return judged;
}
