/* The charts. Each lays out an empty canvas, and leaves its height 0 if it has nothing to show. */
#ifndef KGATE_REPORTS_CHARTS_CHARTS_H
#define KGATE_REPORTS_CHARTS_CHARTS_H

#include "reports/model/side.h"
#include "reports/model/trend.h"
#include "reports/model/wording.h"
#include "reports/plot/frame.h"

enum { CHART_MOST_SIDES = 12 };

/* These take at most CHART_MOST_SIDES sides. */
typedef void side_chart(canvas *on, const chart_caption *caption, const side_array *sides);
side_chart chart_counts;
side_chart chart_latency;
side_chart chart_kinds;
side_chart chart_timeline;
side_chart chart_account;

/* Any number of sides, each against its baseline. */
side_chart chart_speedups;

/* Latency against the parameter `key`, with a line for each label among the sides. */
void chart_scaling(canvas *on, const chart_caption *caption, const side_array *sides,
                   const char *key);
void chart_trend(canvas *on, const chart_caption *caption, const report_trend *trend);

/* One GPU of one side, in the mean instance. */
typedef struct {
    short_text label;
    double ns[TIME_PARTS], total_ns;
} account_row;

/* Fills up to `most` rows, and gives their number. */
size_t chart_account_rows(const side_array *sides, account_row *rows, size_t most);

enum { WATERFALL_MOST_STEPS = 8 };

typedef struct {
    const char *label;
    double change;
} waterfall_step;

typedef struct {
    const char *metric;
    double from, to;
    waterfall_step steps[WATERFALL_MOST_STEPS];
    size_t count;
} waterfall;

/* Keeps the largest steps, in order. */
void waterfall_offer(waterfall *change, const char *label, double moved);
void chart_waterfall(canvas *on, const chart_caption *caption, const waterfall *change);

/* Draws a part of a stacked bar from `at`, and gives the x of its end. */
double chart_share(canvas *on, point at, double share, double whole_width, colour fill);
/* The x at which bars start, right of the sides' labels. */
double chart_label_edge(const side_array *sides, double most_width);
void chart_label_side(canvas *on, const report_side *side, double edge, double y);

#endif
