/* The steps in stored series, and what else happened at each. */
#ifndef KGATE_STORE_TRENDS_H
#define KGATE_STORE_TRENDS_H

#include "stats/steps.h"
#include "store/series.h"

/* Noise blurs where a time steps, so a count's step this many nights away is at the same point. */
enum { TRENDS_NEARBY_POINTS = 2 };

typedef struct {
    const metric_series *series;
    step_array steps;
    size_t first_sibling, end_sibling; /* the trends of the same result on the same device */
} series_trend;

/* One for each series, in their order. */
typedef ARRAY(series_trend) trend_array;

/* The trends point into `set`. `metric` is optional: noisy series of other metrics are then left
 * without steps. The caller frees `trends`, also after a failure. */
status trends_find(const series_set *set, const char *metric, trend_array *trends, failure *why);
void trends_free(trend_array *trends);

bool trend_step_is_worse(const series_trend *trend, const series_step *step);
/* The step that the count `other` took at the same point as `step` of `trend`, or NULL. */
const series_step *trend_count_step_at(const series_trend *trend, const series_step *step,
                                       const series_trend *other);

#endif
