/* Turns canvases into PNG files, with a few gnuplot processes for all of them. */
#ifndef KGATE_REPORTS_PLOT_GNUPLOT_H
#define KGATE_REPORTS_PLOT_GNUPLOT_H

#include "base/status.h"
#include "reports/plot/canvas.h"

typedef struct {
    canvas marks;
    const char *title;
    text png;
} plot;

/* Whether there is a gnuplot on PATH that can be started. */
bool gnuplot_installed(void);
/* Fills each plot's `png`, which its owner frees. */
status gnuplot_draw(plot *plots, size_t count, failure *why);

#endif
