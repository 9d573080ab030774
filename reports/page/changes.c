/* The A/B section: what differs from the run that this one is compared against. */
#include <math.h>

#include "reports/page/sections.h"

static void write_kind(text *to, change_kind kind) {
    static const struct {
        const char *class, *word;
    } looks[] = {
        [CHANGE_NONE] = {"faint", "same"},        [CHANGE_UNJUDGED] = {"faint", "not judged"},
        [CHANGE_BETTER] = {"better", "▽ better"}, [CHANGE_OTHER] = {"", "differs"},
        [CHANGE_WORSE] = {"worse", "▲ worse"},
    };
    html(to, "<td class=\"tight %s\" data-v=\"%d\">%s</td>", looks[kind].class, -(int)kind,
         looks[kind].word);
}

static void write_result_name(report_page *page, const result_change *change) {
    text title = {0};
    if (change->after) {
        text_append(&title, model_title(page->model, change->after));
    } else {
        result_append_title(page->model->in.against, change->before, &title);
    }
    html(&page->body, "<th>");
    html_name(&page->body, text_string(&title));
    html(&page->body, "</th>");
    text_free(&title);
}

static void write_move(text *to, const char *metric, double from, double to_value) {
    html_metric(to, metric, from);
    html_metric(to, metric, to_value);
    write_change_cell(to, metric, from, to_value);
}

static bool is_shown(const report_model *model, const result_change *change) {
    return (size_t)(change - model->changes.results.items) < MOST_TABLE_ROWS &&
           ranks_show(&model->ranks, result_change_subject(change));
}

static void write_main_origin(report_page *page, const metric_change *metric) {
    text name = {0};
    if (metric->origins.count > 0) {
        origin_append_name(metric->origins.items[0].op, metric->origins.items[0].source, &name);
    }
    html(&page->body, "<td>");
    html_name(&page->body, text_string(&name));
    html(&page->body, "</td>");
    text_free(&name);
}

static size_t count_rows(const report_model *model, change_kind lowest, change_kind highest) {
    const run_changes *changes = &model->changes;
    size_t rows = 0;
    for (size_t i = 0; i < changes->results.count; i++) {
        const result_change *change = &changes->results.items[i];
        for (size_t j = 0; is_shown(model, change) && j < change->metrics.count; j++) {
            rows +=
                change->metrics.items[j].kind >= lowest && change->metrics.items[j].kind <= highest;
        }
    }
    return rows;
}

static void write_rows_of_kind(report_page *page, change_kind kind) {
    const run_changes *changes = &page->model->changes;
    text *to = &page->body;
    for (size_t i = 0; i < changes->results.count; i++) {
        const result_change *change = &changes->results.items[i];
        for (size_t j = 0; j < change->metrics.count; j++) {
            const metric_change *metric = &change->metrics.items[j];
            if (metric->kind != kind || !is_shown(page->model, change)) {
                continue;
            }
            bool extreme = metric->basis >= BASIS_HIGHEST;
            html(to, "<tr>");
            write_result_name(page, change);
            html(to, "<td class=\"tight\">%s <small>%s</small></td>", metric_label(metric->name),
                 extreme ? figure_basis_phrase(metric->basis) + 1 : "");
            write_move(to, metric->name, metric->from, metric->to);
            write_kind(to, kind);
            write_main_origin(page, metric);
            html(to, "</tr>\n");
        }
    }
}

static void write_metrics(report_page *page, const char *heading, change_kind lowest,
                          change_kind highest) {
    size_t rows = count_rows(page->model, lowest, highest);
    text *to = &page->body;
    if (rows == 0) {
        return;
    }
    write_fold(to, highest == CHANGE_WORSE, heading, rows);
    if (highest == CHANGE_UNJUDGED) {
        html(to, "<p class=\"aside\">Two separate runs cannot tell a change in time from noise. "
                 "<code>kgate ab</code> can.</p>");
    }
    html_table(to, "stacked named", "Result|Metric|>A|>B|>Change|Verdict|Most from");
    html_rows(to);
    for (int kind = (int)highest; kind >= (int)lowest; kind--) {
        write_rows_of_kind(page, (change_kind)kind);
    }
    html_table_end(to);
    html(to, "</details>\n");
}

