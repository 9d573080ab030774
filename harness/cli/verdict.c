#include "cli/verdict.h"

#include "base/names.h"
#include "cli/terminal.h"

enum { MOST_RESULTS = 25, MOST_CHECKS_OF_A_RESULT = 8, MOST_SKIPPED = 12 };

static const text_tone tones[CHECK_STATES] = {TONE_BAD, TONE_WARNING, TONE_WARNING, TONE_GOOD};

static bool is_first_time(name_table *seen, const char *string) {
    size_t limit = names_limit(seen);
    name_id id = names_intern(seen, string, strlen(string));
    return id == NO_NAME || id >= limit;
}

/* One regression breaches several limits, which then share their details. */
static void print_detail(name_table *seen, const char *label, const char *value) {
    if (value && *value && is_first_time(seen, value)) {
        terminal_print(TONE_FAINT, "    %-8s ", label);
        terminal_line(TONE_PLAIN, "%s", value);
    }
}

static void end_with_place(const char *file, int line) {
    if (file) {
        terminal_print(TONE_FAINT, "  [%s:%d]", file, line);
    }
    terminal_line(TONE_PLAIN, "%s", "");
}

static void print_check(const gate_check *check, name_table *seen, bool verbose) {
    bool repeats = !verbose && check->blame && *check->blame && !is_first_time(seen, check->blame);
    const char *cut = repeats ? strstr(check->message, check->blame) : NULL;
    if (cut) {
        terminal_print(TONE_PLAIN, "%.*s%s", (int)(cut - check->message), check->message,
                       cut + strlen(check->blame));
    } else {
        terminal_print(TONE_PLAIN, "%s", check->message);
    }
    end_with_place(check->file, check->line);
    text line = {0};
    for (size_t i = 0; check->state != CHECK_PASS && !repeats && i < CHECK_DETAILS; i++) {
        text_clear(&line);
        const char *label = gate_append_detail(check, i, &line);
        print_detail(seen, label, text_string(&line));
    }
    text_free(&line);
}

static bool is_shown(const gate_check *check, bool verbose) {
    return verbose || !check->repeats;
}

/* The checks of one state, from `first` on, that share its result. */
static void print_result(const gate_check *first, const gate_check *end, bool verbose) {
    static const char *const labels[] = {"FAIL", "UNKNOWN", "WARN", "PASS"};
    text title = {0};
    gate_append_title(first, &title);
    terminal_print(tones[first->state], "%s ", labels[first->state]);
    terminal_print(TONE_STRONG, "%s", verbose ? first->title : text_string(&title));
    terminal_print(TONE_FAINT, "%s%s: ", first->innermost ? ", around " : "",
                   first->innermost ? first->innermost : "");
    text_free(&title);
    name_table seen = {0};
    /* One loss of data leaves every limit unjudged, and the first check names it. A range within
     * has said all that those around it would. */
    size_t most = first->innermost                ? 1
                  : first->state == CHECK_UNKNOWN ? 2
                                                  : MOST_CHECKS_OF_A_RESULT;
    size_t count = 0;
    for (const gate_check *check = first; check < end; check++) {
        if (is_shown(check, verbose) && (++count <= most || verbose)) {
            terminal_print(TONE_PLAIN, "%s", check > first ? "  " : "");
            print_check(check, &seen, verbose);
        }
    }
    if (count > most && !verbose) {
        terminal_line(TONE_FAINT, "  and %zu more", count - most);
    }
    names_free(&seen);
}

static void print_checks(const gate_outcome *outcome, bool verbose) {
    const gate_check *all = outcome->checks.items;
    size_t count = outcome->checks.count - (verbose ? 0 : outcome->counts[CHECK_PASS]);
    size_t results = 0;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        if (!is_shown(&all[first], verbose)) {
            continue;
        }
        while (end < count && all[end].state == all[first].state &&
               all[first].result != NO_RESULT && all[end].result == all[first].result) {
            end++;
        }
        if (++results <= MOST_RESULTS || verbose) {
            print_result(&all[first], &all[end], verbose);
        }
    }
    if (results > MOST_RESULTS && !verbose) {
        terminal_line(TONE_FAINT, "and %zu more results; --verbose lists them",
                      results - MOST_RESULTS);
    }
}

static void print_unapplied(const gate_outcome *outcome, bool verbose) {
    const char *cause = NULL;
    size_t rules = 0;
    for (size_t i = 0; i < outcome->unapplied.count; i++) {
        const gate_unapplied *entry = &outcome->unapplied.items[i];
        if (verbose) {
            terminal_print(TONE_FAINT, "not applicable: %s: %s", entry->match, entry->why);
            end_with_place(entry->file, entry->line);
        } else if (!entry->file && i - rules < MOST_SKIPPED) {
            terminal_line(TONE_FAINT, "not applicable: %s", entry->why);
        } else if (entry->file) {
            cause = rules++ == 0 || string_equal(cause, entry->why) ? entry->why : NULL;
        }
    }
    if (rules > 0) {
        terminal_line(TONE_FAINT, "not applicable: %s (%zu rule%s)",
                      cause ? cause : "for what this run did not ask for; --verbose lists them",
                      rules, rules > 1 ? "s" : "");
    }
}

static void print_advice(const gate_outcome *outcome) {
    name_table seen = {0};
    bool by_hand = false;
    for (size_t i = 0; i < outcome->checks.count; i++) {
        const gate_check *check = &outcome->checks.items[i];
        if (check->accept && is_first_time(&seen, check->accept)) {
            terminal_line(TONE_PLAIN, "if this is intended: %s", check->accept);
        }
        by_hand |= check->state == CHECK_FAIL && check->file && !check->accepted;
    }
    names_free(&seen);
    if (by_hand) {
        terminal_line(TONE_PLAIN, "a limit that was written by hand changes only in its file: "
                                  "kgate accept leaves it alone");
    }
    for (size_t i = 0; i < outcome->notes.count; i++) {
        terminal_line(TONE_PLAIN, "%s", outcome->notes.items[i]);
    }
}

void cli_print_verdict(const gate_outcome *outcome, const run_record *run, bool verbose) {
    static const text_tone verdict_tones[] = {TONE_BAD, TONE_WARNING, TONE_GOOD};
    print_checks(outcome, verbose);
    print_unapplied(outcome, verbose);
    print_advice(outcome);
    text line = {0};
    gate_append_run_name(run, &line);
    text_append(&line, ": ");
    gate_append_summary(outcome, &line);
    terminal_print(verdict_tones[outcome->verdict], "%s", gate_verdict_name(outcome->verdict));
    terminal_line(TONE_PLAIN, ": %s", text_string(&line));
    text_free(&line);
}
