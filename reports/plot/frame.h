/* What all charts share: a heading, a legend, axes, and a line that says where the data is from. */
#ifndef KGATE_REPORTS_PLOT_FRAME_H
#define KGATE_REPORTS_PLOT_FRAME_H

#include "reports/plot/axis.h"
#include "reports/plot/canvas.h"

enum { FRAME_NARROW = 540, FRAME_WIDE = 1100, FRAME_MARGIN = 16 };

/* A plot travels alone, so it carries all of this. */
typedef struct {
    const char *subject; /* may be empty */
    const char *topic;
    const char *origin; /* device, size and commit */
    const char *tag;    /* optional: "CPU run" or "Dry run" */
} chart_caption;

/* Returns the y at which the chart itself starts. */
double frame_begin(canvas *on, int width, const chart_caption *caption, const char *explanation);
/* Sets the canvas's height, given the y at which the chart ended. */
void frame_end(canvas *on, const chart_caption *caption, double bottom);

/* Draws an entry at `cursor`, on a new line if need be, and moves the cursor past it. */
void frame_legend(canvas *on, point *cursor, dot_shape shape, colour ink, const char *label);
/* Grid lines from `top` to `bottom` with labels below. `metric` gives the unit, and is optional. */
void frame_x_axis(canvas *on, const axis *x, const char *metric, double top, double bottom);
/* The same from `left` to `right`, with labels on the left. */
void frame_y_axis(canvas *on, const axis *y, const char *metric, double left, double right);
/* The room that those labels need. */
double frame_y_axis_width(const axis *y, const char *metric);

/* Black or white, whichever reads better on `fill`. */
colour ink_on(colour fill);
colour ink_faded(colour ink);

#endif
