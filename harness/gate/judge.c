#include "gate/judge.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

const char *judge_take_text(gate_judgement *judge, text *from) {
    const char *copy = pool_copy(&judge->outcome->strings, text_string(from));
    judge->outcome->strings.exhausted |= from->exhausted;
    text_free(from);
    return copy ? copy : "";
}

const char *judge_format(gate_judgement *judge, const char *format, ...) {
    char *formatted = NULL;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&formatted, format, values);
    va_end(values);
    text line = {.exhausted = length < 0};
    if (length >= 0) {
        text_append(&line, formatted);
        free(formatted);
    }
    return judge_take_text(judge, &line);
}

gate_check judge_new_check(gate_judgement *judge, check_kind kind, size_t result,
                           const gate_rule *rule) {
    pool *strings = &judge->outcome->strings;
    gate_check check = {.kind = kind,
                        .result = result,
                        .state = CHECK_UNKNOWN,
                        .value = NAN,
                        .limit = NAN,
                        .bound = NAN,
                        .message = ""};
    if (result != NO_RESULT) {
        check.name = judge->contexts[result].name;
        check.title = judge->contexts[result].title;
    } else {
        check.name = check.title = rule ? judge_format(judge, "%s", rule->match) : "run";
    }
    if (rule) {
        check.level = rule->only_warns ? LEVEL_WARN : LEVEL_FAIL;
        check.kernel = pool_copy(strings, rule->kernel);
        check.reason = pool_copy(strings, rule->reason);
        check.file = pool_copy(strings, rule->file);
        check.line = rule->line;
    }
    return check;
}

void judge_add(gate_judgement *judge, const gate_check *check) {
    gate_check added = *check;
    if (added.level == LEVEL_WARN) {
        added.state = added.state == CHECK_FAIL ? CHECK_WARN : added.state;
        added.ambiguous = false;
    }
    judge->outcome->strings.exhausted |= !ARRAY_APPEND(&judge->outcome->checks, added);
}

void judge_add_fault(gate_judgement *judge, size_t result, const char *message) {
    gate_check check = judge_new_check(judge, CHECK_DATA, result, NULL);
    check.message = message;
    check.excess = INFINITY;
    judge_add(judge, &check);
}

void judge_add_unapplied(gate_judgement *judge, const gate_rule *rule, const char *match,
                         const char *cause) {
    pool *strings = &judge->outcome->strings;
    gate_unapplied entry = {pool_copy(strings, match), pool_copy(strings, cause),
                            rule ? pool_copy(strings, rule->file) : NULL, rule ? rule->line : 0};
    strings->exhausted |= !ARRAY_APPEND(&judge->outcome->unapplied, entry);
}

void judge_add_note(gate_judgement *judge, const char *note) {
    string_array *notes = &judge->outcome->notes;
    for (size_t i = 0; i < notes->count; i++) {
        if (string_equal(notes->items[i], note)) {
            return;
        }
    }
    judge->outcome->strings.exhausted |= !ARRAY_APPEND(notes, note);
}

bool judge_against_predates_ranks(const gate_judgement *judge, size_t result) {
    const run_result *now = &judge->run->results.items[result];
    const run_view *then = &judge->against_view;
    const run_result *total = lookup_result(&then->source.lookup, now->name, &now->params, NO_RANK);
    return total && total->shapes.count == 0 && now->shapes.count > 0 &&
           run_view_subject(then, (size_t)(total - then->run->results.items))->ranks == 0;
}

const char *judge_against_obstacle(gate_judgement *judge, size_t result) {
    const run_record *against = judge->request->against;
    const run_result *other = judge->contexts[result].against;
    const view_subject *now = run_view_subject(&judge->view, result);
    const view_subject *then =
        run_view_subject(&judge->against_view, (size_t)(other - against->results.items));
    const char *obstacle = subjects_unlike(against, &then->subject, judge->run, &now->subject);
    if (against->uuid && string_equal(against->uuid, judge->run->uuid)) {
        obstacle = "is the run that is being judged";
    } else if (!obstacle && other->rank == NO_RANK && then->ranks != now->ranks &&
               !judge_against_predates_ranks(judge, result)) {
        obstacle =
            judge_format(judge, "holds %zu ranks, and this one %zu", then->ranks, now->ranks);
    }
    return obstacle ? judge_format(judge, "%s %s", judge_against_name(judge), obstacle) : NULL;
}

const char *judge_against_name(gate_judgement *judge) {
    int64_t id = judge->request->against->id;
    return id > 0 ? judge_format(judge, "run %" PRId64, id) : "the base";
}

const char *judge_step(const gate_judgement *judge, size_t result, reference_kind reference) {
    const subject_context *subject = judge_subject(judge, result);
    if (reference == REFERENCE_ACCEPTED) {
        /* A server's ranks may each have been accepted around another kind of step. */
        const gate_rule *rule = judge->contexts[result].accepted;
        return rule && rule->counts.step ? rule->counts.step : subject->step;
    }
    return judge->request->steps ? judge->request->steps
           : subject->step       ? subject->step
                                 : run_view_subject(&judge->view, result)->subject.step;
}

bool judge_digests(gate_judgement *judge, size_t result, reference_kind reference, pool *memory,
                   result_digest *before, result_digest *after) {
    const result_context *context = &judge->contexts[result];
    const run_result *now = &judge->run->results.items[result];
    const char *step = judge_step(judge, result, reference);
    digest_source *source = &judge->view.source;
    bool done = digest_make(source, now, step, memory, after);
    const run_result *other = reference == REFERENCE_RUN ? context->against
                              : reference == REFERENCE_BASELINE
                                  ? lookup_baseline(&source->lookup, now)
                                  : NULL;
    const gate_rule *rule = reference == REFERENCE_ACCEPTED ? context->accepted : NULL;
    *before = rule ? rule->counts : digest_empty();
    if (other) {
        done &= digest_make(reference == REFERENCE_RUN ? &judge->against_view.source : source,
                            other, step, memory, before);
    }
    judge->outcome->strings.exhausted |= !done;
    return other || rule;
}

void judge_add_absent(gate_judgement *judge, const gate_rule *rule, const run_result *gone) {
    const run_record *against = judge->request->against;
    gate_check check = judge_new_check(judge, CHECK_DATA, NO_RESULT, rule);
    text title = {0};
    result_append_title(against, gone, &title);
    check.name = judge_format(judge, "%s", gone->name);
    check.title = judge_take_text(judge, &title);
    check.message =
        judge_format(judge, "%s has it, and this one does not", judge_against_name(judge));
    judge_add(judge, &check);
}
