#include "gate/judge.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "gate/defaults.h"
#include "result/counting.h"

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

gate_check judge_new_check(gate_judgement *judge, const char *kind, size_t result,
                           const gate_rule *rule) {
    pool *strings = &judge->outcome->strings;
    gate_check check = {.state = CHECK_UNKNOWN,
                        .kind = kind,
                        .result = result,
                        .value = NAN,
                        .limit = NAN,
                        .bound = NAN,
                        .shown_value = "",
                        .shown_limit = "",
                        .message = ""};
    if (result != NO_RESULT) {
        check.name = judge->contexts[result].name;
        check.title = judge->contexts[result].title;
    } else {
        check.name = check.title = rule ? judge_format(judge, "%s", rule->match) : "run";
    }
    if (rule) {
        check.level = rule->level;
        check.kernel = pool_copy(strings, rule->kernel);
        check.reason = pool_copy(strings, rule->reason);
        check.file = pool_copy(strings, rule->file);
        check.line = rule->line;
    }
    return check;
}

void judge_add(gate_judgement *judge, gate_check *check) {
    if (!ARRAY_APPEND(&judge->outcome->checks, *check)) {
        ARRAY_FREE(&check->kernels);
        ARRAY_FREE(&check->ranges);
        judge->outcome->strings.exhausted = true;
    }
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

const char *judge_against_caveat(const gate_judgement *judge) {
    const run_record *run = judge->run;
    const run_record *against = judge->request->against;
    if (against->id == run->id) {
        return "is the run that is being judged";
    }
    /* Every CPU gives the same counts. */
    if (!string_equal(against->device_kind, run->device_kind) ||
        (!string_equal(run->device_kind, "cpu") &&
         !string_equal(against->device_name, run->device_name))) {
        return "ran on another device";
    }
    return string_equal(against->size, run->size) ? NULL : "is of another size";
}

bool judge_counted_alike(gate_judgement *judge, size_t result, const run_record *other) {
    return string_equal(judge->view.subjects.items[judge->view.subject_of[result]].options,
                        counting_options(&other->settings,
                                         judge->run->results.items[result].subject,
                                         &judge->outcome->strings));
}

static bool is_default_file(const gate_judgement *judge, const char *file) {
    bool all = true;
    for (size_t i = 0; all && i < judge->view.subjects.count; i++) {
        all =
            string_equal(file, accepted_file_of(judge->run, &judge->view.subjects.items[i]).string);
    }
    return all;
}

const char *judge_accept_command(gate_judgement *judge, const char *file, bool loosen) {
    const run_record *run = judge->run;
    text command = {0};
    text_append(&command, "kgate accept ");
    if (gate_judges_group(run)) {
        text_append_shell_word(&command, judge_format(judge, "group:%s", run->group));
    } else {
        text_format(&command, "%" PRId64, run->id);
    }
    if (judge->request->store_path) {
        text_append(&command, " --db ");
        text_append_shell_word(&command, judge->request->store_path);
    }
    if (file && !is_default_file(judge, file)) {
        text_append(&command, " --out ");
        text_append_shell_word(&command, file);
    }
    text_append(&command, loosen ? " --loosen --reason 'WHY'" : "");
    return judge_take_text(judge, &command);
}

/* Pointers into one array, so that ties keep their order. */
static int compare_checks(const void *first, const void *second) {
    const gate_check *a = *(const gate_check *const *)first;
    const gate_check *b = *(const gate_check *const *)second;
    if (a->state != b->state) {
        return a->state < b->state ? -1 : 1;
    }
    if (a->enclosed != b->enclosed) {
        return a->enclosed < b->enclosed ? -1 : 1;
    }
    if (a->excess != b->excess) {
        return a->excess > b->excess ? -1 : 1;
    }
    return (a > b) - (a < b);
}

status judge_conclude(gate_judgement *judge) {
    gate_outcome *outcome = judge->outcome;
    size_t count = outcome->checks.count;
    const gate_check **order = calloc(count + 1, sizeof *order);
    gate_check *sorted = calloc(count + 1, sizeof *sorted);
    if (!order || !sorted || outcome->strings.exhausted) {
        free(order);
        free(sorted);
        return FAIL_MEMORY(judge->why);
    }
    for (size_t i = 0; i < count; i++) {
        order[i] = &outcome->checks.items[i];
        outcome->counts[order[i]->state]++;
    }
    qsort(order, count, sizeof *order, compare_checks);
    for (size_t i = 0; i < count; i++) {
        sorted[i] = *order[i];
    }
    free(order);
    free(outcome->checks.items);
    outcome->checks.items = sorted;
    outcome->checks.capacity = count;
    outcome->verdict = outcome->counts[CHECK_FAIL] > 0      ? GATE_FAIL
                       : outcome->counts[CHECK_UNKNOWN] > 0 ? GATE_UNKNOWN
                                                            : GATE_PASS;
    return STATUS_OK;
}
