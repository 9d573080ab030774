#include "cli/changes.h"

#include <math.h>
#include <stdio.h>

#include "base/demangle.h"
#include "cli/table.h"
#include "gate/formats.h"

enum { COLUMNS = 5, MOST_ROWS = 40, MOST_KERNELS_A_RESULT = 8, MOST_ORIGINS_A_RESULT = 6 };
#define SMALLEST_NOISY_MOVE 0.02

/* A table that counts the rows that it has no room for. */
typedef struct {
    const run_changes *changes;
    changes_view view;
    text_table table;
    const result_change *titled; /* the result named last */
    size_t rows, hidden;
} change_table;

/* The cells are: what changed, A, B and the change. */
static void add_row(change_table *rows, const result_change *change, change_kind kind,
                    const char *const cells[4]) {
    if (rows->rows >= MOST_ROWS && !rows->view.everything) {
        rows->hidden++;
        return;
    }
    text title = {0};
    if (rows->titled != change) {
        result_append_title(change->after ? rows->changes->after : rows->changes->before,
                            result_change_subject(change), &title);
    }
    table_add(&rows->table, TONE_PLAIN, "%s", text_string(&title));
    text_free(&title);
    text_tone tone = kind == CHANGE_WORSE    ? TONE_BAD
                     : kind == CHANGE_BETTER ? TONE_GOOD
                                             : TONE_PLAIN;
    for (size_t i = 0; i < 4; i++) {
        table_add(&rows->table, i == (*cells[3] ? 3U : 2U) ? tone : TONE_PLAIN, "%s", cells[i]);
    }
    rows->titled = change;
    rows->rows++;
}

static short_text figure(const char *metric, double value) {
    const metric_info *known = metric_find(metric);
    return isnan(value) ? (short_text){"not measured"}
           : known && known->unit == UNIT_COUNT && value != floor(value)
               ? units_real(value)
               : metric_format(metric, value);
}

static short_text rise_of(const char *metric, double from, double to) {
    short_text rise = {""};
    if (isfinite(to - from)) {
        snprintf(rise.string, sizeof rise.string, "%c%.40s", to < from ? '-' : '+',
                 figure(metric, fabs(to - from)).string);
    }
    return rise;
}

static void add_metric_row(change_table *rows, const result_change *change,
                           const metric_change *metric) {
    text name = {0};
    text_append(&name, metric->name);
    if (metric->basis != BASIS_ONLY) {
        text_format(&name, " (%s)", figure_basis_name(metric->basis));
    }
    text moved = {0};
    text_append(&moved, metric_change_is_count(metric)
                            ? rise_of(metric->name, metric->from, metric->to).string
                            : "");
    double share = (metric->to - metric->from) / fabs(metric->from);
    if (isfinite(share)) {
        text_format(&moved, metric_change_is_count(metric) ? " (%s)" : "%s",
                    units_change(share).string);
    }
    add_row(rows, change, metric->kind,
            (const char *[]){text_string(&name), figure(metric->name, metric->from).string,
                             figure(metric->name, metric->to).string, text_string(&moved)});
    text_free(&name);
    text_free(&moved);
}

static void add_unpaired(change_table *rows, const result_change *change) {
    if (!change->before || !change->after) {
        add_row(rows, change, change->kind,
                (const char *[]){change->after ? "added" : "removed",
                                 change->before ? "present" : "absent",
                                 change->after ? "present" : "absent", ""});
    }
}

static void add_counts(change_table *rows, const result_change *change) {
    if (!change->before || !change->after) {
        return;
    }
    if (change->before->state != change->after->state) {
        add_row(rows, change, change->kind,
                (const char *[]){"state", result_state_name(change->before->state),
                                 result_state_name(change->after->state), ""});
    }
    for (size_t i = 0; i < change->metrics.count; i++) {
        if (metric_change_is_count(&change->metrics.items[i])) {
            add_metric_row(rows, change, &change->metrics.items[i]);
        }
    }
}

/* An origin is listed under the first of a result's metrics that it moved. Counts that no gate
 * holds speak only where no other does. */
static void add_origins(change_table *rows, const result_change *change, bool of_counts) {
    name_table listed = {0};
    text name = {0};
    bool gated = false;
    for (size_t i = 0; i < change->metrics.count; i++) {
        const metric_change *metric = &change->metrics.items[i];
        gated |= (metric->kind == CHANGE_WORSE || metric->kind == CHANGE_BETTER) &&
                 metric->origins.count > 0;
    }
    for (size_t i = 0; i < change->metrics.count; i++) {
        const metric_change *metric = &change->metrics.items[i];
        if (gated && metric->kind == CHANGE_OTHER && !rows->view.everything) {
            continue;
        }
        double least = of_counts ? 0 : metric->from * SMALLEST_NOISY_MOVE;
        for (size_t j = 0; metric_change_is_count(metric) == of_counts && j < metric->origins.count;
             j++) {
            const origin_change *origin = &metric->origins.items[j];
            text_clear(&name);
            origin_append_name(origin->op, origin->source, &name);
            size_t known = names_limit(&listed);
            bool fresh = names_intern(&listed, text_string(&name), name.length) >= known;
            text_format(&name, "%s%s", of_counts ? ": " : "", of_counts ? metric->name : "");
            if (rows->view.everything || (fresh && known <= MOST_ORIGINS_A_RESULT &&
                                          fabs(origin->to - origin->from) >= least)) {
                add_row(rows, change,
                        !of_counts                  ? CHANGE_UNJUDGED
                        : origin->to > origin->from ? CHANGE_WORSE
                                                    : CHANGE_BETTER,
                        (const char *[]){text_string(&name),
                                         figure(metric->name, origin->from).string,
                                         figure(metric->name, origin->to).string,
                                         rise_of(metric->name, origin->from, origin->to).string});
            } else {
                rows->hidden += fresh;
            }
        }
    }
    names_free(&listed);
    text_free(&name);
}

