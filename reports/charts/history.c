/* One figure over the nights, with its levels, the commits of its steps, and its limit. */
#include <math.h>
#include <stdio.h>

#include "reports/charts/charts.h"

enum { PLOT_HEIGHT = 160, STEP_LABEL_ROW = 18, MOST_STEP_LABELS = 4, MOST_JOINED_NIGHTS = 100 };

static double value_at(const report_trend *trend, size_t index) {
    return trend->series->points.items[index].value;
}

static axis value_axis(const report_trend *trend, double top, double bottom) {
    extent range = extent_empty();
    for (size_t i = 0; i < trend->series->points.count; i++) {
        extent_add(&range, value_at(trend, i));
    }
    range = trend->series->exact ? range : extent_calmed(range);
    extent_add(&range, trend->limit);
    if (!trend->series->exact && extent_needs_logarithm(range)) {
        return axis_logarithmic(extent_padded(range, 0.08, true), bottom, top, 5);
    }
    const metric_info *known = metric_find(trend->series->metric);
    return axis_linear(extent_padded(range, 0.15, false), bottom, top, 5,
                       known ? known->unit : UNIT_NONE);
}

static void draw_points(canvas *on, const report_trend *trend, const axis *x, const axis *y) {
    size_t count = trend->series->points.count;
    double diameter = count > 300 ? 2.5 : count > 100 ? 3.5 : 5;
    point previous = {NAN, NAN};
    for (size_t i = 0; i < count; i++) {
        point at = {axis_position(x, (double)i), axis_position(y, value_at(trend, i))};
        if (count <= MOST_JOINED_NIGHTS && !(trend->series->exact && trend->steps.count > 0)) {
            canvas_line(on, LAYER_GRID, previous, at, 0xa9d0e8);
        }
        previous = at;
        if (i + 1 == count && trend->current) {
            bool failed = trend->check && trend->check->state == CHECK_FAIL;
            canvas_dot(on, at, DOT_DIAMOND, 11, failed ? INK_RED : INK);
        } else {
            canvas_dot(on, at, DOT_CIRCLE, diameter, ink_faded(INK_BLUE));
        }
    }
}

static void draw_levels(canvas *on, const report_trend *trend, const axis *x, const axis *y) {
    double from = x->start;
    for (size_t i = 0; i < trend->steps.count; i++) {
        const series_step *step = &trend->steps.items[i];
        double at = axis_position(x, (double)step->index - 0.5);
        double before = axis_position(y, step->before);
        double after = axis_position(y, step->after);
        bool last = i + 1 == trend->steps.count;
        point path[] = {{from, before}, {at, before}, {at, after}, {x->end, after}};
        canvas_path(on, LAYER_LINES, path, last ? 4 : 3, INK_BLUE);
        from = at;
    }
}

/* The newest steps get the room first. */
static void label_steps(canvas *on, const report_trend *trend, const axis *x, double top,
                        double bottom) {
    double free_until = on->width - FRAME_MARGIN;
    size_t labels = 0;
    for (size_t i = trend->steps.count; i-- > 0 && labels < MOST_STEP_LABELS;) {
        const series_step *step = &trend->steps.items[i];
        double at = axis_position(x, (double)step->index - 0.5);
        char label[128];
        snprintf(label, sizeof label, "%s at %s",
                 change_phrase(trend->series->metric, step->before, step->after).string,
                 night_name(trend->series->points.items[step->index].run).string);
        double width = canvas_text_width(label);
        double right = fmin(fmax(at + width / 2, FRAME_MARGIN + width), free_until);
        if (right < at || right - width < FRAME_MARGIN) {
            continue;
        }
        canvas_line(on, LAYER_GRID, (point){at, top - 4}, (point){at, bottom}, INK_GREY);
        canvas_text(on, TEXT_CENTRE, (point){right - width / 2, top - 13}, width, INK, label);
        free_until = right - width - 6;
        labels++;
    }
}

static void draw_limit(canvas *on, const report_trend *trend, const axis *x, const axis *y) {
    double at = axis_position(y, trend->limit);
    char label[96];
    snprintf(label, sizeof label, "limit %s %s", trend->limit_is_floor ? "≥" : "≤",
             metric_format(trend->series->metric, trend->limit).string);
    canvas_line(on, LAYER_DASHES, (point){x->start - 8, at}, (point){x->end + 8, at}, INK_RED);
    canvas_text(on, TEXT_LEFT, (point){x->start, at - 11}, 300, 0xb04a00, label);
}

static void label_nights(canvas *on, const report_trend *trend, const axis *x, double bottom) {
    size_t last = trend->series->points.count - 1;
    const struct {
        size_t index;
        canvas_layer alignment;
    } ticks[] = {{0, TEXT_LEFT}, {last, TEXT_RIGHT}, {last / 2, TEXT_CENTRE}};
    for (size_t i = 0; i < (last >= 4 ? 3U : 2U); i++) {
        const run_record *night = trend->series->points.items[ticks[i].index].run;
        double at = axis_position(x, (double)ticks[i].index);
        canvas_line(on, LAYER_GRID, (point){at, bottom}, (point){at, bottom + 5}, INK_GREY);
        canvas_text(on, ticks[i].alignment, (point){at, bottom + 14}, 120, INK_FAINT,
                    date_of(night->created_ms).string);
        /* A commit in the middle could be taken for that of a step nearby. */
        if (ticks[i].alignment != TEXT_CENTRE) {
            canvas_text(on, ticks[i].alignment, (point){at, bottom + 30}, 120, INK_FAINT,
                        night_name(night).string);
        }
    }
}

void chart_trend(canvas *on, const chart_caption *caption, const report_trend *trend) {
    const metric_series *series = trend->series;
    if (series->points.count < 2) {
        return;
    }
    double top = 64 + (trend->steps.count > 0 ? STEP_LABEL_ROW : 0);
    double bottom = top + PLOT_HEIGHT;
    axis y = value_axis(trend, top, bottom);
    char explanation[160];
    snprintf(explanation, sizeof explanation, "%s; %s is better%s%s%s",
             plural(series->points.count, "night").string,
             series->higher_is_better ? "higher" : "lower", y.logarithmic ? "; log scale" : "",
             trend->current ? "; this run (diamond): " : "",
             trend->current
                 ? metric_format(series->metric, value_at(trend, series->points.count - 1)).string
                 : "");
    frame_begin(on, FRAME_NARROW, caption, explanation);
    double left = FRAME_MARGIN + frame_y_axis_width(&y, series->metric);
    double right = FRAME_NARROW - FRAME_MARGIN;
    axis x = axis_linear((extent){0, (double)series->points.count - 1}, left + 8, right - 8, 1,
                         UNIT_COUNT);
    frame_y_axis(on, &y, series->metric, left, right);
    draw_points(on, trend, &x, &y);
    draw_levels(on, trend, &x, &y);
    label_steps(on, trend, &x, top, bottom);
    draw_limit(on, trend, &x, &y);
    label_nights(on, trend, &x, bottom);
    frame_end(on, caption, bottom + 38);
}
