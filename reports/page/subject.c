/* The section of one suite or workload. */
#include <math.h>

#include "reports/page/sections.h"

/* Each plot takes gnuplot about a tenth of a second, so a large run has them for its first few. */
enum { MOST_PLOTTED_SUBJECTS = 12, MOST_CURVES = 3 };

static void plot_sides(report_page *page, const report_subject *subject, side_chart *chart,
                       const char *topic) {
    side_array sides = subject->sides;
    if (sides.count > CHART_MOST_SIDES) {
        topic = page_format(page, "%s (%d of %zu)", topic, CHART_MOST_SIDES, sides.count);
        sides.count = CHART_MOST_SIDES;
    }
    canvas marks = {0};
    chart_caption caption = page_caption(page, subject->focus, topic);
    chart(&marks, &caption, &sides);
    page_add_plot(page, &caption, &marks);
}

static void plot_scaling(report_page *page, const report_subject *subject) {
    const key_values *params = &subject->lead->result->params;
    for (size_t i = 0, curves = 0; i < params->count && curves < MOST_CURVES; i++) {
        const char *key = params->items[i].key;
        side_array curve = {0};
        failure why;
        page->body.exhausted |=
            subject_scaling(page->model, subject, key, &curve, &why) != STATUS_OK;
        if (curve.count > 0) {
            canvas marks = {0};
            chart_caption caption =
                page_caption(page, subject->about->name, page_format(page, "scaling with %s", key));
            chart_scaling(&marks, &caption, &curve, key);
            page_add_plot(page, &caption, &marks);
            curves++;
        }
        ARRAY_FREE(&curve);
    }
}

static void write_published(report_page *page, const report_subject *subject) {
    const run_subject *about = subject->about;
    text *to = &page->body;
    if (!about->published_result && !(about->published_speedup > 0)) {
        return;
    }
    html(to,
         "<div class=\"published\"><div><h3>Published <small>not measured here</small></h3><p>");
    if (about->published_speedup > 0) {
        html(to, "<b>%s</b> ", units_factor(about->published_speedup).string);
    }
    html(to, "on %s</p>",
         about->published_hardware ? about->published_hardware : "unstated hardware");
    if (about->published_result) {
        html(to, "<p>%s</p>", about->published_result);
    }
    if (about->published_source) {
        html(to, "<p><small>%s</small></p>", about->published_source);
    }
    const run_record *run = page->model->in.run;
    speedup ours = subject->lead ? result_speedup(subject->lead->result) : (speedup){0};
    html(to, "</div><div><h3>This run</h3><p>");
    if (ours.paired) {
        html(to, "<b>%s</b> %s", units_factor(ours.factor).string,
             ours.verdict == PAIRED_INCONCLUSIVE ? "(inconclusive) " : "");
    } else {
        html(to, "No speed-up was measured ");
    }
    html(to, "on %s</p>", describe_device(page, run));
    if (string_equal(run->device_kind, "cpu")) {
        html(to, "<p>These are CPU times. They neither confirm nor contradict a GPU result.</p>");
    }
    html(to, "</div></div>\n");
}

static void write_plots(report_page *page, const report_subject *subject) {
    bool traced = page->model->in.run->traced;
    html(&page->body, "<div class=\"plots\">");
    plot_sides(page, subject, chart_counts, "counts");
    plot_sides(page, subject, chart_latency, traced ? "traced latency" : "latency");
    plot_sides(page, subject, chart_kinds, "time by kind of kernel");
    plot_scaling(page, subject);
    write_published(page, subject);
    html(&page->body, "</div><div class=\"plots\">");
    plot_sides(page, subject, chart_account, "where the GPU's time went");
    plot_sides(page, subject, chart_timeline, "timeline");
    html(&page->body, "</div>\n");
}

static void write_faults(report_page *page, const report_subject *subject) {
    static const char *const phrases[] = {[RESULT_WRONG] = "gave a wrong answer",
                                          [RESULT_ERROR] = "did not finish",
                                          [RESULT_INCOMPLETE] = "has counts that are lower bounds",
                                          [RESULT_SKIPPED] = "was skipped"};
    for (size_t i = 0; i < subject->results.count; i++) {
        const run_result *result = subject->results.items[i];
        if (result->state != RESULT_OK && !result->range) {
            html(&page->body, "<p class=\"note\"><b>%s</b> %s%s%s</p>\n",
                 model_title(page->model, result), phrases[result->state],
                 result->message ? ": " : "", result->message);
        }
    }
}

static void write_subject(report_page *page, const report_subject *subject, bool with_plots) {
    text *to = &page->body;
    html(to, "<section id=\"%s\"><h2>%s ", subject->anchor, subject->about->name);
    if (subject->state != CHECK_STATES) {
        write_state(to, subject->state);
    }
    html(to, "</h2>\n");
    if (subject->about->summary) {
        html(to, "<p class=\"lede\">%s</p>\n", subject->about->summary);
    }
    write_faults(page, subject);
    bool ran = subject->lead && subject->lead->result->state != RESULT_SKIPPED;
    if (ran) {
        if (!string_equal(subject->focus, subject->about->name)) {
            html(to, "<p class=\"lede\">Plots and the first tables show <b>%s</b>%s.</p>\n",
                 subject->focus,
                 subject->lead->result->instances > 1 ? ", by its median instance" : "");
        }
        write_speed_table(page, subject);
    }
    write_peer_table(page, subject);
    write_unknown_reads(page, subject);
    (ran && with_plots ? write_plots : write_published)(page, subject);
    write_findings(page, subject);
    write_count_table(page, subject);
    write_result_table(page, subject);
    write_account_table(page, subject);
    write_origin_tables(page, subject);
    write_kernel_tables(page, subject);
    html(to, "</section>\n");
}

void write_subjects(report_page *page) {
    const report_model *model = page->model;
    for (size_t i = 0; i < model->subjects.count; i++) {
        if (i == MOST_PLOTTED_SUBJECTS && !page->why_no_plots) {
            html(&page->body,
                 "<p class=\"note\">The first %d sections have plots; the other %zu have tables "
                 "alone.</p>\n",
                 MOST_PLOTTED_SUBJECTS, model->subjects.count - i);
        }
        write_subject(page, &model->subjects.items[i],
                      i < MOST_PLOTTED_SUBJECTS && !page->why_no_plots);
    }
}
