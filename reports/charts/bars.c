/* Counts side by side, and time by kind of kernel. */
#include <math.h>
#include <stdio.h>

#include "reports/charts/charts.h"

double chart_label_edge(const side_array *sides, double most_width) {
    double width = 0;
    for (size_t i = 0; i < sides->count; i++) {
        width = fmax(width, canvas_text_width(sides->items[i].label));
    }
    return FRAME_MARGIN + fmin(width, most_width) + 10;
}

void chart_label_side(canvas *on, const report_side *side, double edge, double y) {
    canvas_text(on, TEXT_LEFT, (point){FRAME_MARGIN, y}, edge - FRAME_MARGIN - 9, INK, side->label);
}

enum { COUNT_ROW = 21, COUNT_HEADING = 24 };

static void draw_count(canvas *on, const side_array *sides, const char *metric, point corner,
                       double width) {
    double largest = 0;
    double text_width = 0;
    for (size_t i = 0; i < sides->count; i++) {
        double value = typical_figure(sides->items[i].result, metric);
        largest = fmax(largest, value);
        text_width = fmax(text_width, canvas_text_width(metric_format(metric, value).string));
    }
    canvas_text(on, TEXT_STRONG, (point){corner.x, corner.y + 10}, width, INK,
                metric_label(metric));
    for (size_t i = 0; i < sides->count; i++) {
        double value = typical_figure(sides->items[i].result, metric);
        double y = corner.y + COUNT_HEADING + COUNT_ROW * ((double)i + 0.5);
        double length = value > 0 ? fmax(1.5, value / largest * (width - text_width - 16)) : 0;
        if (length > 0) {
            canvas_box(on, (point){corner.x, y - 7}, (point){corner.x + length, y + 7},
                       sides->items[i].ink);
        }
        canvas_text(on, TEXT_LEFT, (point){corner.x + length + 5, y}, width,
                    isnan(value) ? INK_FAINT : INK,
                    isnan(value) ? "not measured" : metric_format(metric, value).string);
    }
    double top = corner.y + COUNT_HEADING;
    canvas_line(on, LAYER_GRID, (point){corner.x, top},
                (point){corner.x, top + COUNT_ROW * (double)sides->count}, INK_GREY);
}

void chart_counts(canvas *on, const chart_caption *caption, const side_array *sides) {
    const run_result *results[CHART_MOST_SIDES];
    const char *metrics[4];
    for (size_t i = 0; i < sides->count; i++) {
        results[i] = sides->items[i].result;
    }
    size_t count = counts_that_differ(results, sides->count, metrics, COUNT_OF(metrics));
    if (count == 0) {
        return;
    }
    double y = frame_begin(on, FRAME_NARROW, caption, "Counts that differ, each on its own scale");
    double edge = chart_label_edge(sides, 150);
    double width = (FRAME_NARROW - FRAME_MARGIN - edge) / (count > 1 ? 2 : 1);
    for (size_t first = 0; first < count; first += 2) {
        for (size_t i = 0; i < sides->count; i++) {
            chart_label_side(on, &sides->items[i], edge,
                             y + COUNT_HEADING + COUNT_ROW * ((double)i + 0.5));
        }
        draw_count(on, sides, metrics[first], (point){edge, y}, width);
        if (first + 1 < count) {
            draw_count(on, sides, metrics[first + 1], (point){edge + width, y}, width);
        }
        y += COUNT_HEADING + COUNT_ROW * (double)sides->count + 8;
    }
    frame_end(on, caption, y - 4);
}

/* Neighbours differ in lightness too. The last is for all remaining kinds. */
static const colour kind_inks[] = {INK_BLUE,   INK_ORANGE, INK_GREEN, INK_SKY,
                                   INK_PURPLE, INK_RED,    0xc3c9d2};
enum { NAMED_KINDS = COUNT_OF(kind_inks) - 1, KIND_ROW = 32 };

/* The kinds with the largest shares, largest first. */
static size_t choose_kinds(const kind_times *times, size_t count, kernel_kind *chosen) {
    double shares[KERNEL_KINDS] = {0};
    for (size_t i = 0; i < count; i++) {
        for (int kind = 0; kind < KERNEL_KINDS && times[i].total_ns > 0; kind++) {
            shares[kind] += times[i].time_ns[kind] / times[i].total_ns;
        }
    }
    shares[KERNEL_OTHER] = 0;
    for (size_t found = 0; found < NAMED_KINDS; found++) {
        int best = 0;
        for (int kind = 1; kind < KERNEL_KINDS; kind++) {
            best = shares[kind] > shares[best] ? kind : best;
        }
        if (shares[best] < 0.005) {
            return found;
        }
        chosen[found] = (kernel_kind)best;
        shares[best] = 0;
    }
    return NAMED_KINDS;
}

double chart_share(canvas *on, point at, double share, double whole_width, colour fill) {
    double width = share * whole_width;
    char label[16];
    snprintf(label, sizeof label, "%.0f%%", share * 100);
    if (width > 0.5) {
        canvas_box(on, (point){at.x, at.y - 12}, (point){at.x + fmax(width - 1, 0.5), at.y + 12},
                   fill);
    }
    if (width > canvas_text_width(label) + 2) {
        canvas_text(on, TEXT_CENTRE, (point){at.x + width / 2, at.y}, width, ink_on(fill), label);
    }
    return at.x + width;
}

void chart_kinds(canvas *on, const chart_caption *caption, const side_array *sides) {
    kind_times times[CHART_MOST_SIDES];
    kernel_kind kinds[NAMED_KINDS];
    for (size_t i = 0; i < sides->count; i++) {
        times[i] = result_kind_times(sides->items[i].result);
    }
    size_t kind_count = choose_kinds(times, sides->count, kinds);
    if (kind_count == 0) {
        return;
    }
    double y = frame_begin(on, FRAME_NARROW, caption, "Share of traced kernel time, and its total");
    double edge = chart_label_edge(sides, 150);
    double width = FRAME_NARROW - FRAME_MARGIN - 64 - edge;
    bool with_rest = false;
    for (size_t i = 0; i < sides->count; i++, y += KIND_ROW) {
        point at = {edge, y + KIND_ROW / 2.0};
        chart_label_side(on, &sides->items[i], edge, at.y);
        if (times[i].total_ns == 0) {
            canvas_text(on, TEXT_LEFT, at, width, INK_FAINT, "no kernel time recorded");
            continue;
        }
        double rest = 1;
        for (size_t k = 0; k < kind_count; k++) {
            double share = times[i].time_ns[kinds[k]] / times[i].total_ns;
            at.x = chart_share(on, at, share, width, kind_inks[k]);
            rest -= share;
        }
        chart_share(on, at, rest, width, kind_inks[NAMED_KINDS]);
        with_rest |= rest * width > 0.5;
        canvas_text(on, TEXT_RIGHT, (point){FRAME_NARROW - FRAME_MARGIN, at.y}, 64, INK,
                    units_duration(times[i].total_ns).string);
    }
    point cursor = {FRAME_MARGIN, y + 16};
    for (size_t k = 0; k < kind_count; k++) {
        frame_legend(on, &cursor, DOT_SQUARE, kind_inks[k], kernel_kind_label(kinds[k]));
    }
    if (with_rest) {
        frame_legend(on, &cursor, DOT_SQUARE, kind_inks[NAMED_KINDS], "the rest");
    }
    frame_end(on, caption, cursor.y + 10);
}
