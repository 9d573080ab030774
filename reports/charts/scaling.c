/* Latency against one parameter. */
#include <math.h>

#include "reports/charts/charts.h"
#include "result/order.h"

enum { MOST_POINTS = 64, PLOT_HEIGHT = 190 };

static const dot_shape shapes[] = {DOT_CIRCLE, DOT_SQUARE, DOT_UP, DOT_DIAMOND, DOT_DOWN};

/* NaN where either is missing. */
static point sample_of(const report_side *side, const char *key) {
    const char *written = key_values_find(&side->result->params, key);
    point sample = {.y = typical_figure(side->result, "latency_ns")};
    if (!written || !string_to_real(written, &sample.x) || isnan(sample.y)) {
        return (point){NAN, NAN};
    }
    return sample;
}

static int by_x(const void *a, const void *b) {
    return number_order(((const point *)a)->x, ((const point *)b)->x);
}

static void draw_curve(canvas *on, const side_array *sides, size_t first, const char *key,
                       const axis *x, const axis *y, dot_shape shape) {
    point points[MOST_POINTS];
    size_t count = 0;
    for (size_t i = first; i < sides->count && count < MOST_POINTS; i++) {
        point sample = sample_of(&sides->items[i], key);
        if (string_equal(sides->items[i].label, sides->items[first].label) && !isnan(sample.x)) {
            points[count] = (point){axis_position(x, sample.x), axis_position(y, sample.y)};
            canvas_dot(on, points[count++], shape, 9, sides->items[first].ink);
        }
    }
    qsort(points, count, sizeof *points, by_x);
    canvas_path(on, LAYER_LINES, points, count, sides->items[first].ink);
}

static bool starts_curve(const side_array *sides, size_t index) {
    for (size_t i = 0; i < index; i++) {
        if (string_equal(sides->items[i].label, sides->items[index].label)) {
            return false;
        }
    }
    return true;
}

/* Ticks at the values that were run say more than round ones. */
static void tick_at_samples(axis *x, const side_array *sides, const char *key) {
    axis marked = *x;
    marked.tick_count = 0;
    for (double last = -INFINITY;;) {
        double next = INFINITY;
        for (size_t i = 0; i < sides->count; i++) {
            double value = sample_of(&sides->items[i], key).x;
            next = value > last ? fmin(next, value) : next;
        }
        if (isinf(next)) {
            *x = marked;
            return;
        }
        if (marked.tick_count == AXIS_MOST_TICKS) {
            return;
        }
        marked.ticks[marked.tick_count++] = last = next;
    }
}

void chart_scaling(canvas *on, const chart_caption *caption, const side_array *sides,
                   const char *key) {
    extent across = extent_empty();
    extent up = extent_empty();
    for (size_t i = 0; i < sides->count; i++) {
        point sample = sample_of(&sides->items[i], key);
        extent_add(&across, sample.x);
        extent_add(&up, sample.y);
    }
    if (!(across.low < across.high)) {
        return;
    }
    bool logarithmic = across.low > 0 && extent_needs_logarithm(up);
    double top = frame_begin(on, FRAME_NARROW, caption,
                             logarithmic ? "Median latency; log scales" : "Median latency");
    double bottom = top + PLOT_HEIGHT;
    double right = FRAME_NARROW - FRAME_MARGIN;
    axis y = logarithmic ? axis_logarithmic(extent_padded(up, 0.06, true), bottom, top, 6)
                         : axis_linear((extent){0, up.high * 1.06}, bottom, top, 5, UNIT_NS);
    double left = FRAME_MARGIN + frame_y_axis_width(&y, "latency_ns");
    axis x = logarithmic ? axis_logarithmic(across, left + 14, right - 14, 6)
                         : axis_linear(across, left + 14, right - 14, 6, UNIT_NONE);
    tick_at_samples(&x, sides, key);
    frame_y_axis(on, &y, "latency_ns", left, right);
    frame_x_axis(on, &x, NULL, top, bottom);
    canvas_text(on, TEXT_CENTRE, (point){(left + right) / 2, bottom + 30}, 300, INK_FAINT, key);
    point cursor = {FRAME_MARGIN, bottom + 52};
    for (size_t i = 0, curves = 0; i < sides->count && curves < CHART_MOST_SIDES; i++) {
        if (starts_curve(sides, i)) {
            dot_shape shape = shapes[curves++ % COUNT_OF(shapes)];
            draw_curve(on, sides, i, key, &x, &y, shape);
            frame_legend(on, &cursor, shape, sides->items[i].ink, sides->items[i].label);
        }
    }
    frame_end(on, caption, cursor.y + 10);
}
