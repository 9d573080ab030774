/* Trends: plots for the failing, the changed and the headline figures, and a sparkline for all. */
#include <math.h>

#include "reports/page/sections.h"

enum { MOST_PLOTS_OF_A_KIND = 12 };

/* Why a trend deserves a plot, most urgent first. */
typedef enum { WHY_CHECK, WHY_WORSE, WHY_BETTER, WHY_HEADLINE, WHY_NOT } plot_reason;

typedef struct {
    const report_trend *trend;
    plot_reason reason;
    size_t nights_since_step; /* SIZE_MAX without one */
} ranked_trend;

typedef ARRAY(ranked_trend) ranking;

static bool is_headline(const report_model *model, const report_trend *trend) {
    const report_subject *subject = model_subject_of(model, trend->result);
    if (!subject || !subject->lead || subject->lead->result != trend->result) {
        return false;
    }
    /* Trends start with latency where there is one. */
    return trend == history_find(&model->history, trend->result, NULL);
}

static plot_reason reason_of(const report_model *model, const report_trend *trend) {
    if (trend->check && (trend->check->state == CHECK_FAIL || trend->check->state == CHECK_WARN)) {
        return WHY_CHECK;
    }
    if (trend_moved_recently(trend)) {
        return trend->got_worse ? WHY_WORSE : WHY_BETTER;
    }
    return is_headline(model, trend) ? WHY_HEADLINE : WHY_NOT;
}

static int by_urgency(const void *left, const void *right) {
    const ranked_trend *a = left;
    const ranked_trend *b = right;
    if (a->reason != b->reason) {
        return (int)a->reason - (int)b->reason;
    }
    if (a->reason == WHY_CHECK) {
        return (a->trend->check > b->trend->check) - (a->trend->check < b->trend->check);
    }
    if (a->reason != WHY_HEADLINE && a->nights_since_step != b->nights_since_step) {
        return a->nights_since_step < b->nights_since_step ? -1 : 1;
    }
    return (a->trend > b->trend) - (a->trend < b->trend);
}

static ranking rank_trends(report_page *page) {
    const report_history *history = &page->model->history;
    ranking ranked = {0};
    for (size_t i = 0; i < history->trends.count; i++) {
        const report_trend *trend = &history->trends.items[i];
        const series_step *step = trend_last_step(trend);
        ranked_trend entry = {trend, reason_of(page->model, trend),
                              step ? trend->series->points.count - step->index : SIZE_MAX};
        page->body.exhausted |= !ARRAY_APPEND(&ranked, entry);
    }
    ARRAY_SORT(&ranked, by_urgency);
    return ranked;
}

static void write_step_cells(text *to, const report_trend *trend) {
    const metric_series *series = trend->series;
    const series_step *step = trend_last_step(trend);
    if (!step) {
        html(to, "<td data-v=\"\"></td><td data-v=\"\"></td>");
        return;
    }
    bool worse = trend->got_worse;
    html(to, "<td class=\"tight\" data-v=\"%.6g\"><span class=\"%s\">%s %s</span> <small>%s → %s",
         (worse ? 1 : -1) * fmin(fabs(step->change), 1e300), worse ? "worse" : "better",
         change_phrase(series->metric, step->before, step->after).string,
         worse ? "worse" : "better", metric_format(series->metric, step->before).string,
         metric_format(series->metric, step->after).string);
    const run_record *night = series->points.items[step->index].run;
    html(to, "</small></td><td class=\"tight\" data-v=\"%.0f\">", (double)night->created_ms);
    write_night(to, night);
    html(to, " <small>%s</small></td>", date_of(night->created_ms).string);
}

static void write_row(report_page *page, const report_trend *trend) {
    const metric_series *series = trend->series;
    text *to = &page->body;
    double now = trend->current ? series->points.items[series->points.count - 1].value : NAN;
    html(to, "<tr><th>");
    html_name(to, model_title(page->model, trend->result));
    html(to, " <span class=\"metric\">%s</span></th><td>", metric_label(series->metric));
    write_sparkline(to, trend);
    html(to, "</td>");
    html_metric(to, series->metric, now);
    if (isnan(trend->limit)) {
        html(to, "<td data-v=\"\"></td>");
    } else {
        html_number(to, trend->limit,
                    page_format(page, "%s %s", trend->limit_is_floor ? "≥" : "≤",
                                metric_format(series->metric, trend->limit).string));
    }
    write_step_cells(to, trend);
    html(to, "</tr>\n");
}

