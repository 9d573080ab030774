/* How a figure got from A to B: a bar for each, and between them the steps that moved it. */
#include <math.h>
#include <stdio.h>

#include "reports/charts/charts.h"

enum { WATERFALL_ROW = 24, LABEL_WIDTH = 210, FIGURE_WIDTH = 84 };

typedef struct {
    canvas *on;
    const char *metric;
    double base, pixels_per_unit;
    double y;
} waterfall_pen;

static double position(const waterfall_pen *pen, double value) {
    return FRAME_MARGIN + LABEL_WIDTH + 8 + fmax(0, value - pen->base) * pen->pixels_per_unit;
}

static void draw_bar(waterfall_pen *pen, const char *label, double from, double to, colour ink,
                     const char *sign) {
    double middle = pen->y + WATERFALL_ROW / 2.0;
    double left = position(pen, fmin(from, to));
    double right = fmax(position(pen, fmax(from, to)), left + 1.5);
    char figure[64];
    snprintf(figure, sizeof figure, "%s%s", sign,
             metric_format(pen->metric, fabs(to - from)).string);
    canvas_text(pen->on, *sign ? TEXT_LEFT : TEXT_STRONG, (point){FRAME_MARGIN, middle},
                LABEL_WIDTH, INK, label);
    canvas_box(pen->on, (point){left, middle - 8}, (point){right, middle + 8}, ink);
    canvas_text(pen->on, TEXT_LEFT, (point){right + 5, middle}, FIGURE_WIDTH, INK, figure);
    pen->y += WATERFALL_ROW;
}

static void draw_link(const waterfall_pen *pen, double level) {
    canvas_line(pen->on, LAYER_GRID, (point){position(pen, level), pen->y - 12},
                (point){position(pen, level), pen->y + 12}, INK_GREY);
}

static double draw_step(waterfall_pen *pen, const char *label, double level, double change) {
    draw_link(pen, level);
    draw_bar(pen, label, level, level + change, change > 0 ? INK_RED : INK_GREEN,
             change > 0 ? "+" : "−");
    return level + change;
}

void chart_waterfall(canvas *on, const chart_caption *caption, const waterfall *change) {
    double level = change->from;
    double lowest = fmin(change->from, change->to);
    double highest = fmax(change->from, change->to);
    for (size_t i = 0; i < change->count; i++) {
        level += change->steps[i].change;
        lowest = fmin(lowest, level);
        highest = fmax(highest, level);
    }
    if (change->count == 0 || !(highest > lowest)) {
        return;
    }
    /* Small steps would vanish beside two whole bars. */
    waterfall_pen pen = {on, change->metric, .base = fmax(0, lowest - (highest - lowest) / 4)};
    pen.y =
        frame_begin(on, FRAME_NARROW, caption,
                    pen.base > 0 ? "From A to B in one instance. The scale does not start at zero"
                                 : "From A to B in one instance");
    pen.pixels_per_unit =
        (FRAME_NARROW - FRAME_MARGIN - FIGURE_WIDTH - position(&pen, 0)) / (highest - pen.base);
    draw_bar(&pen, "A", 0, change->from, INK_GREY, "");
    level = change->from;
    for (size_t i = 0; i < change->count; i++) {
        level = draw_step(&pen, change->steps[i].label, level, change->steps[i].change);
    }
    if (fabs(change->to - level) > 1e-6 * highest) {
        draw_step(&pen, "the rest", level, change->to - level);
    }
    draw_link(&pen, change->to);
    draw_bar(&pen, "B", 0, change->to, INK_BLUE, "");
    frame_end(on, caption, pen.y);
}

void waterfall_offer(waterfall *change, const char *label, double moved) {
    size_t at = change->count;
    while (at > 0 && fabs(change->steps[at - 1].change) < fabs(moved)) {
        at--;
    }
    if (moved == 0 || at == WATERFALL_MOST_STEPS) {
        return;
    }
    change->count += change->count < WATERFALL_MOST_STEPS;
    memmove(&change->steps[at + 1], &change->steps[at],
            (change->count - 1 - at) * sizeof *change->steps);
    change->steps[at] = (waterfall_step){label, moved};
}
