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

/* Any number of sides, each against its baseline. */
side_chart chart_speedups;

/* Latency against the parameter `key`, with a line for each label among the sides. */
void chart_scaling(canvas *on, const chart_caption *caption, const side_array *sides,
                   const char *key);
void chart_trend(canvas *on, const chart_caption *caption, const report_trend *trend);

/* The x at which bars start, right of the sides' labels. */
double chart_label_edge(const side_array *sides, double most_width);
void chart_label_side(canvas *on, const report_side *side, double edge, double y);

#endif
