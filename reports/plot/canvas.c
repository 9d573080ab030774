/* The data file has one named block for each layer, with tab-separated columns:
 *
 *     grid, dashes, lines    x  y  colour            a blank line ends each path
 *     boxes                  x  y  x2  y2  colour
 *     dots                   x  y  size  shape  colour
 *     texts                  x  y  "string"  colour
 */
#include "reports/plot/canvas.h"

#include <math.h>
#include <string.h>

#include "reports/plot/shorten.h"

static const char *const layer_names[LAYER_COUNT] = {"grid", "boxes",  "dots",  "dashes", "lines",
                                                     "left", "centre", "right", "strong", "title"};

static bool is_finite(point at) {
    return isfinite(at.x) && isfinite(at.y);
}

void canvas_box(canvas *on, point corner, point opposite, colour fill) {
    if (is_finite(corner) && is_finite(opposite)) {
        text_format(&on->layers[LAYER_BOXES], "%.1f\t%.1f\t%.1f\t%.1f\t%u\n", corner.x, corner.y,
                    opposite.x, opposite.y, fill);
    }
}

void canvas_dot(canvas *on, point at, dot_shape shape, double diameter, colour fill) {
    const double diameter_of_size_one = 3.5;
    if (is_finite(at)) {
        text_format(&on->layers[LAYER_DOTS], "%.1f\t%.1f\t%.2f\t%d\t%u\n", at.x, at.y,
                    diameter / diameter_of_size_one, (int)shape, fill);
    }
}

void canvas_path(canvas *on, canvas_layer layer, const point *points, size_t count, colour stroke) {
    text *rows = &on->layers[layer];
    size_t length_before = rows->length;
    for (size_t i = 0; i < count; i++) {
        if (is_finite(points[i])) {
            text_format(rows, "%.1f\t%.1f\t%u\n", points[i].x, points[i].y, stroke);
        }
    }
    /* Two blank lines in a row would end the block. */
    if (rows->length > length_before) {
        text_append(rows, "\n");
    }
}

void canvas_line(canvas *on, canvas_layer layer, point from, point to, colour stroke) {
    canvas_path(on, layer, (point[]){from, to}, 2, stroke);
}

double canvas_text_width(const char *string) {
    double width = 0;
    for (const unsigned char *at = (const unsigned char *)string; *at; at++) {
        if (*at >= 0x80) {
            width += *at >= 0xe3 ? 13 : *at >= 0xc0 ? 9 : 0;
        } else if (strchr(" .,:;'|!/()[]-fijlrtI", *at)) {
            width += 4.4;
        } else {
            width += strchr("mwMW%@", *at) ? 12 : *at >= 'A' && *at <= 'Z' ? 9 : 7.8;
        }
    }
    return width;
}

/* gnuplot reads C's escapes in a quoted column, and takes four octal digits after a zero. */
static void append_quoted(text *to, const char *string) {
    text_append(to, "\"");
    for (const char *at = string; *at; at++) {
        if (*at == '"' || *at == '\\') {
            text_append(to, *at == '"' ? "\\0042" : "\\134");
        } else {
            text_append_bytes(to, at, 1);
        }
    }
    text_append(to, "\"");
}

void canvas_fit_text(text *fitted, const char *string, double room) {
    size_t characters = (size_t)fmin(fmax(room, 0) / 4, 300) + 1;
    do {
        text_clear(fitted);
        shorten_middle(fitted, string, characters);
    } while (canvas_text_width(text_string(fitted)) > room && --characters > 1);
}

void canvas_text(canvas *on, canvas_layer layer, point at, double room, colour ink,
                 const char *string) {
    if (!is_finite(at) || !(room > 0)) {
        return;
    }
    text fitted = {0};
    canvas_fit_text(&fitted, string,
                    room / (layer == TEXT_TITLE    ? TITLE_SCALE
                            : layer == TEXT_STRONG ? STRONG_SCALE
                                                   : 1));
    text *rows = &on->layers[layer];
    text_format(rows, "%.1f\t%.1f\t", at.x, at.y);
    append_quoted(rows, text_string(&fitted));
    text_format(rows, "\t%u\n", ink);
    rows->exhausted |= fitted.exhausted;
    text_free(&fitted);
}

void canvas_append_data(const canvas *from, text *data) {
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        const text *rows = &from->layers[layer];
        text_format(data, "# %s\n", layer_names[layer]);
        /* gnuplot complains of an empty block, so that gets a mark outside the picture. */
        text_append(data, rows->length > 0 ? text_string(rows) : "-99\t-99\t-98\t-98\t0\n");
        text_append(data, string_ends_with(text_string(data), "\n\n") ? "\n" : "\n\n");
        data->exhausted |= rows->exhausted;
    }
}

void canvas_free(canvas *from) {
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        text_free(&from->layers[layer]);
    }
}
