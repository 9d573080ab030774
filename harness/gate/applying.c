#include "gate/stages.h"

#include <math.h>

#include "gate/counts.h"
#include "gate/figure.h"
#include "gate/limits.h"
#include "result/spelling.h"

static void add_mismatch(gate_judgement *judge, const gate_rule *rule, bool accepted,
                         const char *cause) {
    gate_check check = judge_new_check(judge, CHECK_MATCH, NO_RESULT, rule);
    check.message = judge_format(judge, "the rule matches nothing: %s", cause);
    check.accepted = accepted;
    judge_add(judge, &check);
}

/* What other rules' explanations, and the work around the step, depend on. */
static void note_accepted(gate_judgement *judge, const gate_rule *rule,
                          const rule_selection *selection) {
    if (selection->reach == RULE_FOR_OTHER_DEVICE) {
        judge->subjects[selection->subject].elsewhere = rule;
    }
    for (size_t i = 0; i < selection->results.count; i++) {
        subject_context *subject = judge_subject(judge, selection->results.items[i]);
        judge->contexts[selection->results.items[i]].accepted = rule;
        subject->accepted = true;
        subject->ranked |= rule->ranks.count > 0 && rule->ranks.items[0].first != NO_RANK;
        subject->step = rule->counts.step ? rule->counts.step : subject->step;
    }
}

static void report_reach(gate_judgement *judge, const gate_rule *rule,
                         const rule_selection *selection) {
    const char *cause = text_string(&selection->cause);
    bool lost =
        selection->reach == RULE_MATCHES_NOTHING || (selection->reach == RULE_APPLIES && *cause);
    /* Accepted counts show that the suite can run here, and --rules asks for it by name. */
    bool missed = selection->reach == RULE_SKIPPED && (rule->accepted || !rule->by_default);
    if ((lost || missed) && !rule->optional) {
        add_mismatch(judge, rule, rule->accepted && !rule->kernel && !missed, cause);
    } else if (selection->reach != RULE_APPLIES) {
        judge_add_unapplied(judge, rule, rule->match,
                            lost ? "optional, and matches nothing" : cause);
    }
}

/* One check says it for all of a suite's or workload's results. */
static void report_other_counting(gate_judgement *judge, const gate_rule *rule, size_t result) {
    if (judge_subject(judge, result)->counted_otherwise) {
        return;
    }
    judge_subject(judge, result)->counted_otherwise = true;
    gate_check check = judge_new_check(judge, CHECK_DATA, result, rule);
    check.reason = NULL;
    check.excess = INFINITY;
    check.accepted = rule->accepted;
    check.message = judge_format(
        judge, "it was counted with %s, but its limits with %s, so they do not compare",
        counting_shown(run_view_subject(&judge->view, result)->subject.counting),
        counting_shown(rule->counted_with));
    judge_add(judge, &check);
}

/* A mistyped pattern counts 0, which meets any upper limit. Only a maximum of 0 expects that. */
static bool kernel_pattern_is_idle(const gate_judgement *judge, const gate_rule *rule,
                                   const rule_selection *selection) {
    bool idle = false;
    for (size_t i = 0; rule->kernel && i < rule->limits.count; i++) {
        const rule_limit *limit = &rule->limits.items[i];
        if (limit->kind->origin == FROM_ZERO && (limit->value > 0) != limit->kind->upper) {
            return false;
        }
        idle |= limit->kind->upper || limit->kind->origin != FROM_ZERO;
    }
    for (size_t i = 0; idle && i < selection->results.count; i++) {
        const run_result *result = &judge->run->results.items[selection->results.items[i]];
        const run_result *sides[] = {result, judge->contexts[selection->results.items[i]].against,
                                     lookup_baseline(&judge->view.source.lookup, result)};
        bool compares =
            !rule_find_limit(rule, &limit_kinds[LIMIT_MAX], rule->limits.items[0].metric);
        for (size_t side = 0; side < (compares ? COUNT_OF(sides) : 1); side++) {
            idle &= !sides[side] || !result_ran_kernel(sides[side], rule->kernel);
        }
        idle &= result_lists_kernels(result);
    }
    return idle;
}

/* What the rule would have compared in the --against run must still be there. */
static status report_vanished(gate_judgement *judge, const gate_rule *rule) {
    const run_record *against = judge->request->against;
    rule_selection then = {0};
    status outcome = rule_select(rule, &judge->against_view, &then, judge->why);
    for (size_t i = 0; i < then.results.count; i++) {
        const run_result *gone = &against->results.items[then.results.items[i]];
        bool left_out =
            gone->variant && (judge->view.variants || judge->view.has_set || gone->custom_params ||
                              !lookup_subject(&judge->view.source.lookup, gone->subject));
        if (!judge->pairs.after_of[then.results.items[i]] && !left_out) {
            judge_add_absent(judge, rule, gone);
        }
    }
    rule_selection_free(&then);
    return outcome;
}

