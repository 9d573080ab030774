/* Maps values to pixels and chooses round ticks. Any finite range works, an empty one too. */
#ifndef KGATE_REPORTS_PLOT_AXIS_H
#define KGATE_REPORTS_PLOT_AXIS_H

#include "result/metric.h"

enum { AXIS_MOST_TICKS = 12 };

typedef struct {
    double low, high;
    double start, end; /* the pixels of `low` and `high` */
    bool logarithmic;
    double ticks[AXIS_MOST_TICKS];
    size_t tick_count;
} axis;

typedef struct {
    double low, high;
} extent;

extent extent_empty(void);
/* Ignores a value that is not finite. */
void extent_add(extent *range, double value);
/* Leaves `share` of the range free at each end, but does not cross zero for it. */
extent extent_padded(extent range, double share, bool logarithmic);
/* Reaches at least 10% either way from its middle, so that quiet noise looks quiet. */
extent extent_calmed(extent range);
/* Whether a linear axis would crush the small values. */
bool extent_needs_logarithm(extent range);

/* About `ticks` ticks. Those of a count are whole, and those of bytes round in KiB or MiB. */
axis axis_linear(extent range, double start, double end, int ticks, metric_unit unit);
/* The range must be positive. */
axis axis_logarithmic(extent range, double start, double end, int ticks);
/* Values outside the range land on its ends. */
double axis_position(const axis *along, double value);

/* A tick of `metric` as "1.5 ms": no trailing zeros, and digits enough to differ from the next. */
short_text axis_label(const axis *along, size_t tick, const char *metric);

#endif
