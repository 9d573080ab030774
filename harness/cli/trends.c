#include "cli/trends.h"

#include <math.h>

#include "cli/run_text.h"
#include "cli/table.h"
#include "history/sparkline.h"
#include "result/metric.h"

enum { MOST_SERIES = 60, MOST_STEPS = 40, MOST_CAUSES = 3 };

typedef struct {
    const trend_array *trends;
    trend_choice choice;
    bool many_devices;
    text_table table;
    text cell;
} trend_printer;

static void append_device(text *to, const metric_series *series) {
    text_format(to, "%s%s%s%s%s",
                string_equal(series->device_kind, "dry") ? "dry run of" : series->device_kind,
                series->device_name ? " " : "", series->device_name ? series->device_name : "",
                series->size ? " · " : "", series->size ? series->size : "");
}

static void flush_cell(trend_printer *printer, const char *heading, table_alignment alignment,
                       text_tone tone) {
    table_put(&printer->table, heading, alignment, tone, text_string(&printer->cell));
    printer->table.strings.exhausted |= printer->cell.exhausted;
    text_clear(&printer->cell);
}

static void start_row(trend_printer *printer, const metric_series *series) {
    table_put(&printer->table, "result", ALIGN_LEFT, TONE_PLAIN, series->title);
    if (printer->many_devices) {
        append_device(&printer->cell, series);
        flush_cell(printer, "device", ALIGN_LEFT, TONE_PLAIN);
    }
    text_format(&printer->cell, "%s%s", series->metric,
                series->traced          ? " (traced)"
                : series->outside_steps ? " (outside steps)"
                                        : "");
    flush_cell(printer, "metric", ALIGN_LEFT, TONE_PLAIN);
}

static void add_series_row(trend_printer *printer, const series_trend *trend) {
    const metric_series *series = trend->series;
    size_t count = series->points.count;
    start_row(printer, series);
    text_format(&printer->cell, "%zu", count);
    flush_cell(printer, "nights", ALIGN_RIGHT, TONE_PLAIN);
    table_put(&printer->table, "latest", ALIGN_RIGHT, TONE_PLAIN,
              metric_format(series->metric, series->points.items[count - 1].value).string);
    double *values = pool_alloc(&printer->table.strings, count, sizeof *values);
    for (size_t i = 0; values && i < count; i++) {
        values[i] = series->points.items[i].value;
    }
    sparkline_append(&printer->cell, values, values ? count : 0);
    flush_cell(printer, "trend", ALIGN_LEFT, TONE_PLAIN);
    bool young = !series->exact && count < STEPS_FEWEST_POINTS;
    text_format(&printer->cell, young ? "needs %zu nights" : "%zu",
                young ? STEPS_FEWEST_POINTS : trend->steps.count);
    flush_cell(printer, "steps", ALIGN_RIGHT, young ? TONE_FAINT : TONE_PLAIN);
}

static void print_hidden(size_t hidden) {
    if (hidden > 0) {
        terminal_line(TONE_FAINT, "and %zu more: name a result, or add --all", hidden);
    }
}

static status print_series(trend_printer *printer, failure *why) {
    size_t listed = 0;
    size_t hidden = 0;
    for (size_t i = 0; i < printer->trends->count; i++) {
        const series_trend *trend = &printer->trends->items[i];
        if (!trend_is_chosen(trend, printer->choice)) {
            continue;
        }
        if (listed++ < MOST_SERIES || printer->choice.everything) {
            add_series_row(printer, trend);
        } else {
            hidden++;
        }
    }
    TRY(table_print(&printer->table, why));
    print_hidden(hidden);
    return STATUS_OK;
}

static void append_range(text *to, const run_record *from, const run_record *until) {
    text_format(to, "%lld..%lld", (long long)from->id, (long long)until->id);
    if (from->commit && string_equal(from->commit, until->commit)) {
        text_format(to, " both at %s", cli_short_commit(from->commit).string);
    } else if (from->commit && until->commit) {
        text_format(to, " %s..%s", cli_short_commit(from->commit).string,
                    cli_short_commit(until->commit).string);
    }
}