/* A range's kernels are its whole's too, so only the results that the sections show are listed. */
static bool lists_kernels(const report_model *model, const result_change *change) {
    const report_subject *subject = model_subject_of(model, change->after);
    return change->before && subject && subject->lead && is_shown(model, change) &&
           string_equal(change->after->range, subject->lead->result->range);
}

/* The rises come largest first already. The falls that follow them are turned round. */
static const kernel_change *kernel_by_size(const result_change *change, size_t index) {
    size_t rises = 0;
    while (rises < change->kernels.count &&
           change->kernels.items[rises].to > change->kernels.items[rises].from) {
        rises++;
    }
    return &change->kernels
                .items[index < rises ? index : change->kernels.count - 1 - (index - rises)];
}

static void write_kernels(report_page *page) {
    const run_changes *changes = &page->model->changes;
    text *to = &page->body;
    size_t rows = 0;
    for (size_t i = 0; i < changes->results.count; i++) {
        const result_change *change = &changes->results.items[i];
        rows += lists_kernels(page->model, change) ? change->kernels.count : 0;
    }
    if (rows == 0) {
        return;
    }
    write_fold(to, true, "Kernels launched more or less often", rows);
    html_table(to, "stacked named", "Kernel|Result|>A|>B|>Change|>Time in A|>Time in B");
    html_rows(to);
    for (size_t i = 0; i < changes->results.count; i++) {
        const result_change *change = &changes->results.items[i];
        for (size_t j = 0; lists_kernels(page->model, change) && j < change->kernels.count; j++) {
            const kernel_change *kernel = kernel_by_size(change, j);
            html(to, "<tr><th>");
            html_kernel(to, kernel->name);
            html(to, "</th><td>%s</td>", model_title(page->model, change->after));
            write_move(to, "kernels", kernel->from, kernel->to);
            html_metric(to, "kernel_time_ns", kernel->from > 0 ? kernel->from_time_ns : NAN);
            html_metric(to, "kernel_time_ns", kernel->to > 0 ? kernel->to_time_ns : NAN);
            html(to, "</tr>\n");
        }
    }
    html_table_end(to);
    html(to, "</details>\n");
}

static void write_unpaired(report_page *page) {
    const run_changes *changes = &page->model->changes;
    text *to = &page->body;
    size_t rows = 0;
    for (size_t i = 0; i < changes->results.count; i++) {
        rows += !changes->results.items[i].before || !changes->results.items[i].after;
    }
    if (rows == 0) {
        return;
    }
    write_fold(to, changes->compared == 0, "Results that only one run has", rows);
    html_table(to, "", "Result|Only in");
    html_rows(to);
    for (size_t i = 0; i < changes->results.count; i++) {
        const result_change *change = &changes->results.items[i];
        if ((!change->before || !change->after) && is_shown(page->model, change)) {
            html(to, "<tr>");
            write_result_name(page, change);
            html(to, "<td>%s</td></tr>\n", change->before ? "A" : "B");
        }
    }
    html_table_end(to);
    html(to, "</details>\n");
}

void write_changes(report_page *page) {
    const report_model *model = page->model;
    text *to = &page->body;
    if (!model->in.against) {
        return;
    }
    html(to, "<section id=\"changes\"><h2>Changes from A to B</h2>\n");
    html(to, "<p class=\"lede\">A is %s and B is %s. They have %s in common%s.</p>\n",
         describe_run(page, model->in.against), describe_run(page, model->in.run),
         plural(model->changes.compared, "result").string,
         model->changes.results.count == 0 ? ", and nothing differs" : "");
    write_waterfalls(page);
    write_metrics(page, "Counts", CHANGE_BETTER, CHANGE_WORSE);
    write_kernels(page);
    write_metrics(page, "Times and other noisy figures", CHANGE_UNJUDGED, CHANGE_UNJUDGED);
    write_unpaired(page);
    write_left_out(to, model->changes.results.count, MOST_TABLE_ROWS, "compare --json");
    html(to, "</section>\n");
}
