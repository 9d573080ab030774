/* What the host and the device did during one instance, side above side. */
#include <math.h>

#include "reports/charts/charts.h"

enum { LABEL_EDGE = 142, LEFT = 150, RIGHT = FRAME_WIDE - FRAME_MARGIN, LANE = 17, BAR = 14 };
/* A side this many times shorter than the longest gets a scale of its own. */
enum { ZOOM_FROM = 12 };
enum { INK_IDLE = 0xf2d2c4 };

/* From the top. A side has the lanes in which something happened. */
static const struct {
    const char *label;
    span_kind kind;
    colour ink;
} lanes[] = {
    {"ranges", SPAN_RANGE, 0xccd4e0},   {"operators", SPAN_HOST_OP, 0xb4bcc7},
    {"launches", SPAN_LAUNCH, INK_SKY}, {"syncs", SPAN_SYNC, INK_RED},
    {"kernels", SPAN_KERNEL, INK_BLUE}, {"downloads", SPAN_D2H, INK_ORANGE},
    {"uploads", SPAN_H2D, INK_GREEN},   {"copies", SPAN_D2D, INK_PURPLE},
    {"memsets", SPAN_MEMSET, INK_GREY},
};

static bool is_on_device(span_kind kind) {
    return kind >= SPAN_KERNEL;
}

static double length_ns(const run_result *result) {
    double end = 0;
    for (size_t i = 0; i < result->timeline.count; i++) {
        end = fmax(end, (double)result->timeline.items[i].end_ns);
    }
    return end;
}

/* A source that sees the device always has a lane of kernels, if only to show that it is idle. */
static bool has_lane(const run_result *result, span_kind kind) {
    bool found = kind == SPAN_KERNEL && result_find_metric(result, "kernels");
    for (size_t i = 0; !found && i < result->timeline.count; i++) {
        found = result->timeline.items[i].kind == kind;
    }
    return found;
}

/* Shades the time in which the device did nothing at all. Spans are in order of their start. */
static void draw_idle(canvas *on, const run_result *result, const axis *x, double y) {
    double busy_until = x->start;
    for (size_t i = 0; i <= result->timeline.count; i++) {
        const result_span *span = i < result->timeline.count ? &result->timeline.items[i] : NULL;
        if (span && !is_on_device(span->kind)) {
            continue;
        }
        double from = axis_position(x, span ? (double)span->start_ns : length_ns(result));
        if (from > busy_until) {
            canvas_box(on, (point){busy_until, y - BAR / 2.0}, (point){from, y + BAR / 2.0},
                       INK_IDLE);
        }
        if (span) {
            busy_until = fmax(busy_until, axis_position(x, (double)span->end_ns));
        }
    }
}

static void draw_lane(canvas *on, const run_result *result, size_t lane, const axis *x, double y) {
    span_kind kind = lanes[lane].kind;
    bool named = kind == SPAN_RANGE || kind == SPAN_HOST_OP;
    canvas_text(on, TEXT_RIGHT, (point){LABEL_EDGE, y}, 100, INK_FAINT, lanes[lane].label);
    if (kind == SPAN_KERNEL) {
        draw_idle(on, result, x, y);
    }
    for (size_t i = 0; i < result->timeline.count; i++) {
        const result_span *span = &result->timeline.items[i];
        if (span->kind != kind) {
            continue;
        }
        double from = axis_position(x, (double)span->start_ns);
        double to = fmax(axis_position(x, (double)span->end_ns) - named, from + 1);
        /* A merged span has gaps that are not known, so it must not look solidly busy. */
        double half = span->events > 1 ? BAR / 4.0 : BAR / 2.0;
        canvas_box(on, (point){from, y - half}, (point){to, y + half}, lanes[lane].ink);
        if (named && span->events == 1 && span->name &&
            to - from > fmin(canvas_text_width(span->name) + 6, 90)) {
            canvas_text(on, TEXT_LEFT, (point){from + 3, y}, to - from - 6, INK, span->name);
        }
    }
}