static void append_causes(trend_printer *printer, trend_step at) {
    size_t causes = 0;
    bool has_counts = false;
    for (size_t i = at.trend->first_sibling; i < at.trend->end_sibling; i++) {
        const series_trend *other = &printer->trends->items[i];
        const series_step *step = trend_count_step_at(at.trend, at.step, other);
        const char *metric = other->series->metric;
        has_counts |= other->series->exact;
        if (step && causes++ < MOST_CAUSES) {
            text_format(&printer->cell, "%s%s %s → %s", causes > 1 ? ", " : "", metric,
                        metric_format(metric, step->before).string,
                        metric_format(metric, step->after).string);
        }
    }
    if (causes > MOST_CAUSES) {
        text_format(&printer->cell, " and %zu more", causes - MOST_CAUSES);
    } else if (causes == 0) {
        text_append(&printer->cell, has_counts ? "unchanged" : "not measured");
    }
}

static void add_step_row(trend_printer *printer, trend_step at) {
    const metric_series *series = at.trend->series;
    const series_point *first = &series->points.items[at.step->index];
    bool worse = trend_step_is_worse(at.trend, at.step);
    start_row(printer, series);
    text_format(&printer->cell, "%s → %s", metric_format(series->metric, at.step->before).string,
                metric_format(series->metric, at.step->after).string);
    flush_cell(printer, "level", ALIGN_RIGHT, TONE_PLAIN);
    text_format(&printer->cell, "%s%s%s",
                isfinite(at.step->change) ? units_change(at.step->change).string : "",
                isfinite(at.step->change) ? " " : "", worse ? "worse" : "better");
    flush_cell(printer, "change", ALIGN_RIGHT, worse ? TONE_BAD : TONE_GOOD);
    append_range(&printer->cell, first[-1].run, first->run);
    flush_cell(printer, "runs and commits", ALIGN_LEFT, TONE_PLAIN);
    if (!series->exact) {
        append_causes(printer, at);
    }
    flush_cell(printer, "counts there", ALIGN_LEFT, TONE_PLAIN);
}

static status print_steps(trend_printer *printer, failure *why) {
    trend_step_array steps = {0};
    bool exhausted = !trends_list_steps(printer->trends, printer->choice, &steps);
    terminal_line(TONE_PLAIN, "%s", "");
    terminal_line(TONE_STRONG, steps.count > 0 ? "Steps, newest first" : "No step was found.");
    size_t shown =
        printer->choice.everything || steps.count < MOST_STEPS ? steps.count : MOST_STEPS;
    size_t hidden = steps.count - shown;
    for (size_t i = 0; i < shown; i++) {
        add_step_row(printer, steps.items[i]);
    }
    ARRAY_FREE(&steps);
    printer->table.strings.exhausted |= exhausted;
    TRY(table_print(&printer->table, why));
    print_hidden(hidden);
    return STATUS_OK;
}

status cli_print_trends(const trend_array *trends, trend_choice choice, failure *why) {
    trend_printer printer = {trends, choice};
    for (size_t i = 1; i < trends->count; i++) {
        const metric_series *a = trends->items[i - 1].series;
        const metric_series *b = trends->items[i].series;
        printer.many_devices |= !string_equal(a->device_kind, b->device_kind) ||
                                !string_equal(a->device_name, b->device_name) ||
                                !string_equal(a->size, b->size);
    }
    if (trends->count > 0 && !printer.many_devices &&
        !string_equal(trends->items[0].series->device_kind, "unknown")) {
        append_device(&printer.cell, trends->items[0].series);
        terminal_line(TONE_STRONG, "%s", text_string(&printer.cell));
        text_clear(&printer.cell);
    }
    status outcome = print_series(&printer, why);
    if (outcome == STATUS_OK) {
        outcome = print_steps(&printer, why);
    }
    text_free(&printer.cell);
    return outcome;
}