static status apply_to_result(gate_judgement *judge, const gate_rule *rule, size_t result) {
    for (size_t i = 0; i < rule->limits.count; i++) {
        const rule_limit *limit = &rule->limits.items[i];
        judge_subject(judge, result)->has_change_rule |=
            limit->kind->origin == FROM_OTHER_RUN && !rule->claim;
        if (limit->known && limit->kind == &limit_kinds[LIMIT_MAX] && !rule->kernel) {
            judge->contexts[result].ruled |= METRIC_BIT(metric_id_of(limit->known));
        }
    }
    result_state state = judge->run->results.items[result].state;
    if (state == RESULT_WRONG || state == RESULT_ERROR) {
        return STATUS_OK;
    }
    if (rule_counted_otherwise(rule, &judge->view, result)) {
        report_other_counting(judge, rule, result);
        return STATUS_OK;
    }
    if (rule->accepted && !rule->kernel) {
        return judge_accepted(judge, rule, result);
    }
    const view_subject *subject = run_view_subject(&judge->view, result);
    if (rule->ranks.count > 0 && rule_takes_rank(rule, NO_RANK) && !rule->optional &&
        !subject->suite && subject->ranks > 0 && subject->ranks < subject->job_ranks) {
        gate_check check = judge_new_check(judge, CHECK_DATA, result, rule);
        check.message = judge_format(judge, "the total holds only %zu of the job's %zu ranks",
                                     subject->ranks, subject->job_ranks);
        judge_add(judge, &check);
    }
    for (size_t i = 0; i < rule->limits.count; i++) {
        TRY(judge_limit(judge, rule, &rule->limits.items[i], result));
    }
    return STATUS_OK;
}

static status apply_rule(gate_judgement *judge, const gate_rule *rule,
                         const rule_selection *selection) {
    report_reach(judge, rule, selection);
    if (selection->reach != RULE_APPLIES) {
        return STATUS_OK;
    }
    if (!rule->optional && kernel_pattern_is_idle(judge, rule, selection)) {
        add_mismatch(
            judge, rule, false,
            judge_format(judge,
                         "no kernel fits \"%s\"; if they are really gone, write max: {kernels: 0}",
                         rule->kernel));
        return STATUS_OK;
    }
    bool compares = false;
    for (size_t i = 0; i < rule->limits.count; i++) {
        compares |= rule->limits.items[i].kind->origin == FROM_OTHER_RUN;
    }
    for (size_t i = 0; i < selection->results.count; i++) {
        TRY(apply_to_result(judge, rule, selection->results.items[i]));
    }
    return compares && judge->request->against && !rule->optional ? report_vanished(judge, rule)
                                                                  : STATUS_OK;
}

/* Counts were accepted for a workload, but not for this device, rank or kind of step. No other
 * result answers for that work, as the whole does for a new range. */
static void report_unaccepted(gate_judgement *judge) {
    for (size_t i = 0; i < judge->run->results.count; i++) {
        const run_result *result = &judge->run->results.items[i];
        subject_context *subject = judge_subject(judge, i);
        if (!judge->contexts[i].accepted && ranges_are_server_steps(subject->step, result->range)) {
            judge_add_fault(judge, i,
                            "counts were accepted for other kinds of step, and not for this one");
        }
        if (result->range || run_view_subject(&judge->view, i)->suite ||
            judge->contexts[i].accepted) {
            continue;
        }
        const gate_rule *other = subject->elsewhere;
        if (!subject->accepted && other) {
            judge_add_fault(
                judge, i,
                judge_format(judge, "its counts were accepted for %s%s, and not for this device",
                             string_equal(other->device, "dry") ? "a dry run of " : "",
                             other->device_name ? other->device_name : other->device));
            subject->elsewhere = NULL;
        } else if (subject->ranked && result->rank != NO_RANK) {
            judge_add_fault(judge, i, "counts were accepted for other ranks, and not for this one");
        }
    }
}

status judge_rules(gate_judgement *judge) {
    rule_selection selection = {0};
    status outcome = STATUS_OK;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; outcome == STATUS_OK && i < judge->rules.rules.count; i++) {
            const gate_rule *rule = &judge->rules.rules.items[i];
            if (rule->limits.count == 0 || rule->superseded ||
                (pass == 0 && (!rule->accepted || rule->kernel))) {
                continue;
            }
            outcome = rule_select(rule, &judge->view, &selection, judge->why);
            if (outcome == STATUS_OK && pass == 0) {
                note_accepted(judge, rule, &selection);
            } else if (outcome == STATUS_OK) {
                outcome = apply_rule(judge, rule, &selection);
            }
        }
    }
    report_unaccepted(judge);
    rule_selection_free(&selection);
    return outcome;
}
