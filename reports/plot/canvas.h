/* A plot before it is drawn: marks at CSS pixels from the top left, as data for draw.gp. */
#ifndef KGATE_REPORTS_PLOT_CANVAS_H
#define KGATE_REPORTS_PLOT_CANVAS_H

#include "base/text.h"

/* 0xRRGGBB, with transparency in the top byte. */
typedef uint32_t colour;

/* Okabe and Ito's palette, which readers with any common colour blindness can tell apart. */
enum {
    INK = 0x1c2330,
    INK_FAINT = 0x5b6574,
    INK_GRID = 0xe3e6eb,
    INK_PAPER = 0xffffff,
    INK_GREY = 0x8d97a5,
    INK_BLUE = 0x0072b2,
    INK_GREEN = 0x009e73,
    INK_ORANGE = 0xe69f00,
    INK_PURPLE = 0xcc79a7,
    INK_SKY = 0x56b4e9,
    INK_RED = 0xd55e00,

};

/* Later layers cover earlier ones. */
typedef enum {
    LAYER_GRID,
    LAYER_BOXES,
    LAYER_DOTS,
    LAYER_DASHES,
    LAYER_LINES,
    TEXT_LEFT,
    TEXT_CENTRE,
    TEXT_RIGHT,
    TEXT_STRONG,
    TEXT_TITLE,
    LAYER_COUNT,
} canvas_layer;

/* gnuplot's point types. */
typedef enum {
    DOT_SQUARE = 5,
    DOT_CIRCLE = 7,
    DOT_UP = 9,
    DOT_DOWN = 11,
    DOT_DIAMOND = 13,
} dot_shape;

typedef struct {
    double x, y;
} point;

/* A zeroed canvas is empty. Its size may be set last. */
typedef struct {
    int width, height;
    text layers[LAYER_COUNT];
} canvas;

void canvas_box(canvas *on, point corner, point opposite, colour fill);
void canvas_dot(canvas *on, point at, dot_shape shape, double diameter, colour fill);
/* `layer` is the grid, the dashes or the lines. */
void canvas_path(canvas *on, canvas_layer layer, const point *points, size_t count, colour stroke);
void canvas_line(canvas *on, canvas_layer layer, point from, point to, colour stroke);
/* Any bytes are safe. Text wider than `room` loses its middle. `at.y` is the middle of the line. */
void canvas_text(canvas *on, canvas_layer layer, point at, double room, colour ink,
                 const char *string);
/* An estimate that is generous, since the font depends on the machine. */
double canvas_text_width(const char *string);
/* How much wider than that the two bold styles are. */
#define STRONG_SCALE 1.08
#define TITLE_SCALE 1.3
/* Replaces `fitted` with as much of the string as has room. */
void canvas_fit_text(text *fitted, const char *string, double room);

/* Appends the data file. `data` is exhausted if the canvas was. */
void canvas_append_data(const canvas *from, text *data);
void canvas_free(canvas *from);

#endif
