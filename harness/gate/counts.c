#include "gate/counts.h"

#include <inttypes.h>
#include <math.h>

#include "compare/causes.h"
#include "gate/explain.h"
#include "gate/figure.h"
#include "gate/limits.h"
#include "result/spelling.h"

typedef struct {
    gate_judgement *judge;
    size_t result;
    const gate_rule *rule; /* NULL against a run */
    result_digest before, after;
    count_changes changes;
    bool breached;
} counts_trial;

/* "2 more downloads", "1 more device copy", "4 KiB more uploaded". */
static const char *more_of(gate_judgement *judge, const metric_info *metric, double rise) {
    const char *label = metric->label + (string_starts_with(metric->label, "bytes ") ? 6 : 0);
    const char *plural = string_ends_with(label, "s") ? strrchr(label, 's') : strstr(label, "s ");
    short_text amount = metric_format(metric->name, rise);
    if (rise != 1 || !plural || metric->unit != UNIT_COUNT) {
        return judge_format(judge, "%s more %s", amount.string, label);
    }
    bool in_y = plural - label > 2 && string_starts_with(plural - 2, "ies");
    return judge_format(judge, "1 more %.*s%s%s", (int)(plural - label) - 2 * in_y, label,
                        in_y ? "y" : "", plural + 1);
}

static void hold_count(counts_trial *trial, metric_id id, int line) {
    gate_judgement *judge = trial->judge;
    const metric_info *metric = &metric_table[id];
    const run_result *result = &judge->run->results.items[trial->result];
    count_change change = trial->changes.of[id];
    gate_check check = judge_new_check(judge, CHECK_LIMIT, trial->result, trial->rule);
    check.metric = metric->name;
    check.line = line;
    check.basis = change.basis;
    check.value = change.to;
    check.limit = check.bound = change.from;
    short_text from = metric_format(metric->name, change.from);
    short_text to = metric_format(metric->name, change.to);
    const char *basis = figure_basis_phrase(change.basis);
    /* With events lost, an instance may be part of any shape, so only the highest is a bound. */
    bool partial = result_is_partial(judge->run, result);
    if (!result_find_metric(result, metric->name)) {
        check.message = judge_format(judge, "max of %s: it was not measured", metric->name);
    } else if (isnan(change.to) || (partial && !(change.to > digest_highest(&trial->before, id)))) {
        return;
    } else if (change.kind == CHANGE_WORSE && trial->rule && trial->before.between.items &&
               trial->after.shapes.count == 0) {
        check.message = judge_format(judge,
                                     "%s is %s%s, but the run does not say how much of that was "
                                     "queued before its trace began",
                                     metric->name, to.string, basis);
    } else if (change.kind == CHANGE_WORSE) {
        trial->breached = true;
        check.state = CHECK_FAIL;
        check.excess = change.from > 0 ? change.to / change.from - 1 : INFINITY;
        judge_explain_by(judge, trial->rule ? REFERENCE_ACCEPTED : REFERENCE_RUN, &check);
        check.message =
            judge_format(judge, "%s%s%s (%s %s -> %s%s)", partial ? "at least " : "",
                         more_of(judge, metric, change.to - change.from),
                         judge_blame(judge, &check), metric->name, from.string, to.string, basis);
    } else {
        check.state = CHECK_PASS;
        check.message = judge_format(judge, "%s is %s%s, within the maximum of %s", metric->name,
                                     to.string, basis, from.string);
        judge->improved =
            change.kind == CHANGE_BETTER && trial->rule ? trial->rule : judge->improved;
    }
    check.accepted = trial->rule != NULL;
    if (!partial || check.state != CHECK_PASS) {
        judge_add(judge, &check);
    }
}

/* A library may choose another tile, so this is no breach; but so may slow attention take the place
 * of fast, with no count moving. */
static void note_other_kernels(counts_trial *trial) {
    gate_judgement *judge = trial->judge;
    kernel_changes changes = {0};
    judge->outcome->strings.exhausted |=
        !kernels_compare(&trial->before, &trial->after, false, &changes);
    const kernel_change *rose = changes.items;
    const kernel_change *fell = changes.count > 0 ? &changes.items[changes.count - 1] : NULL;
    if (fell && rose->to > rose->from && fell->to < fell->from) {
        gate_check check = judge_new_check(judge, CHECK_KERNELS, trial->result, trial->rule);
        check.state = CHECK_WARN;
        check.reason = NULL;
        check.accepted = trial->rule != NULL;
        check.message =
            judge_format(judge, "no count rose, but %s ran in place of %s", rose->name, fell->name);
        judge_explain_by(judge, trial->rule ? REFERENCE_ACCEPTED : REFERENCE_RUN, &check);
        judge_add(judge, &check);
    }
    ARRAY_FREE(&changes);
}

/* Whether its figures are those of single instances. */
static bool has_instances(const run_result *result, const char *metric) {
    const result_metric *found = result_find_metric(result, metric);
    return !result->range || !found ||
           (result->whole_instances > 0 && (found->per_instance || result->instances == 1));
}

