#include "gate/stages.h"

#include <math.h>

#include "compare/causes.h"
#include "gate/defaults.h"
#include "store/freshness.h"

/* A range shares its fault with its whole, which is reported once. */
static void judge_states(gate_judgement *judge) {
    static const char *const faults[] = {
        [RESULT_WRONG] = "its output is wrong",
        [RESULT_ERROR] = "it did not run to its end",
        [RESULT_INCOMPLETE] = "it is incomplete",
        [RESULT_SKIPPED] = "it was skipped",
    };
    for (size_t i = 0; i < judge->run->results.count; i++) {
        const run_result *result = &judge->run->results.items[i];
        const run_result *whole = result->range && result->state != RESULT_OK
                                      ? lookup_range(&judge->view.source.lookup, result, NULL)
                                      : NULL;
        if (result->state == RESULT_OK || (whole && whole->state == result->state)) {
            continue;
        }
        gate_check check = judge_new_check(
            judge, result->state == RESULT_WRONG ? CHECK_OUTPUT : CHECK_DATA, i, NULL);
        check.state = result->state == RESULT_WRONG ? CHECK_FAIL : CHECK_UNKNOWN;
        check.excess = INFINITY;
        check.message =
            judge_format(judge, "%s%s%s", faults[result->state], result->message ? ": " : "",
                         result->message ? result->message : "");
        if (result->state == RESULT_SKIPPED) {
            judge_add_unapplied(judge, NULL, check.title,
                                judge_format(judge, "%s%s", check.title, check.message + 2));
        } else {
            judge_add(judge, &check);
        }
    }
}

static void judge_coverage(gate_judgement *judge) {
    const run_record *run = judge->run;
    if (!run->complete &&
        (judge->outcome->checks.count == 0 || run->group || run->shard_count > 1)) {
        text message = {0};
        text_append(&message, "it is incomplete");
        for (size_t i = 0; i < run->warnings.count && i < 3; i++) {
            text_format(&message, "%s%s", i == 0 ? ": " : "; ", run->warnings.items[i]);
        }
        judge_add_fault(judge, NO_RESULT, judge_take_text(judge, &message));
    }
    for (size_t i = 0; i < judge->view.subjects.count; i++) {
        const view_subject *subject = &judge->view.subjects.items[i];
        if (!subject->ran && !subject->skipped) {
            judge_add_fault(
                judge, NO_RESULT,
                judge_format(judge, "it was asked for %s, which gave no results", subject->name));
        }
    }
    const char *stale = string_equal(judge->request->reference, "latest")
                            ? run_staleness(run, &judge->outcome->strings)
                            : NULL;
    if (stale) {
        judge_add_fault(judge, NO_RESULT, stale);
    }
}

static bool is_excused(const rule_set *set, const run_guess *guess) {
    bool excused = false;
    for (size_t i = 0; !excused && i < set->rules.count; i++) {
        excused = rule_excuses(&set->rules.items[i], guess);
    }
    return excused;
}

/* A change moves lines, so the other run's guess is known by its file and its code. */
static bool is_same_line(const run_guess *a, const run_guess *b) {
    int line = 0;
    size_t length = source_split(a->source, &line);
    return *a->code && string_equal(a->code, b->code) && length == source_split(b->source, &line) &&
           strncmp(a->source, b->source, length) == 0;
}

static bool is_called_harmless(const gate_request *request, const run_guess *guess) {
    bool called = false;
    for (size_t i = 0; i < request->harmless.count; i++) {
        called |= names_guess(request->harmless.items[i], guess);
        for (size_t j = 0; j < request->run->guesses.count; j++) {
            const run_guess *named = &request->run->guesses.items[j];
            called |= names_guess(request->harmless.items[i], named) && is_same_line(named, guess);
        }
    }
    return called;
}

/* `run` is the judged one, or its only reference. */
static void judge_guesses(gate_judgement *judge, const run_record *run, const rule_set *usual) {
    for (size_t i = 0; i < run->guesses.count; i++) {
        const run_guess *guess = &run->guesses.items[i];
        if (is_excused(&judge->rules, guess) || is_excused(usual, guess) ||
            is_called_harmless(judge->request, guess)) {
            continue;
        }
        gate_check check = judge_new_check(judge, CHECK_GUESS, NO_RESULT, NULL);
        check.name = check.title = judge_format(judge, "%s", guess->subject);
        check.excess = INFINITY;
        size_t length = source_split(guess->source, &check.source_line);
        check.source_file =
            check.source_line > 0 ? judge_format(judge, "%.*s", (int)length, guess->source) : NULL;
        text word = {0};
        text_append_shell_word(&word, guess->source);
        const char *place = judge_take_text(judge, &word);
        check.message = judge_format(
            judge,
            "%s%s%s%s%s uses a value that the dry run never computed, so a GPU may go another way; "
            "record with --values all, or if the work is the same either way, accept with "
            "--harmless %s",
            run == judge->run ? "" : "in the reference run, ", guess->source,
            *guess->code ? " (" : "", guess->code, *guess->code ? ")" : "", place);
        if (run == judge->run) {
            judge->harmless = judge_format(judge, "%s --harmless %s",
                                           judge->harmless ? judge->harmless : "", place);
        }
        judge_add(judge, &check);
    }
}

status judge_soundness(gate_judgement *judge) {
    judge_states(judge);
    judge_coverage(judge);
    const gate_request *request = judge->request;
    const run_record *reference = request->against_only ? request->against : NULL;
    /* A line that was accepted as harmless is so under any rules. */
    rule_set usual = {0};
    bool guessed = judge->run->guesses.count > 0 || (reference && reference->guesses.count > 0);
    status outcome = guessed && (reference || request->rule_files.count > 0)
                         ? default_rules_read(&judge->view, &usual, judge->why)
                         : STATUS_OK;
    judge_guesses(judge, judge->run, &usual);
    if (reference && !judge->harmless) {
        judge_guesses(judge, reference, &usual);
    }
    rule_set_free(&usual);
    return outcome;
}
