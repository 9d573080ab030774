/* A row for each suite or workload: its speed-up, and the counts that explain it. */
#include <math.h>

#include "reports/page/sections.h"

enum { MOST_COUNTS = 3, MOST_SUITE_COUNTS = 2, MOST_SPEEDUP_BARS = 30 };

static void write_latency(text *to, const report_model *model, const report_side *side) {
    double before = model_reference_latency(model, side);
    double after = typical_figure(side->result, "latency_ns");
    if (side->result->state != RESULT_OK && isnan(after)) {
        html(to, "<td class=\"faint\" data-v=\"\">%s</td>", result_state_name(side->result->state));
    } else if (isnan(after)) {
        html(to, "<td class=\"faint\" data-v=\"\" title=\"not measured\">–</td>");
    } else if (isnan(before)) {
        html(to, "<td class=\"tight\" data-v=\"%.12g\">%s</td>", after,
             units_duration(after).string);
    } else {
        html(to, "<td class=\"tight\" data-v=\"%.12g\"><span class=\"faint\">%s →</span> %s</td>",
             after, units_duration(before).string, units_duration(after).string);
    }
}

static void write_changed_counts(text *to, const report_side *side) {
    const run_result *pair[] = {side->reference, side->result};
    const char *metrics[MOST_COUNTS];
    size_t count = counts_that_differ(pair, 2, metrics,
                                      side->result->variant ? MOST_SUITE_COUNTS : MOST_COUNTS);
    for (size_t i = 0; i < count; i++) {
        html(to, "<span class=\"count\"><span class=\"faint\">%s</span> %s → <b>%s</b></span> ",
             metric_label(metrics[i]),
             metric_format(metrics[i], typical_figure(pair[0], metrics[i])).string,
             metric_format(metrics[i], typical_figure(pair[1], metrics[i])).string);
    }
    if (count == 0) {
        bool counted =
            !isnan(typical_figure(pair[0], "kernels") + typical_figure(pair[1], "kernels"));
        html(to, "<span class=\"faint\">%s</span>", counted ? "the same counts" : "–");
    }
}

static void write_count(text *to, const run_result *result, const char *metric) {
    html(to, "<span class=\"count\"><span class=\"faint\">%s</span> <b>%s</b></span> ",
         metric_label(metric), metric_format(metric, typical_figure(result, metric)).string);
}

/* With nothing to compare against: the main counts, or else whatever the source measured. */
static void write_own_counts(text *to, const run_result *result) {
    static const char *const main_counts[] = {
        "kernels",    "slow_conv_fallbacks", "cpu_fallback_nodes",
        "d2h_copies", "host_syncs",          "model_nodes"};
    size_t shown = 0;
    for (size_t i = 0; i < COUNT_OF(main_counts) && shown < MOST_COUNTS; i++) {
        if (typical_figure(result, main_counts[i]) > 0) {
            write_count(to, result, main_counts[i]);
            shown++;
        }
    }
    size_t most = shown > 0 ? shown : MOST_COUNTS;
    for (size_t i = 0; i < result->metrics.count && shown < most; i++) {
        if (!string_equal(result->metrics.items[i].name, "latency_ns")) {
            write_count(to, result, result->metrics.items[i].name);
            shown++;
        }
    }
}

/* Another variant, if it is surely faster than the baseline and beats the lead. */
static const report_side *faster_still(const report_subject *subject) {
    const report_side *best = NULL;
    double best_factor = fmax(result_speedup(subject->lead->result).factor, 1);
    for (size_t i = 0; i < subject->sides.count; i++) {
        const report_side *side = &subject->sides.items[i];
        speedup gain = result_speedup(side->result);
        if (!side->earlier && gain.verdict == PAIRED_FASTER && gain.factor > best_factor) {
            best = side;
            best_factor = gain.factor;
        }
    }
    return best;
}

static void write_faster_still(text *to, const report_subject *subject) {
    const report_side *best = faster_still(subject);
    if (best) {
        double best_factor = result_speedup(best->result).factor;
        html(to, "<td class=\"tight\" data-v=\"%.6g\">%s <b>%s</b></td>", best_factor,
             best->result->variant, units_factor(best_factor).string);
    } else {
        html(to, "<td data-v=\"\"></td>");
    }
}

static void write_top_finding(text *to, const report_model *model, const report_subject *subject) {
    const run_finding *finding = costliest_finding(model, subject);
    html(to, "<td>%s", finding ? finding->rule : "");
    if (finding && isfinite(finding->cost_ns)) {
        html(to, " <small>about %s in all</small>", units_duration(finding->cost_ns).string);
    }
    html(to, "</td>");
}

