/* The run against its earlier nights: history/night.h judges, and this makes checks of that. */
#include "gate/stages.h"

#include <inttypes.h>
#include <math.h>

#include "gate/explain.h"
#include "history/night.h"

static size_t index_of(const gate_judgement *judge, const run_result *result) {
    return result ? (size_t)(result - judge->run->results.items) : NO_RESULT;
}

/* A rule knows better than the past what a count should be: its rise may have been accepted. */
static bool is_ruled(const gate_judgement *judge, const run_result *result, const char *metric) {
    const metric_info *known = metric_find(metric);
    return known && known->exact &&
           judge->contexts[index_of(judge, result)].ruled & METRIC_BIT(metric_id_of(known));
}

static void add_finding(gate_judgement *judge, const night_finding *finding) {
    static const check_state states[] = {
        [NIGHT_USUAL] = CHECK_PASS,         [NIGHT_OTHER_MIX] = CHECK_PASS,
        [NIGHT_CREEPING] = CHECK_WARN,      [NIGHT_SUSPECT] = CHECK_WARN,
        [NIGHT_NOT_CONFIRMED] = CHECK_WARN, [NIGHT_UNCONFIRMABLE] = CHECK_UNKNOWN,
        [NIGHT_WORSE] = CHECK_FAIL,
    };
    const nightly_limit *limit = &finding->limit;
    gate_check check =
        judge_new_check(judge, CHECK_HISTORY, index_of(judge, finding->result), NULL);
    check.state = states[finding->state];
    check.ambiguous = finding->state == NIGHT_SUSPECT;
    judge->outcome->suspect |= check.ambiguous;
    check.metric = judge_format(judge, "%s", finding->metric);
    check.basis = finding->basis;
    check.value = finding->value;
    check.limit = check.bound = night_bound(finding);
    check.floor = limit->higher_is_better;
    text message = {0};
    night_append_finding(finding, &message);
    check.message = judge_take_text(judge, &message);
    if (check.state != CHECK_PASS && nightly_is_beyond(limit, check.value, check.limit)) {
        check.excess = check.limit == 0 ? INFINITY : fabs(check.value / check.limit - 1);
        judge_explain(judge, &check);
    }
    judge_add(judge, &check);
}

static void add_findings(gate_judgement *judge, const night_verdict *verdict) {
    size_t followed = 0;
    size_t young = 0;
    size_t most_nights = 0;
    size_t screened = 0;
    for (size_t i = 0; i < verdict->findings.count; i++) {
        const night_finding *finding = &verdict->findings.items[i];
        if (is_ruled(judge, finding->result, finding->metric)) {
            continue;
        }
        followed++;
        screened += night_wants_pairs(finding);
        if (finding->state == NIGHT_TOO_YOUNG) {
            young++;
            most_nights = finding->limit.nights > most_nights ? finding->limit.nights : most_nights;
        } else {
            add_finding(judge, finding);
        }
    }
    if (followed == 0) {
        judge_add_note(
            judge, "--history judged nothing: the run has no times, and no counts without a rule");
    }
    if (screened > 0 && !judge->request->confirm) {
        judge_add_note(
            judge,
            judge_format(
                judge,
                "%zu time%s high enough to check with kgate ab: see kgate history --suspects",
                screened, screened == 1 ? " is" : "s are"));
    }
    if (young > 0) {
        const char *branch = judge->request->branch;
        gate_check check = judge_new_check(judge, CHECK_HISTORY, NO_RESULT, NULL);
        check.state = CHECK_WARN;
        check.message = judge_format(
            judge,
            "too few nights%s%s to judge %zu of %zu series: %d are needed, and there are %s%zu",
            branch ? " on branch " : "", branch ? branch : "", young, followed, NIGHTLY_FEWEST,
            young > 1 && most_nights > 0 ? "at most " : "", most_nights);
        judge_add(judge, &check);
    }
}

/* Where counts were accepted, their rules say which results there should be. */
static bool has_accepted_counts(const gate_judgement *judge, const char *subject) {
    name_id id = names_find(&judge->view.subject_names, subject, strlen(subject));
    return id != NO_NAME && judge->subjects[id - 1].accepted;
}

static void add_absence(gate_judgement *judge, const absence *absent) {
    if (absent->result ? is_ruled(judge, absent->result, absent->metric)
                       : has_accepted_counts(judge, absent->subject)) {
        return;
    }
    gate_check check = judge_new_check(judge, CHECK_HISTORY, index_of(judge, absent->result), NULL);
    if (absent->result) {
        check.metric = judge_format(judge, "%s", absent->metric);
    } else {
        check.name = judge_format(judge, "%s", absent->name);
        check.title = judge_format(judge, "%s", absent->title);
    }
    check.message = judge_format(judge, "%s was measured on earlier nights, but not in this run",
                                 absent->result ? absent->metric : "it");
    judge_add(judge, &check);
}

/* The same run, with the steps that were accepted. The caller frees only its `subjects`. */
static run_record with_accepted_steps(gate_judgement *judge, const run_record *run) {
    run_record view = *run;
    memset(&view.subjects, 0, sizeof view.subjects);
    for (size_t i = 0; i < run->subjects.count; i++) {
        run_subject subject = run->subjects.items[i];
        const run_result *whole =
            lookup_result(&judge->view.source.lookup, subject.name, &(key_values){0}, NO_RANK);
        const char *step =
            whole ? judge_step(judge, index_of(judge, whole), REFERENCE_ACCEPTED) : NULL;
        subject.step = step ? step : subject.step;
        judge->outcome->strings.exhausted |= !ARRAY_APPEND(&view.subjects, subject);
    }
    return view;
}

status judge_history(gate_judgement *judge) {
    const gate_request *request = judge->request;
    const run_record *second = request->confirm;
    run_record tonight = with_accepted_steps(judge, judge->run);
    run_record again = second ? with_accepted_steps(judge, second) : (run_record){0};
    night_verdict verdict = {0};
    status outcome =
        judge->outcome->strings.exhausted
            ? FAIL_MEMORY(judge->why)
            : night_judge(request->store,
                          &(night_request){&tonight, request->branch, second ? &again : NULL},
                          &verdict, judge->why);
    if (second && !commits_agree(second->commit, judge->run->commit)) {
        judge_add_note(judge,
                       judge_format(judge, "the --confirm run, %" PRId64 ", is of another commit",
                                    second->id));
    }
    for (size_t i = 0; outcome == STATUS_OK && i < verdict.absences.count; i++) {
        add_absence(judge, &verdict.absences.items[i]);
    }
    if (outcome == STATUS_OK) {
        add_findings(judge, &verdict);
    }
    night_verdict_free(&verdict);
    ARRAY_FREE(&tonight.subjects);
    ARRAY_FREE(&again.subjects);
    return outcome;
}