typedef bool trend_filter(const ranked_trend *entry);

/* One that breaks a rule is at the top of the page already. */
static bool got_worse(const ranked_trend *entry) {
    return entry->reason == WHY_WORSE;
}

static bool is_steady_count(const ranked_trend *entry) {
    return entry->trend->series->exact && entry->trend->steps.count == 0 &&
           entry->reason != WHY_CHECK;
}

static bool is_lively(const ranked_trend *entry) {
    return !is_steady_count(entry);
}

static size_t count_where(const ranking *ranked, trend_filter *wanted) {
    size_t count = 0;
    for (size_t i = 0; i < ranked->count; i++) {
        count += wanted(&ranked->items[i]);
    }
    return count;
}

static void write_table(report_page *page, const ranking *ranked, trend_filter *wanted, bool open,
                        const char *heading) {
    text *to = &page->body;
    size_t count = count_where(ranked, wanted);
    if (count == 0) {
        return;
    }
    write_fold(to, open, heading, count);
    html_table(to, "stacked named trends", "Figure|Trend|>Now|>Limit|Last step|Since");
    html_rows(to);
    for (size_t i = 0; i < ranked->count; i++) {
        if (wanted(&ranked->items[i])) {
            write_row(page, ranked->items[i].trend);
        }
    }
    html_table_end(to);
    html(to, "</details>\n");
}

void write_recent_steps(report_page *page) {
    ranking ranked = rank_trends(page);
    write_table(page, &ranked, got_worse, true,
                page_format(page, "Got worse in the last %d nights, with no check failing",
                            TREND_RECENT_NIGHTS));
    ARRAY_FREE(&ranked);
}

/* One change in the code steps many counts of a variant and its ranges on the same night. */
static bool repeats(const ranked_trend *entry, const ranked_trend *earlier) {
    return entry->reason != WHY_CHECK && entry->reason != WHY_HEADLINE &&
           entry->trend->series->exact && earlier->trend->series->exact &&
           entry->nights_since_step == earlier->nights_since_step &&
           results_are_kin(entry->trend->result, earlier->trend->result);
}

static void write_plots(report_page *page, const ranking *ranked) {
    size_t drawn[WHY_NOT] = {0};
    html(&page->body, "<div class=\"plots\">");
    for (size_t i = 0; i < ranked->count && ranked->items[i].reason != WHY_NOT; i++) {
        const report_trend *trend = ranked->items[i].trend;
        plot_reason reason = ranked->items[i].reason;
        if (i > 0 && repeats(&ranked->items[i], &ranked->items[i - 1])) {
            continue;
        }
        /* Changes for the better take what room those for the worse leave. */
        if (drawn[reason == WHY_BETTER ? WHY_WORSE : reason]++ < MOST_PLOTS_OF_A_KIND) {
            canvas marks = {0};
            chart_caption caption = page_caption(page, model_title(page->model, trend->result),
                                                 metric_label(trend->series->metric));
            chart_trend(&marks, &caption, trend);
            page_add_plot(page, &caption, &marks);
        }
    }
    html(&page->body, "</div>\n");
}

void write_history(report_page *page) {
    const report_history *history = &page->model->history;
    text *to = &page->body;
    html(to, "<section id=\"history\"><h2>History</h2>\n");
    if (history->trends.count == 0) {
        html(to, "<p class=\"lede\">%s</p></section>\n",
             string_equal(page->model->in.run->source, "ab")
                 ? "The sides of an A/B comparison have no history."
                 : "The store has no earlier night with these results on this device.");
        return;
    }
    html(to, "<p class=\"lede\">%s on this device, %s%s, up to this run.",
         plural(history->nights, "night").string,
         history->branch ? "of the branch " : "of any branch", history->branch);
    if (history->nights < STEPS_FEWEST_POINTS) {
        html(to, " Steps in times are looked for from %d nights on.", STEPS_FEWEST_POINTS);
    }
    html(to, "</p>\n");
    ranking ranked = rank_trends(page);
    write_plots(page, &ranked);
    write_table(page, &ranked, is_lively, true, "Times, and counts that have changed");
    write_table(page, &ranked, is_steady_count, false, "Counts that never changed");
    ARRAY_FREE(&ranked);
    html(to, "</section>\n");
}