/* Returns the y below its lanes. */
static double draw_half(canvas *on, const run_result *result, bool device, const axis *x,
                        double top) {
    double y = top;
    for (size_t lane = 0; lane < COUNT_OF(lanes); lane++) {
        if (is_on_device(lanes[lane].kind) == device && has_lane(result, lanes[lane].kind)) {
            draw_lane(on, result, lane, x, y + LANE / 2.0);
            y += LANE;
        }
    }
    if (y == top) {
        canvas_text(on, TEXT_LEFT, (point){LEFT + 4, y + LANE / 2.0}, 200, INK_FAINT,
                    "not recorded");
        y += LANE;
    }
    canvas_text(on, TEXT_LEFT, (point){FRAME_MARGIN, top + LANE / 2.0}, 60, INK,
                device ? "device" : "host");
    canvas_line(on, LAYER_GRID, (point){FRAME_MARGIN, top - 3}, (point){RIGHT, top - 3}, INK_GRID);
    return y + 6;
}

static void describe(const run_result *result, double zoom, text *line) {
    static const char *const metrics[] = {"kernels", "host_syncs", "d2h_copies", "h2d_copies",
                                          "d2d_copies"};
    text_append(line, units_duration(length_ns(result)).string);
    double busy_ns = typical_figure(result, "kernel_time_ns");
    if (busy_ns > 0) {
        text_format(line, "  ·  %s of kernel time", units_duration(busy_ns).string);
    }
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        double count = typical_figure(result, metrics[i]);
        if (count > 0) {
            text_format(line, "  ·  %s", count_phrase(metrics[i], count).string);
        }
    }
    if (zoom > 1) {
        text_format(line, "  ·  own scale, enlarged %s", units_factor(zoom).string);
    }
}

/* Returns the y below the side. */
static double draw_side(canvas *on, const report_side *side, double longest_ns, double y) {
    const run_result *result = side->result;
    double own_ns = length_ns(result);
    double shown_ns = own_ns * ZOOM_FROM < longest_ns ? own_ns : longest_ns;
    axis x = axis_linear((extent){0, shown_ns}, LEFT, RIGHT, 10, UNIT_NS);
    text line = {0};
    describe(result, longest_ns / shown_ns, &line);
    double room = fmin(canvas_text_width(side->label) * STRONG_SCALE + 1, 320);
    double after_label = fmax(LEFT, FRAME_MARGIN + room + 8);
    canvas_text(on, TEXT_STRONG, (point){FRAME_MARGIN, y + 10}, room, INK, side->label);
    canvas_text(on, TEXT_LEFT, (point){after_label, y + 10}, RIGHT - after_label, INK,
                text_string(&line));
    text_free(&line);
    double top = y + 25;
    double bottom = draw_half(on, result, true, &x, draw_half(on, result, false, &x, top)) - 3;
    frame_x_axis(on, &x, "latency_ns", top - 3, bottom);
    return bottom + 30;
}

void chart_timeline(canvas *on, const chart_caption *caption, const side_array *sides) {
    double longest_ns = 0;
    for (size_t i = 0; i < sides->count; i++) {
        longest_ns = fmax(longest_ns, length_ns(sides->items[i].result));
    }
    if (longest_ns == 0) {
        return;
    }
    double y =
        frame_begin(on, FRAME_WIDE, caption,
                    "One typical instance under the tracer, which slows the host. A thin bar "
                    "stands for several events and the gaps between them.");
    for (size_t i = 0; i < sides->count; i++) {
        if (length_ns(sides->items[i].result) > 0) {
            y = draw_side(on, &sides->items[i], longest_ns, y);
        }
    }
    point cursor = {LEFT, y};
    frame_legend(on, &cursor, DOT_SQUARE, INK_IDLE, "the device is idle");
    frame_end(on, caption, y + 6);
}
