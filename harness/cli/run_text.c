#include "cli/run_text.h"

#include <stdio.h>

#include "base/timestamp.h"
#include "cli/table.h"

enum { MOST_READS = 10 };

short_text cli_short_commit(const char *commit) {
    short_text out;
    commit = commit ? commit : "";
    bool is_hash = strspn(commit, "0123456789abcdef") == strlen(commit);
    snprintf(out.string, sizeof out.string, "%.*s", is_hash ? 10 : 40, commit);
    return out;
}

static void print_part(const char *prefix, const char *value) {
    if (value) {
        terminal_print(TONE_PLAIN, " · %s%s", prefix, value);
    }
}

void cli_print_run_heading(const char *prefix, const run_record *run) {
    terminal_print(TONE_STRONG, "%srun %lld", prefix, (long long)run->id);
    print_part("", run->label);
    print_part("group ", run->group);
    if (run->shard_count > 0) {
        terminal_print(TONE_PLAIN, " · shard %d/%d", run->shard, run->shard_count);
    }
    if (string_equal(run->device_kind, "unknown")) {
        print_part("", run->device_name);
    } else if (string_equal(run->device_kind, "dry")) {
        print_part("dry run as ", run->device_name ? run->device_name : "a GPU");
    } else {
        terminal_print(TONE_PLAIN, " · %s%s%s", run->device_kind, run->device_name ? " " : "",
                       run->device_name ? run->device_name : "");
    }
    print_part("", run->size);
    print_part("", run->branch);
    print_part("", run->commit ? cli_short_commit(run->commit).string : NULL);
    terminal_print(TONE_PLAIN, "%s · %s UTC", run->dirty ? " with edits" : "",
                   timestamp_brief(run->created_ms).string);
    terminal_line(TONE_BAD, "%s", run->complete ? "" : " · incomplete");
}

/* Figures from other tools' files, which have no column. */
static status print_other_metrics(const run_record *run, const run_outline *outline, failure *why) {
    text_table table = {0};
    text title = {0};
    for (size_t i = 0; i < outline->rows.count; i++) {
        const run_result *result = outline->rows.items[i].result;
        text_clear(&title);
        result_append_title(run, result, &title);
        for (size_t m = 0; m < result->metrics.count; m++) {
            const result_metric *metric = &result->metrics.items[m];
            if (metric_find(metric->name)) {
                continue;
            }
            table_put(&table, "result", ALIGN_LEFT, TONE_PLAIN, text_string(&title));
            table_put(&table, "metric", ALIGN_LEFT, TONE_PLAIN, metric->name);
            table_put(&table, "value", ALIGN_RIGHT, TONE_PLAIN,
                      metric_format(metric->name, metric->value).string);
            table_put(&table, "better", ALIGN_LEFT, TONE_FAINT,
                      metric->higher_is_better ? "higher" : "lower");
            text_clear(&title);
        }
    }
    text_free(&title);
    return table_print(&table, why);
}

/* A range that merely shares its whole's trouble is not listed again. */
static void print_troubles(const run_record *run, const run_outline *outline) {
    const char *last = NULL;
    for (size_t i = 0; i < outline->rows.count; i++) {
        const run_result *result = outline->rows.items[i].result;
        const char *message = result->message ? result->message : "no reason was given";
        if (result->state != RESULT_OK && !(result->range && string_equal(message, last))) {
            text title = {0};
            result_append_title(run, result, &title);
            terminal_line(result->state == RESULT_SKIPPED ? TONE_FAINT : TONE_BAD, "%s: %s: %s",
                          text_string(&title), result_state_name(result->state), message);
            text_free(&title);
            last = message;
        }
    }
}

/* What a whole's figures do not say by themselves. */
static void print_notes(const run_result *whole) {
    double unplaced = work_counts_get(&whole->unplaced, METRIC_KERNELS);
    if (unplaced > 0) {
        terminal_line(TONE_FAINT,
                      "Kernels that were queued before tracing began, and are in no range: %s.",
                      units_count(unplaced).string);
    }
    size_t places = 0;
    for (size_t i = 0; i < whole->origins.count; i++) {
        const work_origin *origin = &whole->origins.items[i];
        double reads = work_counts_get(&origin->total, METRIC_UNKNOWN_READS);
        if (reads > 0 && places++ < MOST_READS) {
            terminal_line(TONE_WARNING, "%s: %s unknown read%s%s%s",
                          origin->source ? origin->source : "no line", units_count(reads).string,
                          reads == 1 ? "" : "s", origin->op ? ", in " : "",
                          origin->op ? origin->op : "");
        }
    }
    if (places > MOST_READS) {
        terminal_line(TONE_WARNING, "and unknown reads in %zu more places, which --json lists",
                      places - MOST_READS);
    }
}

