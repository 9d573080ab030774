/* Plots of what made a subject's difference from A to B. */
#include <math.h>

#include "base/demangle.h"
#include "reports/page/sections.h"

enum { MOST_WATERFALL_SUBJECTS = 4 };

static void add_waterfall(report_page *page, const run_result *result, const char *topic,
                          const waterfall *change) {
    canvas marks = {0};
    chart_caption caption = page_caption(page, model_title(page->model, result), topic);
    chart_waterfall(&marks, &caption, change);
    page_add_plot(page, &caption, &marks);
}

static double mean_part_ns(const run_result *result, time_part part) {
    double ns = 0;
    for (size_t i = 0; i < result->accounts.count; i++) {
        ns += (double)result->accounts.items[i].ns[part];
    }
    return ns / fmax(1, (double)result->instances);
}

static void plot_account(report_page *page, const result_change *change) {
    waterfall moves = {.metric = "gpu_busy_ns"};
    if (change->before->accounts.count == 0 || change->after->accounts.count == 0) {
        return;
    }
    for (time_part part = 0; part < TIME_PARTS; part++) {
        double from = mean_part_ns(change->before, part);
        double to = mean_part_ns(change->after, part);
        moves.from += from;
        moves.to += to;
        waterfall_offer(&moves, time_part_table[part].label, to - from);
    }
    add_waterfall(page, change->after, "GPU time, by cause", &moves);
}

/* Many lines may call one operator, and the plot has room for few. */
static void offer_operators(report_page *page, const origin_changes *origins, waterfall *moves) {
    name_table operators = {0};
    double *sums = pool_alloc(&page->strings, origins->count + 1, sizeof *sums);
    const char **names = pool_alloc(&page->strings, origins->count + 1, sizeof *names);
    page->body.exhausted |= !sums || !names;
    for (size_t i = 0; sums && names && i < origins->count; i++) {
        const origin_change *origin = &origins->items[i];
        name_id id =
            origin->op ? names_intern(&operators, origin->op, strlen(origin->op)) : NO_NAME;
        names[id] = origin->op;
        sums[id] += origin->to - origin->from;
    }
    for (size_t id = 1; sums && names && id <= origins->count; id++) {
        waterfall_offer(moves, names[id], sums[id]);
    }
    names_free(&operators);
}

static void plot_metric(report_page *page, const result_change *change,
                        const metric_change *metric) {
    waterfall moves = {.metric = metric->name, .from = metric->from, .to = metric->to};
    offer_operators(page, &metric->origins, &moves);
    bool by_operator = moves.count > 0;
    bool timed = string_equal(metric->name, "kernel_time_ns");
    bool launches = string_equal(metric->name, "kernels");
    for (size_t i = 0; !by_operator && (timed || launches) && i < change->kernels.count; i++) {
        const kernel_change *kernel = &change->kernels.items[i];
        double moved =
            timed ? kernel->to_time_ns - kernel->from_time_ns : kernel->to - kernel->from;
        waterfall_offer(&moves, kernel->name, isnan(moved) ? 0 : moved);
    }
    for (size_t i = 0; !by_operator && i < moves.count; i++) {
        text name = {0};
        demangle_append_short(&name, moves.steps[i].label);
        moves.steps[i].label = page_format(page, "%s", text_string(&name));
        text_free(&name);
    }
    add_waterfall(page, change->after,
                  page_format(page, "%s, by %s", metric_label(metric->name),
                              by_operator ? "operator" : "kernel"),
                  &moves);
}

static const metric_change *worst_count(const result_change *change) {
    const metric_change *found = NULL;
    for (size_t i = 0; i < change->metrics.count; i++) {
        const metric_change *metric = &change->metrics.items[i];
        if (metric->kind == CHANGE_WORSE || metric->kind == CHANGE_BETTER) {
            bool leads =
                string_equal(metric->name, "kernels") && found && found->kind == metric->kind;
            found = !found || leads ? metric : found;
        }
    }
    return found;
}

static void plot_change(report_page *page, const result_change *change) {
    const metric_change *count = worst_count(change);
    for (size_t i = 0; i < change->metrics.count; i++) {
        const metric_change *metric = &change->metrics.items[i];
        if (metric == count || string_equal(metric->name, "kernel_time_ns")) {
            plot_metric(page, change, metric);
        }
    }
    if (model_timed_alike(page->model)) {
        plot_account(page, change);
    }
}

void write_waterfalls(report_page *page) {
    const report_model *model = page->model;
    html(&page->body, "<div class=\"plots\">");
    for (size_t i = 0, drawn = 0; i < model->subjects.count && drawn < MOST_WATERFALL_SUBJECTS;
         i++) {
        const report_side *lead = model->subjects.items[i].lead;
        const result_change *change = lead ? run_changes_find(&model->changes, lead->result) : NULL;
        if (change && change->before) {
            plot_change(page, change);
            drawn++;
        }
    }
    html(&page->body, "</div>\n");
}
