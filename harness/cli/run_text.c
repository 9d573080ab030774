#include "cli/run_text.h"

#include <math.h>
#include <stdio.h>

#include "base/timestamp.h"
#include "cli/result_table.h"
#include "cli/table.h"
#include "result/metric.h"

enum { MOST_RANGES = 25, MOST_RANKS = 16 };

short_text cli_short_commit(const char *commit) {
    short_text out;
    commit = commit ? commit : "";
    bool is_hash = strspn(commit, "0123456789abcdef") == strlen(commit);
    snprintf(out.string, sizeof out.string, "%.*s", is_hash ? 10 : 40, commit);
    return out;
}

text_tone cli_verdict_tone(paired_verdict verdict) {
    return verdict == PAIRED_FASTER ? TONE_GOOD : verdict == PAIRED_SLOWER ? TONE_BAD : TONE_PLAIN;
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

static double time_covered(const run_result *result) {
    const result_metric *latency = result_find_metric(result, "latency_ns");
    return latency && isfinite(latency->value) ? latency->value * (double)result->instances : 0;
}

static int longest_first(const void *left, const void *right) {
    const run_result *a = *(const run_result *const *)left;
    const run_result *b = *(const run_result *const *)right;
    if (!a->range != !b->range) {
        return a->range ? 1 : -1;
    }
    double difference = a->range ? time_covered(b) - time_covered(a) : 0;
    return difference != 0 ? (difference > 0) - (difference < 0) : (a > b) - (a < b);
}

static bool in_brief_view(const run_result *result) {
    return !result->range ? result->rank < MOST_RANKS : !result->variant && result->rank == NO_RANK;
}

/* Gives the number of the subject's results that are left out. */
static size_t choose_rows(const run_record *run, const char *subject, run_text_view view,
                          result_rows *rows, bool *exhausted) {
    size_t total = 0;
    size_t ranges = 0;
    bool brief = !view.everything && !view.match;
    for (size_t i = 0; i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        if (string_equal(result->subject, subject) &&
            (!view.match || glob_match_levels(view.match, result->name))) {
            total++;
            if (!brief || in_brief_view(result)) {
                *exhausted |= !ARRAY_APPEND(rows, result);
                ranges += result->range != NULL;
            }
        }
    }
    if (rows->count > 0 && !rows->items[0]->variant) {
        ARRAY_SORT(rows, longest_first);
        rows->count -= brief && ranges > MOST_RANGES ? ranges - MOST_RANGES : 0;
    }
    return total - rows->count;
}

/* Figures from other tools' files, which have no column. */
static status print_other_metrics(const run_record *run, const result_rows *rows, failure *why) {
    text_table table = {0};
    text title = {0};
    for (size_t i = 0; i < rows->count; i++) {
        const run_result *result = rows->items[i];
        text_clear(&title);
        result_append_title(run, result, &title);
        for (size_t m = 0; m < result->metrics.count; m++) {
            const result_metric *metric = &result->metrics.items[m];
            if (metric_find(metric->name)) {
                continue;
            }
            if (table.columns.count == 0) {
                table_add_column(&table, "result", ALIGN_LEFT);
                table_add_column(&table, "metric", ALIGN_LEFT);
                table_add_column(&table, "value", ALIGN_RIGHT);
                table_add_column(&table, "better", ALIGN_LEFT);
            }
            table_add(&table, TONE_PLAIN, "%s", text_string(&title));
            table_add(&table, TONE_PLAIN, "%s", metric->name);
            table_add(&table, TONE_PLAIN, "%s", metric_format(metric->name, metric->value).string);
            table_add(&table, TONE_FAINT, "%s", metric->higher_is_better ? "higher" : "lower");
            text_clear(&title);
        }
    }
    text_free(&title);
    return table_print(&table, why);
}

/* A range that merely shares its whole's trouble is not listed again. */
static void print_troubles(const run_record *run, const result_rows *rows) {
    const char *last = NULL;
    for (size_t i = 0; i < rows->count; i++) {
        const run_result *result = rows->items[i];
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

static status print_subject(const run_record *run, const run_subject *subject, run_text_view view,
                            failure *why) {
    result_rows rows = {0};
    bool exhausted = false;
    size_t hidden = choose_rows(run, subject->name, view, &rows, &exhausted);
    status outcome = exhausted ? FAIL_MEMORY(why) : STATUS_OK;
    if (outcome == STATUS_OK && (rows.count > 0 || !view.match)) {
        terminal_line(TONE_PLAIN, "%s", "");
        terminal_print(TONE_STRONG, "%s", subject->name);
        terminal_line(TONE_FAINT, "%s%s", subject->summary ? ": " : "",
                      subject->summary ? subject->summary : "");
        outcome = cli_print_result_table(run, &rows, view.everything, why);
    }
    if (outcome == STATUS_OK) {
        outcome = print_other_metrics(run, &rows, why);
        print_troubles(run, &rows);
    }
    if (rows.count == 0 && !view.match) {
        terminal_line(TONE_FAINT, "no results");
    } else if (hidden > 0 && rows.count > 0 && !rows.items[0]->variant) {
        terminal_line(TONE_FAINT, "and %zu more: kgate show %lld --all", hidden,
                      (long long)run->id);
    }
    ARRAY_FREE(&rows);
    return outcome;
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
    for (size_t i = 0; i < run->subjects.count; i++) {
        TRY(print_subject(run, &run->subjects.items[i], view, why));
    }
    return view.everything ? print_properties(run, why) : STATUS_OK;
}
