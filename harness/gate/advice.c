#include "gate/stages.h"

#include <inttypes.h>

#include "gate/defaults.h"
#include "store/listing.h"

typedef struct {
    gate_judgement *judge;
    const char *run;            /* as a RUN operand, with the store */
    const char *options;        /* what `accept` needs in order not to refuse */
    const char *file, *command; /* the last that was asked for */
} accept_advice;

/* A label or a group that is spelled as the run's number makes that number mean two things. */
static status is_ambiguous(run_store *store, const char *number, bool *ambiguous, failure *why) {
    run_list list = {0};
    status outcome = store ? store_list_runs(store, NULL, &list, why) : STATUS_OK;
    for (size_t i = 0; i < list.runs.count; i++) {
        *ambiguous |= string_equal(list.runs.items[i].label, number) ||
                      string_equal(list.runs.items[i].group, number);
    }
    run_list_free(&list);
    return outcome;
}

static status name_run(accept_advice *advice) {
    gate_judgement *judge = advice->judge;
    const gate_request *request = judge->request;
    const char *number = judge_format(judge, "%" PRId64, judge->run->id);
    const char *typed = request->reference ? request->reference : "";
    bool alone = string_equal(typed, number) || string_starts_with(typed, "id:") ||
                 string_starts_with(typed, "uuid:");
    bool ambiguous = false;
    TRY(is_ambiguous(request->store, number, &ambiguous, judge->why));
    text words = {0};
    text_append_shell_word(&words,
                           gate_judges_group(judge->run) && !alone
                               ? judge_format(judge, "group:%s", judge->run->group)
                               : judge_format(judge, "%s%s", ambiguous ? "id:" : "", number));
    if (request->store_path) {
        text_append(&words, " --db ");
        text_append_shell_word(&words, request->store_path);
    }
    advice->run = judge_take_text(judge, &words);
    return STATUS_OK;
}

/* `file` is optional. */
static const char *command_for(accept_advice *advice, const char *file) {
    gate_judgement *judge = advice->judge;
    if (advice->command && string_equal(file, advice->file)) {
        return advice->command;
    }
    bool usual = !file;
    for (size_t i = 0; !usual && i < judge->view.subjects.count; i++) {
        usual =
            string_equal(file, accepted_file_of(judge->run, &judge->view.subjects.items[i]).string);
    }
    text command = {0};
    text_format(&command, "kgate accept %s", advice->run);
    if (!usual) {
        text_append(&command, " --out ");
        text_append_shell_word(&command, file);
    }
    text_append(&command, advice->options);
    advice->file = file;
    return advice->command = judge_take_text(judge, &command);
}

static bool has_counts(const gate_judgement *judge, size_t index) {
    const run_result *result = &judge->run->results.items[index];
    bool found = false;
    for (metric_id m = 0; !found && m < METRIC_COUNT; m++) {
        const result_metric *metric = result_find_metric(result, metric_table[m].name);
        found = metric && metric_as_count(metric) &&
                digest_gates(&judge->view.source, result->subject, m);
    }
    return found && result->state == RESULT_OK &&
           run_view_needs_rule(&judge->view, index, judge_step(judge, index, REFERENCE_ACCEPTED));
}

static void advise_on_uncovered(accept_advice *advice) {
    gate_judgement *judge = advice->judge;
    size_t uncovered = 0;
    size_t first = 0;
    bool covered = false;
    for (size_t i = 0; i < judge->run->results.count; i++) {
        covered |= judge->contexts[i].accepted != NULL;
        if (!judge->contexts[i].accepted && has_counts(judge, i) && uncovered++ == 0) {
            first = i;
        }
    }
    if (uncovered == 0) {
        return;
    }
    const view_subject *subject = run_view_subject(&judge->view, first);
    if (!covered && !subject->suite && judge->outcome->files.count == 0) {
        judge_add_note(
            judge,
            judge_format(judge,
                         "if %s is a new trace of a workload that you accepted, give it that "
                         "workload's --name; baselines/ is looked for in the current folder",
                         subject->name));
    }
    judge_add_note(
        judge,
        judge_format(judge, "no accepted counts for %s%s in %s; to write them: %s",
                     covered ? judge->contexts[first].title : "this run",
                     covered && uncovered > 1 ? judge_format(judge, " and %zu more", uncovered - 1)
                                              : "",
                     accepted_file_of(judge->run, subject).string, command_for(advice, NULL)));
}

/* A whole that grew while none of its ranges did may only have run for longer. */
static void advise_on_steps(gate_judgement *judge, const gate_check *check) {
    const run_result *whole = &judge->run->results.items[check->result];
    const run_result *repeated = NULL;
    for (size_t i = judge->contexts[check->result].first_child; i != NO_RESULT;
         i = judge->contexts[i].next_sibling) {
        const run_result *range = &judge->run->results.items[i];
        repeated = range->instances > (repeated ? repeated->instances : 1) ? range : repeated;
    }
    if (repeated && !whole->range && !whole->variant && !check->innermost &&
        check->basis == BASIS_ONLY &&
        !judge_step(judge, check->result, check->file ? REFERENCE_ACCEPTED : REFERENCE_RUN)) {
        text range = {0};
        text_append_shell_word(&range, repeated->range);
        judge_add_note(judge,
                       judge_format(judge, "if %s may come any number of times, add --steps %s",
                                    repeated->range, judge_take_text(judge, &range)));
    }
}

status judge_advise(gate_judgement *judge) {
    gate_outcome *outcome = judge->outcome;
    const gate_request *request = judge->request;
    size_t count = outcome->checks.count - outcome->counts[CHECK_PASS];
    if (count > 0 && outcome->verdict == GATE_FAIL &&
        outcome->checks.items[0].kind == CHECK_LIMIT &&
        (outcome->checks.items[0].accepted || !outcome->checks.items[0].file)) {
        advise_on_steps(judge, &outcome->checks.items[0]);
    }
    failure refusal;
    if (request->against_only || run_check_acceptable(judge->run, &refusal) != STATUS_OK) {
        return STATUS_OK;
    }
    bool loosens = false;
    for (size_t i = 0; i < count; i++) {
        loosens |=
            outcome->checks.items[i].accepted && outcome->checks.items[i].kind != CHECK_KERNELS;
    }
    accept_advice advice = {judge};
    advice.options = judge_format(judge, "%s%s", judge->harmless ? judge->harmless : "",
                                  loosens ? " --loosen --reason 'WHY'" : "");
    TRY(name_run(&advice));
    for (size_t i = 0; i < count; i++) {
        gate_check *check = &outcome->checks.items[i];
        if (check->accepted || check->kind == CHECK_GUESS) {
            check->accept = command_for(&advice, check->accepted ? check->file : advice.file);
        }
    }
    if (judge->improved && outcome->verdict == GATE_PASS && !loosens) {
        judge_add_note(judge, judge_format(judge, "some counts fell; to hold them there: %s",
                                           command_for(&advice, judge->improved->file)));
    }
    if (outcome->verdict != GATE_FAIL && request->rule_files.count == 0) {
        advise_on_uncovered(&advice);
    }
    return STATUS_OK;
}
