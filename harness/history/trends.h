/* The steps in stored series, and what else happened at each. */
#ifndef KGATE_HISTORY_TRENDS_H
#define KGATE_HISTORY_TRENDS_H

#include "history/series.h"
#include "stats/steps.h"

/* Noise blurs where a time steps, so a count's step this many nights away is at the same point. */
enum { TRENDS_NEARBY_POINTS = 2 };

typedef struct {
    const metric_series *series;
    step_array steps;
    size_t first_sibling, end_sibling; /* the trends of the same result on the same device */
} series_trend;

/* One for each series, in their order. */
typedef ARRAY(series_trend) trend_array;

typedef struct {
    const series_trend *trend;
    const series_step *step;
} trend_step;

typedef ARRAY(trend_step) trend_step_array;

/* Which trends to show. A zeroed one takes latency, other tools' figures and counts that stepped.
 */
typedef struct {
    const char *metric; /* optional: only this one */
    bool everything;
} trend_choice;

/* The trends point into `set`. `metric` is optional: noisy series of other metrics are then left
 * without steps, and it is bad input when no series has it. The caller frees `trends`, also after a
 * failure. */
status trends_find(const series_set *set, const char *metric, trend_array *trends, failure *why);
void trends_free(trend_array *trends);

bool trend_is_chosen(const series_trend *trend, trend_choice choice);
/* The steps of the chosen trends, newest first. False when out of memory. */
bool trends_list_steps(const trend_array *trends, trend_choice choice, trend_step_array *steps);
/* Whether some series hops between branches. */
bool trends_mix_branches(const trend_array *trends);

bool trend_step_is_worse(const series_trend *trend, const series_step *step);
/* The step that the count `other` took at the same point as `step` of `trend`, or NULL. */
const series_step *trend_count_step_at(const series_trend *trend, const series_step *step,
                                       const series_trend *other);

#endif
