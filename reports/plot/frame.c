#include "reports/plot/frame.h"

#include <math.h>

/* A long title gives up the middle of its subject before any of its topic. */
static void draw_title(canvas *on, const chart_caption *caption, double room) {
    text title = {0};
    double subject_room = room / TITLE_SCALE - canvas_text_width(caption->topic) - 10;
    canvas_fit_text(&title, caption->subject, fmax(subject_room, 120));
    text_format(&title, "%s%s", title.length > 0 ? ": " : "", caption->topic);
    canvas_text(on, TEXT_TITLE, (point){FRAME_MARGIN, 23}, room, INK, text_string(&title));
    text_free(&title);
}

double frame_begin(canvas *on, int width, const chart_caption *caption, const char *explanation) {
    const double tag_width = 72;
    double right = width - FRAME_MARGIN;
    double room = right - FRAME_MARGIN;
    on->width = width;
    if (caption->tag) {
        canvas_box(on, (point){right - tag_width, 12}, (point){right, 33}, 0xfbedc8);
        canvas_text(on, TEXT_CENTRE, (point){right - tag_width / 2, 22}, tag_width, INK,
                    caption->tag);
    }
    draw_title(on, caption, room - (caption->tag ? tag_width : 0));
    canvas_text(on, TEXT_LEFT, (point){FRAME_MARGIN, 45}, room, INK_FAINT, explanation);
    return 64;
}

void frame_end(canvas *on, const chart_caption *caption, double bottom) {
    canvas_text(on, TEXT_LEFT, (point){FRAME_MARGIN, bottom + 18}, on->width - 2 * FRAME_MARGIN,
                INK_FAINT, caption->origin);
    on->height = (int)bottom + 38;
}

void frame_legend(canvas *on, point *cursor, dot_shape shape, colour ink, const char *label) {
    double width = fmin(canvas_text_width(label), 200);
    if (cursor->x + 16 + width > on->width - FRAME_MARGIN) {
        *cursor = (point){FRAME_MARGIN, cursor->y + 20};
    }
    canvas_dot(on, (point){cursor->x + 5, cursor->y}, shape, 10, ink);
    canvas_text(on, TEXT_LEFT, (point){cursor->x + 15, cursor->y}, width, INK, label);
    cursor->x += width + 24;
}

void frame_x_axis(canvas *on, const axis *x, const char *metric, double top, double bottom) {
    double taken = -INFINITY;
    for (size_t i = 0; i < x->tick_count; i++) {
        double at = axis_position(x, x->ticks[i]);
        short_text label = axis_label(x, i, metric);
        double half = canvas_text_width(label.string) / 2;
        canvas_line(on, LAYER_GRID, (point){at, top}, (point){at, bottom}, INK_GRID);
        if (at - half > taken && at + half < on->width) {
            canvas_text(on, TEXT_CENTRE, (point){at, bottom + 12}, 200, INK_FAINT, label.string);
            taken = at + half + 4;
        }
    }
}

void frame_y_axis(canvas *on, const axis *y, const char *metric, double left, double right) {
    for (size_t i = 0; i < y->tick_count; i++) {
        double at = axis_position(y, y->ticks[i]);
        canvas_line(on, LAYER_GRID, (point){left, at}, (point){right, at}, INK_GRID);
        canvas_text(on, TEXT_RIGHT, (point){left - 6, at}, 200, INK_FAINT,
                    axis_label(y, i, metric).string);
    }
}

double frame_y_axis_width(const axis *y, const char *metric) {
    double width = 0;
    for (size_t i = 0; i < y->tick_count; i++) {
        width = fmax(width, canvas_text_width(axis_label(y, i, metric).string));
    }
    return fmin(width, 200) + 6;
}

colour ink_on(colour fill) {
    double brightness =
        0.3 * (fill >> 16 & 0xff) + 0.59 * (fill >> 8 & 0xff) + 0.11 * (fill & 0xff);
    return brightness < 125 ? INK_PAPER : INK;
}

colour ink_faded(colour ink) {
    return ink | 0x80000000U;
}