static void print_guesses(const run_record *run, const char *subject) {
    for (size_t i = 0; i < run->guesses.count; i++) {
        const run_guess *guess = &run->guesses.items[i];
        if (string_equal(guess->subject, subject)) {
            terminal_line(TONE_BAD, "%s: depends on a value that was never computed%s%s",
                          guess->source, *guess->code ? ": " : "", guess->code);
        }
    }
}

static status print_outline(const run_record *run, const run_subject *subject,
                            const run_outline *outline, bool everything, failure *why) {
    terminal_line(TONE_PLAIN, "%s", "");
    terminal_print(TONE_STRONG, "%s", subject->name);
    terminal_line(TONE_FAINT, "%s%s", subject->summary ? ": " : "",
                  subject->summary ? subject->summary : "");
    if (outline->rows.count == 0) {
        terminal_line(TONE_FAINT, "no results");
        return STATUS_OK;
    }
    TRY(cli_print_result_table(run, outline, everything, why));
    TRY(print_other_metrics(run, outline, why));
    print_troubles(run, outline);
    size_t ranks = 0;
    for (size_t i = 0; i < outline->rows.count; i++) {
        const run_result *result = outline->rows.items[i].result;
        ranks += !result->range && result->rank != NO_RANK;
        if (!result->range && result->rank == NO_RANK) {
            print_notes(result);
        }
    }
    print_guesses(run, subject->name);
    if (ranks < outline->ranks) {
        terminal_line(TONE_FAINT, "Of %s ranks, a few that differ are listed.",
                      units_count((double)outline->ranks).string);
    }
    if (outline->hidden > 0 && subject->kind != SUBJECT_SUITE) {
        terminal_line(TONE_FAINT, "and %zu more: kgate show %lld --all", outline->hidden,
                      (long long)run->id);
    }
    return STATUS_OK;
}

static status print_properties(const run_record *run, failure *why) {
    const struct {
        const char *kind;
        const key_values *pairs;
    } lists[] = {
        {"tag", &run->tags}, {"setting", &run->settings}, {"environment", &run->environment}};
    text_table table = {0};
    table_add_column(&table, "property", ALIGN_LEFT);
    table_add_column(&table, "value", ALIGN_LEFT);
    table_add(&table, TONE_PLAIN, "uuid");
    table_add(&table, TONE_PLAIN, "%s", run->uuid);
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list].pairs->count; i++) {
            const key_value *pair = &lists[list].pairs->items[i];
            table_add(&table, TONE_PLAIN, "%s %s", lists[list].kind, pair->key);
            table_add(&table, TONE_PLAIN, "%s", pair->value);
        }
    }
    terminal_line(TONE_PLAIN, "%s", "");
    return table_print(&table, why);
}

status cli_print_run_text(const run_record *run, run_text_view view, failure *why) {
    cli_print_run_heading("", run);
    if (string_equal(run->device_kind, "dry")) {
        terminal_line(TONE_FAINT,
                      "No kernel ran: these are the program's requests, and there are no times.");
    }
    run_lookup lookup;
    status outcome = run_lookup_build(run, &lookup, why);
    for (size_t i = 0; outcome == STATUS_OK && i < run->subjects.count; i++) {
        const run_subject *subject = &run->subjects.items[i];
        run_outline outline;
        if (!outline_make(&lookup, subject->name, view.match, view.everything, &outline)) {
            outcome = FAIL_MEMORY(why);
        } else if (outline.rows.count > 0 || !view.match) {
            outcome = print_outline(run, subject, &outline, view.everything, why);
        }
        ARRAY_FREE(&outline.rows);
    }
    run_lookup_free(&lookup);
    return outcome == STATUS_OK && view.everything ? print_properties(run, why) : outcome;
}