/* A workload's row stands for one range, which may have passed while another did not. */
static void write_gate_cell(text *to, const report_subject *subject) {
    html(to, "<td class=\"tight\" data-v=\"%d\">", (int)subject->state);
    write_state(to, subject->focus_state);
    if (subject->state < subject->focus_state && subject->state != CHECK_PASS) {
        html(to, "<br> ");
        write_state(to, subject->state);
        html(to, " <small>in </small>");
        html_name(to, subject->worst->name);
    }
    html(to, "</td>");
}

typedef struct {
    bool suites, gated, speedups, latencies, faster, findings;
} summary_layout;

static void write_row(report_page *page, const report_subject *subject, summary_layout layout) {
    text *to = &page->body;
    const report_side *lead = subject->lead;
    html(to, "<tr><th><a href=\"#%s\">%s</a>", subject->anchor, subject->focus);
    if (lead && subject->is_suite && !string_equal(lead->result->variant, "optimized")) {
        html(to, " <small>%s</small>", lead->result->variant);
    }
    if (lead && subject->results.count > 1 && subject->results.items[0]->range) {
        html(to, " <small>one of %zu</small>", subject->results.count);
    }
    html(to, "</th>");
    if (layout.gated) {
        write_gate_cell(to, subject);
    }
    if (!lead || lead->result->state == RESULT_SKIPPED) {
        html(to, "<td class=\"faint\" colspan=\"%d\">%s</td></tr>\n",
             1 + layout.latencies + layout.speedups + layout.faster + layout.findings,
             lead && lead->result->message ? lead->result->message : "no results");
        return;
    }
    if (layout.speedups) {
        write_speedup_cell(to, model_speedup(page->model, lead));
    }
    if (layout.latencies) {
        write_latency(to, page->model, lead);
    }
    html(to, "<td class=\"counts\">%s",
         lead->result->state == RESULT_INCOMPLETE ? "At least: " : "");
    if (lead->reference) {
        write_changed_counts(to, lead);
    } else {
        write_own_counts(to, lead->result);
    }
    html(to, "</td>");
    if (layout.faster) {
        write_faster_still(to, subject);
    }
    if (layout.findings) {
        write_top_finding(to, page->model, subject);
    }
    html(to, "</tr>\n");
}

static void plot_speedups(report_page *page) {
    const report_model *model = page->model;
    side_array bars = {0};
    for (size_t i = 0; i < model->subjects.count; i++) {
        const report_subject *subject = &model->subjects.items[i];
        for (size_t j = 0; subject->is_suite && j < subject->sides.count; j++) {
            report_side bar = subject->sides.items[j];
            bar.label = bar.result->name;
            if (!bar.earlier && result_speedup(bar.result).paired &&
                bars.count < MOST_SPEEDUP_BARS) {
                page->body.exhausted |= !ARRAY_APPEND(&bars, bar);
            }
        }
    }
    if (bars.count > 0 && !page->why_no_plots) {
        canvas marks = {0};
        chart_caption caption = page_caption(page, "", "Speed-up over the baseline");
        chart_speedups(&marks, &caption, &bars);
        write_fold(&page->body, false, "Plot of the variants' speed-ups", bars.count);
        html(&page->body, "<div class=\"plots\">");
        page_add_plot(page, &caption, &marks);
        html(&page->body, "</div></details>\n");
    }
    ARRAY_FREE(&bars);
}

void write_summary(report_page *page) {
    const report_model *model = page->model;
    text *to = &page->body;
    if (model->subjects.count == 0) {
        html(to, "<p class=\"note\">This run has no results.</p>\n");
        return;
    }
    summary_layout layout = {.gated = was_judged(model),
                             .latencies = !string_equal(model->in.run->device_kind, "dry")};
    for (size_t i = 0; i < model->subjects.count; i++) {
        const report_subject *subject = &model->subjects.items[i];
        layout.suites |= subject->is_suite;
        layout.faster |= subject->is_suite && subject->lead && faster_still(subject);
        layout.findings |= !subject->is_suite && costliest_finding(model, subject);
        layout.speedups |= subject->lead && !isnan(model_speedup(model, subject->lead).factor);
    }
    const struct {
        bool shown;
        const char *heading;
    } columns[] = {
        {layout.gated, "Gate"},
        {layout.speedups, layout.suites ? "Speed-up of optimized" : "Speed-up of B"},
        {layout.latencies, model->in.run->traced ? "Latency, traced" : "Latency"},
        {true, layout.suites       ? "Counts, baseline → optimized"
               : model->in.against ? "Counts, A → B"
                                   : "Counts"},
        {layout.faster, "Faster still"},
        {layout.findings, "Costliest finding"},
    };
    html_table(to, "summary", layout.suites ? "Suite" : "Workload");
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (columns[i].shown) {
            html_heading(to, columns[i].heading, false);
        }
    }
    html_rows(to);
    for (size_t i = 0; i < model->subjects.count; i++) {
        write_row(page, &model->subjects.items[i], layout);
    }
    html_table_end(to);
    plot_speedups(page);
}