static void add_count_origins(change_table *rows, const result_change *change) {
    add_origins(rows, change, true);
}

static void add_time_origins(change_table *rows, const result_change *change) {
    add_origins(rows, change, false);
}

static void add_kernels(change_table *rows, const result_change *change) {
    for (size_t i = 0; i < change->kernels.count; i++) {
        /* The two ends of the list hold the largest moves. */
        size_t from_end = change->kernels.count - 1 - i;
        if (!rows->view.everything && ((i < from_end ? i : from_end) >= MOST_KERNELS_A_RESULT / 2 ||
                                       rows->rows >= MOST_ROWS)) {
            rows->hidden++;
            continue;
        }
        const kernel_change *kernel = &change->kernels.items[i];
        text name = {0};
        (rows->view.everything ? demangle_append : demangle_append_short)(&name, kernel->name);
        short_text rise = rise_of("kernels", kernel->from, kernel->to);
        add_row(rows, change, kernel->to > kernel->from ? CHANGE_WORSE : CHANGE_BETTER,
                (const char *[]){text_string(&name), figure("kernels", kernel->from).string,
                                 figure("kernels", kernel->to).string,
                                 kernel->from == 0 ? "added"
                                 : kernel->to == 0 ? "removed"
                                                   : rise.string});
        text_free(&name);
    }
}

static void add_times(change_table *rows, const result_change *change) {
    for (size_t i = 0; i < change->metrics.count; i++) {
        const metric_change *metric = &change->metrics.items[i];
        const metric_info *known = metric_find(metric->name);
        bool repeats_latency = known && (known->unit == UNIT_NS || known->unit == UNIT_SHARE) &&
                               !string_equal(metric->name, "latency_ns");
        bool notable = !repeats_latency && (metric->kind == CHANGE_OTHER ||
                                            metric_change_size(metric) >= SMALLEST_NOISY_MOVE);
        if (!metric_change_is_count(metric) && (notable || rows->view.everything)) {
            add_metric_row(rows, change, metric);
        }
    }
}

static const struct section {
    const char *heading, *subject;
    void (*add)(change_table *rows, const result_change *change);
    bool noisy;
} sections[] = {
    {"Counts, worst first", "metric", add_counts},
    {"Operators and lines that made the difference, largest first", "from", add_count_origins},
    {"Results in one run only", "was", add_unpaired},
    {"Kernels, by launches in the mean instance", "kernel", add_kernels},
    {"Times and other noisy figures: two separate runs give no verdict on these", "metric",
     add_times, true},
    {"Kernel time in the mean instance, by operator and line", "from", add_time_origins, true},
};

static void append_markdown_table(const text_table *table, text *page) {
    for (size_t i = 0; i < table->columns.count; i++) {
        text_format(page, "| %s ", table->columns.items[i].heading);
    }
    text_append(page, "|\n|---|---|--:|--:|--:|\n");
    for (size_t i = 0; i < table->cells.count; i++) {
        text_append(page, "| ");
        markdown_append_text(page,
                             table->cells.items[i].string ? table->cells.items[i].string : "");
        text_append(page, (i + 1) % COLUMNS == 0 ? " |\n" : " ");
    }
}

/* To `page` as Markdown, or with none to the terminal. */
static status write_section(const run_changes *changes, changes_view view,
                            const struct section *section, text *page, failure *why) {
    change_table rows = {changes, view};
    for (size_t i = 0; i < changes->results.count; i++) {
        section->add(&rows, &changes->results.items[i]);
    }
    if (rows.rows == 0 && section != sections) {
        return STATUS_OK;
    }
    const char *heading = rows.rows > 0            ? section->heading
                          : changes->compared == 0 ? "The runs have no result in common."
                          : changes->counted
                              ? "No count changed in the results that both runs have."
                              : "No count was measured in both runs.";
    const char *const columns[COLUMNS] = {"result", section->subject, "A", "B", "change"};
    for (size_t i = 0; rows.rows > 0 && i < COUNT_OF(columns); i++) {
        table_add_column(&rows.table, columns[i], i < 2 ? ALIGN_LEFT : ALIGN_RIGHT);
    }
    text more = {0};
    text_format(&more, "and %zu more: kgate compare %lld %lld --all", rows.hidden,
                (long long)changes->before->id, (long long)changes->after->id);
    status outcome = STATUS_OK;
    if (page) {
        text_format(page, rows.rows > 0 ? "\n**%s**\n\n" : "\n%s\n", heading);
        if (rows.rows > 0) {
            append_markdown_table(&rows.table, page);
        }
        if (rows.hidden > 0) {
            text_format(page, "\n%s\n", text_string(&more));
        }
        ARRAY_FREE(&rows.table.columns);
        ARRAY_FREE(&rows.table.cells);
        pool_free(&rows.table.strings);
    } else {
        terminal_line(TONE_PLAIN, "%s", "");
        terminal_line(rows.rows > 0 ? TONE_STRONG : TONE_PLAIN, "%s", heading);
        outcome = table_print(&rows.table, why);
        if (rows.hidden > 0) {
            terminal_line(TONE_FAINT, "%s", text_string(&more));
        }
    }
    text_free(&more);
    return outcome;
}

status cli_write_changes(const run_changes *changes, changes_view view, text *page, failure *why) {
    for (const struct section *at = sections; at < sections + COUNT_OF(sections); at++) {
        if (!at->noisy || !view.counts_only) {
            TRY(write_section(changes, view, at, page, why));
        }
    }
    return STATUS_OK;
}
