/* Where a subject's work and time came from: operators, source lines, and the GPU's account. */
#include <math.h>

#include "reports/page/sections.h"
#include "result/rows.h"

enum { MOST_ORIGIN_ROWS = 200, MOST_ACCOUNT_ROWS = 64 };

static const metric_id columns[] = {METRIC_KERNEL_TIME, METRIC_KERNELS,    METRIC_D2H_COPIES,
                                    METRIC_H2D_COPIES,  METRIC_D2D_COPIES, METRIC_HOST_SYNCS,
                                    METRIC_FLOPS,       METRIC_OPERATORS};

static bool any_row_has(const work_rows *rows, metric_id metric) {
    bool found = false;
    for (size_t i = 0; !found && i < rows->count; i++) {
        found = work_counts_get(&rows->items[i].total, metric) != 0;
    }
    return found;
}

static void write_row(text *to, const work_row *row, work_grouping by, const bool *shown) {
    const work_origin *largest = row->largest;
    html(to, "<tr><th>");
    html_name(to, row->name ? row->name : by == BY_OPERATOR ? "(no operator)" : "(no line)");
    html(to, "</th><td>");
    const char *other = !largest ? NULL : by == BY_OPERATOR ? largest->source : largest->op;
    html_name(to, other ? other : "");
    if (largest && largest->inputs) {
        html(to, " <small>");
        html_name(to, largest->inputs);
        html(to, "</small>");
    }
    html(to, "</td>");
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (shown[i]) {
            html_metric(to, metric_table[columns[i]].name,
                        work_counts_get(&row->total, columns[i]) /
                            fmax(1, (double)row->result->instances));
        }
    }
    html(to, "</tr>\n");
}

static void write_grouping(report_page *page, const report_side *side, work_grouping by) {
    text *to = &page->body;
    work_rows rows = {0};
    to->exhausted |= !work_rows_add(&rows, side->result, by);
    if (rows.count > 1 || (rows.count == 1 && rows.items[0].name)) {
        const char *heading = by == BY_OPERATOR ? "Operators" : "Source lines";
        write_fold(to, by == BY_OPERATOR && !side->result->variant,
                   page_format(page, "%s of %s", heading, model_title(page->model, side->result)),
                   rows.count);
        html(to,
             "<p class=\"aside\">Figures are of the mean instance. Work belongs to the innermost "
             "operator and line around its call.</p>");
        html_table(to, "stacked named",
                   by == BY_OPERATOR ? "Operator|Costliest call" : "Line|Costliest call");
        bool shown[COUNT_OF(columns)];
        for (size_t i = 0; i < COUNT_OF(columns); i++) {
            shown[i] = any_row_has(&rows, columns[i]);
            if (shown[i]) {
                html_heading(to, metric_table[columns[i]].label, true);
            }
        }
        html_rows(to);
        for (size_t i = 0; i < rows.count && i < MOST_ORIGIN_ROWS; i++) {
            write_row(to, &rows.items[i], by, shown);
        }
        html_table_end(to);
        write_left_out(to, rows.count, MOST_ORIGIN_ROWS,
                       page_format(page, "show --by %s", grouping_names[by]));
        html(to, "</details>\n");
    }
    work_rows_free(&rows);
}

void write_origin_tables(report_page *page, const report_subject *subject) {
    for (size_t i = 0; i < subject->sides.count; i++) {
        const report_side *side = &subject->sides.items[i];
        if (!side->earlier && (subject->is_suite || side == subject->lead)) {
            write_grouping(page, side, BY_OPERATOR);
            write_grouping(page, side, BY_SOURCE);
        }
    }
}

void write_account_table(report_page *page, const report_subject *subject) {
    account_row rows[MOST_ACCOUNT_ROWS];
    size_t count = chart_account_rows(&subject->sides, rows, COUNT_OF(rows));
    text *to = &page->body;
    if (count == 0) {
        return;
    }
    write_fold(to, page->why_no_plots && !subject->is_suite, "Where the GPU's time went", count);
    html_table(to, "whole", "In the mean instance");
    for (size_t i = 0; i < count; i++) {
        html_heading(to, rows[i].label.string, true);
    }
    html_rows(to);
    for (time_part part = 0; part < TIME_PARTS; part++) {
        html(to, "<tr><th><small>%s</small> %s</th>", part < TIME_AWAITING_LAUNCH ? "busy" : "idle",
             time_part_table[part].label);
        for (size_t i = 0; i < count; i++) {
            write_time_and_share(to, rows[i].ns[part], rows[i].total_ns);
        }
        html(to, "</tr>\n");
    }
    html_table_end(to);
    html(to, "</details>\n");
}

static bool is_guess(const run_record *run, const run_result *result, const char *source) {
    for (size_t i = 0; i < run->guesses.count; i++) {
        if (string_equal(run->guesses.items[i].subject, result->subject) &&
            string_equal(run->guesses.items[i].source, source)) {
            return true;
        }
    }
    return false;
}

void write_unknown_reads(report_page *page, const report_subject *subject) {
    text *to = &page->body;
    size_t written = 0;
    for (size_t i = 0; i < subject->results.count; i++) {
        const run_result *result = subject->results.items[i];
        for (size_t j = 0; !result->range && result->rank == NO_RANK && j < result->origins.count;
             j++) {
            const work_origin *origin = &result->origins.items[j];
            double reads = work_counts_get(&origin->total, METRIC_UNKNOWN_READS);
            if (reads == 0) {
                continue;
            }
            if (written++ == 0) {
                html(to, "<h3>Reads of values that the dry run did not compute</h3>\n");
                html_table(to, "stacked reads", "Line|Operator|Result|>Reads|Use");
                html_rows(to);
            }
            html(to, "<tr><th><code>%s</code></th><td>%s</td><td>%s</td>",
                 origin->source ? origin->source : "(no line)", origin->op,
                 model_title(page->model, result));
            html_metric(to, "unknown_reads", reads);
            html(to, "<td>%s</td></tr>\n",
                 is_guess(page->model->in.run, result, origin->source)
                     ? "a condition, size or index"
                     : "");
        }
    }
    if (written > 0) {
        html_table_end(to);
    }
}