status judge_accepted(gate_judgement *judge, const gate_rule *rule, size_t result) {
    const run_result *now = &judge->run->results.items[result];
    judge->contexts[result].accepted = rule;
    counts_trial trial = {judge, result, rule};
    pool memory = {0};
    judge_digests(judge, result, REFERENCE_ACCEPTED, &memory, &trial.before, &trial.after);
    metric_values maxima = rule_maxima(rule);
    digest_restrict(&trial.after, &maxima);
    digests_compare(&trial.before, &trial.after, &trial.changes);
    bool by_instance = rule->per == PER_UNSAID || rule->per == PER_INSTANCE || trial.before.step;
    if (trial.before.step && !trial.after.step) {
        gate_check check = judge_new_check(judge, CHECK_DATA, result, rule);
        check.accepted = true;
        check.message =
            judge_format(judge, "its counts were accepted around the range %s, which it lacks",
                         trial.before.step);
        judge_add(judge, &check);
    }
    status outcome = STATUS_OK;
    for (size_t i = 0; outcome == STATUS_OK && i < rule->limits.count; i++) {
        const rule_limit *limit = &rule->limits.items[i];
        if (!rule_accepts(rule, limit) || !by_instance || !has_instances(now, limit->metric)) {
            outcome = judge_limit(judge, rule, limit, result);
        } else if (!limit->known->neutral) {
            hold_count(&trial, metric_id_of(limit->known), limit->line);
        }
    }
    if (!trial.breached && by_instance && !result_is_partial(judge->run, now)) {
        note_other_kernels(&trial);
    }
    pool_free(&memory);
    return outcome;
}

static void judge_pair(gate_judgement *judge, size_t result) {
    const run_result *now = &judge->run->results.items[result];
    const run_result *then = judge->contexts[result].against;
    counts_trial trial = {judge, result};
    pool memory = {0};
    judge_digests(judge, result, REFERENCE_RUN, &memory, &trial.before, &trial.after);
    metric_values gated = trial.before.highest;
    for (metric_id m = 0; m < METRIC_COUNT; m++) {
        bool held = digest_gates(&judge->against_view.source, then->subject, m) &&
                    has_instances(then, metric_table[m].name) &&
                    has_instances(now, metric_table[m].name);
        gated.of[m] = held ? gated.of[m] : NAN;
    }
    digest_restrict(&trial.before, &gated);
    digest_restrict(&trial.after, &gated);
    digests_compare(&trial.before, &trial.after, &trial.changes);
    for (metric_id m = 0; m < METRIC_COUNT; m++) {
        if (!isnan(gated.of[m])) {
            hold_count(&trial, m, 0);
        }
    }
    if (!trial.breached && !result_is_partial(judge->run, now)) {
        note_other_kernels(&trial);
    }
    pool_free(&memory);
}

/* Why a result cannot be held against the reference run, or NULL. */
static const char *reference_fault(gate_judgement *judge, size_t result) {
    const run_record *against = judge->request->against;
    const run_result *then = judge->contexts[result].against;
    if (!then) {
        return judge_format(judge, "%s has no such result", judge_against_name(judge));
    }
    if (then->state != RESULT_OK || result_is_partial(against, then)) {
        return judge_format(judge, "in %s, it is %s", judge_against_name(judge),
                            then->state == RESULT_OK ? "incomplete"
                                                     : result_state_name(then->state));
    }
    return judge_against_obstacle(judge, result);
}

static bool needs_reference(const gate_judgement *judge, size_t result) {
    const subject_context *subject = judge_subject(judge, result);
    return !subject->accepted && !subject->has_change_rule;
}

void judge_by_reference_run(gate_judgement *judge) {
    const run_record *run = judge->run;
    const run_record *against = judge->request->against;
    bool any = false;
    for (size_t i = 0; i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        if (!needs_reference(judge, i) ||
            (result->state != RESULT_OK && result->state != RESULT_INCOMPLETE)) {
            continue;
        }
        any = true;
        /* A range may come or go: the whole answers for its work, unless it is a step. */
        bool answered = result->range && !ranges_are_server_steps(
                                             judge_step(judge, i, REFERENCE_RUN), result->range);
        answered |= !judge->contexts[i].against && judge_against_predates_ranks(judge, i);
        const char *fault = reference_fault(judge, i);
        if (!fault) {
            judge_pair(judge, i);
        } else if (!answered && (judge->contexts[i].against || !result->variant ||
                                 judge->request->against_only)) {
            judge_add_fault(judge, i, fault);
        }
    }
    for (size_t i = 0; any && i < against->results.count; i++) {
        const run_result *gone = &against->results.items[i];
        bool expected = judge->request->against_only || !gone->variant;
        if (expected && !gone->range && gone->state == RESULT_OK && !judge->pairs.after_of[i]) {
            judge_add_absent(judge, NULL, gone);
        }
    }
}
