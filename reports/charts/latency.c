/* Latency distributions, and speed-ups with their intervals. */
#include <math.h>
#include <stdio.h>

#include "reports/charts/charts.h"

enum { LATENCY_ROW = 44, SPEEDUP_ROW = 24, MOST_DOTS = 400, OUTLIER_FACTOR = 3 };

static void draw_distribution(canvas *on, const report_side *side, const axis *x, double y) {
    const run_result *result = side->result;
    size_t stride = result->samples.count / MOST_DOTS + 1;
    for (size_t i = 0; i < result->samples.count; i += stride) {
        /* Multiples of the golden ratio spread the dots evenly, and the same way every time. */
        double spread = fmod((double)i * 0.6180339887, 1) - 0.5;
        double wall_ns = result->samples.items[i].wall_ns;
        point at = {axis_position(x, wall_ns), y + spread * 22};
        if (wall_ns > x->high) {
            canvas_dot(on, at, DOT_UP, 7, side->ink);
        } else {
            canvas_dot(on, at, DOT_CIRCLE, 5, ink_faded(side->ink));
        }
    }
    extent range = result_latency_extent(result);
    if (range.low <= range.high && (result->samples.count == 0 || stride > 1)) {
        canvas_box(on, (point){axis_position(x, range.low) - 1, y - 3},
                   (point){axis_position(x, range.high) + 1, y + 3}, side->ink);
    }
    double median = typical_figure(result, "latency_ns");
    double at = axis_position(x, median);
    canvas_line(on, LAYER_LINES, (point){at, y - 15}, (point){at, y + 15}, INK);
    canvas_text(on, TEXT_RIGHT, (point){FRAME_NARROW - FRAME_MARGIN, y}, 70,
                isnan(median) ? INK_FAINT : INK,
                isnan(median) ? "not timed" : units_duration(median).string);
}

void chart_latency(canvas *on, const chart_caption *caption, const side_array *sides) {
    extent range = extent_empty();
    bool spread = false;
    bool sampled = false;
    double slowest = 0;
    for (size_t i = 0; i < sides->count; i++) {
        extent own = result_latency_extent(sides->items[i].result);
        spread |= own.low < own.high;
        sampled |= sides->items[i].result->samples.count > 0;
        extent_add(&range, own.low);
        double median = typical_figure(sides->items[i].result, "latency_ns");
        /* One stalled sample must not squeeze all the others into a corner. */
        bool has_samples = sides->items[i].result->samples.count > 0;
        extent_add(&range, has_samples ? fmin(own.high, OUTLIER_FACTOR * median) : own.high);
        extent_add(&range, median);
        slowest = fmax(slowest, own.high);
    }
    if (!spread) {
        return;
    }
    bool logarithmic = extent_needs_logarithm(range);
    range = extent_padded(sampled ? range : extent_calmed(range), 0.06, logarithmic);
    char explanation[128];
    snprintf(explanation, sizeof explanation, "%s and the median%s%s",
             sampled ? "Each sample" : "Fastest to slowest instance,",
             logarithmic ? "; log scale" : "",
             slowest > range.high ? "; a triangle lies beyond the scale" : "");
    double top = frame_begin(on, FRAME_NARROW, caption, explanation);
    double edge = chart_label_edge(sides, 150);
    double right = FRAME_NARROW - FRAME_MARGIN - 72;
    axis x = logarithmic ? axis_logarithmic(range, edge, right, 6)
                         : axis_linear(range, edge, right, 5, UNIT_NS);
    double bottom = top + LATENCY_ROW * (double)sides->count;
    frame_x_axis(on, &x, "latency_ns", top, bottom);
    for (size_t i = 0; i < sides->count; i++) {
        double y = top + LATENCY_ROW * ((double)i + 0.5);
        chart_label_side(on, &sides->items[i], edge, y);
        draw_distribution(on, &sides->items[i], &x, y);
    }
    frame_end(on, caption, bottom + 22);
}

static void draw_speedup(canvas *on, const report_side *side, const axis *x, double y) {
    speedup gain = result_speedup(side->result);
    double one = axis_position(x, 1);
    double at = axis_position(x, gain.factor);
    canvas_box(on, (point){one, y - 7}, (point){at, y + 7}, side->ink);
    double low = axis_position(x, gain.low);
    double high = axis_position(x, gain.high);
    canvas_line(on, LAYER_LINES, (point){low, y}, (point){high, y}, INK);
    canvas_line(on, LAYER_LINES, (point){low, y - 4}, (point){low, y + 4}, INK);
    canvas_line(on, LAYER_LINES, (point){high, y - 4}, (point){high, y + 4}, INK);
    char label[96];
    snprintf(label, sizeof label, "%s%s", gain.verdict == PAIRED_INCONCLUSIVE ? "? " : "",
             units_factor(gain.factor).string);
    canvas_text(on, TEXT_RIGHT, (point){FRAME_NARROW - FRAME_MARGIN, y}, 70, INK, label);
}

void chart_speedups(canvas *on, const chart_caption *caption, const side_array *sides) {
    if (sides->count == 0) {
        return;
    }
    extent range = {1, 1.05};
    for (size_t i = 0; i < sides->count; i++) {
        speedup gain = result_speedup(sides->items[i].result);
        extent_add(&range, gain.factor);
        extent_add(&range, gain.low);
        extent_add(&range, gain.high);
    }
    double top = frame_begin(on, FRAME_NARROW, caption,
                             "Median and its interval; log scale; ? marks an inconclusive one");
    double edge = chart_label_edge(sides, 200);
    double bottom = top + SPEEDUP_ROW * (double)sides->count;
    axis x = axis_logarithmic(extent_padded(range, 0.03, true), edge,
                              FRAME_NARROW - FRAME_MARGIN - 64, 6);
    frame_x_axis(on, &x, NULL, top, bottom);
    double one = axis_position(&x, 1);
    canvas_line(on, LAYER_GRID, (point){one, top}, (point){one, bottom}, INK_FAINT);
    for (size_t i = 0; i < sides->count; i++) {
        double y = top + SPEEDUP_ROW * ((double)i + 0.5);
        chart_label_side(on, &sides->items[i], edge, y);
        draw_speedup(on, &sides->items[i], &x, y);
    }
    frame_end(on, caption, bottom + 22);
}
