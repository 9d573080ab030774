/* Small pieces that several sections use. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "reports/page/sections.h"
#include "stats/median.h"

void write_state(text *to, check_state state) {
    static const struct {
        const char *class, *mark, *word;
    } looks[CHECK_STATES + 1] = {
        [CHECK_FAIL] = {"fail", "✕", "failed"},      [CHECK_UNKNOWN] = {"unknown", "?", "unknown"},
        [CHECK_WARN] = {"warn", "!", "warning"},     [CHECK_PASS] = {"pass", "✓", "passed"},
        [CHECK_STATES] = {"none", "–", "no checks"},
    };
    html(to, "<span class=\"state %s\"><i aria-hidden=\"true\">%s</i>%s</span>", looks[state].class,
         looks[state].mark, looks[state].word);
}

void write_state_cell(text *to, check_state state) {
    html(to, "<td class=\"tight\" data-v=\"%d\">", (int)state);
    write_state(to, state);
    html(to, "</td>");
}

/* Near 1, three digits would print both ends of a tight interval alike. */
static short_text interval_end(double factor, speedup gain) {
    short_text end = units_factor(factor);
    if (gain.high - gain.low < 0.02 && gain.low >= 0.1 && gain.high < 10) {
        snprintf(end.string, sizeof end.string, "%.3f", factor);
    } else {
        end.string[strlen(end.string) - strlen("×")] = '\0';
    }
    return end;
}

void write_speedup_cell(text *to, speedup gain) {
    if (isnan(gain.factor)) {
        html(to, "<td class=\"speedup faint\" data-v=\"\">–</td>");
        return;
    }
    html(to, "<td class=\"speedup\" data-v=\"%.6g\"><b>%s</b> <small>", gain.factor,
         units_factor(gain.factor).string);
    if (isnan(gain.low)) {
        html(to, gain.paired ? "too few pairs" : "separate runs, no interval");
    } else {
        html(to, "%s–%s", interval_end(gain.low, gain).string,
             interval_end(gain.high, gain).string);
    }
    html(to, "</small>");
    if (gain.paired && gain.verdict != PAIRED_FASTER) {
        html(to, " <small class=\"%s\">%s</small>",
             gain.verdict == PAIRED_SLOWER ? "worse" : "word", paired_verdict_name(gain.verdict));
    }
    html(to, "</td>");
}

void write_time_and_share(text *to, double time_ns, double total_ns) {
    html(to, "<td class=\"n\" data-v=\"%.12g\">%s <small class=\"share\">%.0f%%</small></td>",
         time_ns, units_duration(time_ns).string, total_ns > 0 ? 100 * time_ns / total_ns : 0);
}

void write_change_cell(text *to, const char *metric, double from, double to_value) {
    if (from == to_value) {
        html(to, "<td class=\"n\" data-v=\"0\"></td>");
        return;
    }
    html_number(to, from != 0 ? (to_value - from) / fabs(from) : to_value * INFINITY,
                change_phrase(metric, from, to_value).string);
}

void write_night(text *to, const run_record *night) {
    if (night->commit) {
        html(to, "<code title=\"%s\">%s</code>", night->commit, night_name(night).string);
    } else {
        html(to, "%s", night_name(night).string);
    }
    if (night->commit && night->dirty) {
        html(to, " <small>with uncommitted changes</small>");
    }
}

enum { SPARK_WIDTH = 120, SPARK_HEIGHT = 24, SPARK_POINTS = 60, SPARK_MOST_POOLED = 256 };

/* The median of a stretch of nights; but a count's outlier is news, not noise. */
static double spark_value(const metric_series *series, size_t from, size_t to) {
    double values[SPARK_MOST_POOLED];
    size_t count = 0;
    double highest = -INFINITY;
    for (size_t i = from; i < to; i++) {
        highest = fmax(highest, series->points.items[i].value);
        if (count < SPARK_MOST_POOLED) {
            values[count++] = series->points.items[i].value;
        }
    }
    return series->exact ? highest : median_sorting(values, count);
}

void write_sparkline(text *to, const report_trend *trend) {
    const metric_series *series = trend->series;
    size_t nights = series->points.count;
    size_t count = nights < SPARK_POINTS ? nights : SPARK_POINTS;
    double values[SPARK_POINTS];
    extent range = extent_empty();
    for (size_t i = 0; i < count; i++) {
        /* The newest night keeps a point of its own. */
        values[i] = i + 1 == count ? series->points.items[nights - 1].value
                                   : spark_value(series, i * (nights - 1) / (count - 1),
                                                 (i + 1) * (nights - 1) / (count - 1));
        extent_add(&range, values[i]);
    }
    range = series->exact ? range : extent_calmed(range);
    axis y = axis_linear(range, SPARK_HEIGHT - 3, 3, 1, UNIT_NONE);
    html(to, "<svg class=\"spark\" viewBox=\"0 0 %d %d\" aria-hidden=\"true\"><path d=\"M",
         SPARK_WIDTH + 4, SPARK_HEIGHT);
    double at = 0;
    for (size_t i = 0; i < count; i++) {
        at = axis_position(&y, values[i]);
        if (i == 0 || i + 1 == count || values[i] != values[i - 1] || values[i] != values[i + 1]) {
            html(to, " %zu %.1f", count > 1 ? i * SPARK_WIDTH / (count - 1) : SPARK_WIDTH, at);
        }
    }
    html(to, "\"/><circle cx=\"%d\" cy=\"%.1f\" r=\"2.5\"/></svg>", SPARK_WIDTH, at);
}

void write_fold(text *to, bool open, const char *heading, size_t count) {
    html(to, open ? "<details class=\"fold\" open>" : "<details class=\"fold\">");
    html(to, "<summary>%s <small>%s</small></summary>\n", heading,
         units_count((double)count).string);
}

void write_left_out(text *to, size_t rows, size_t shown, const char *command) {
    if (rows > shown) {
        html(to, "<p class=\"aside\">%s more: <code>kgate %s</code> lists them.</p>\n",
             units_count((double)(rows - shown)).string, command);
    }
}

const char *describe_device(report_page *page, const run_record *run) {
    const char *unnamed = string_equal(run->device_kind, "cpu")
                              ? "CPU"
                              : page_format(page, "%s device", run->device_kind);
    return page_format(page, "%s%s%s", run->device_name ? run->device_name : unnamed,
                       run->size ? " · size " : "", run->size ? run->size : "");
}

const char *describe_run(report_page *page, const run_record *run) {
    const char *name = run->label ? run->label : run->group;
    return name ? page_format(page, "run %" PRId64 " (%s)", run->id, name)
                : page_format(page, "run %" PRId64, run->id);
}
