/* The history behind a run: each of its figures over the earlier nights, and itself last. */
#ifndef KGATE_REPORTS_MODEL_TREND_H
#define KGATE_REPORTS_MODEL_TREND_H

#include "history/trends.h"
#include "reports/model/ranks.h"

enum { TREND_RECENT_NIGHTS = 30 };

typedef struct {
    const metric_series *series;
    const run_result *result;
    step_array steps;        /* borrowed */
    bool got_worse;          /* at its last step */
    const gate_check *check; /* optional: the worst on this figure */
    double limit;            /* the tightest; NaN when no rule bounds this very figure */
    bool limit_is_floor;
    bool current; /* whether the last point is this run's */
} report_trend;

/* A zeroed history is empty. It must not move once loaded. */
typedef struct {
    series_set set;
    trend_array found;
    run_record tonight;
    const run_lookup *lookup;
    const char *branch; /* NULL for all branches */
    size_t nights;      /* of the longest series */
    ARRAY(report_trend) trends;
} report_history;

/* Without `branch`: the run's own, or all when that has no earlier night. The caller frees
 * `history`, also after a failure. */
status history_load(run_store *store, const run_lookup *lookup, const shown_ranks *ranks,
                    const char *branch, report_history *history, failure *why);
void history_free(report_history *history);

/* With no `metric`, any trend of the result. NULL when there is none. */
report_trend *history_find(const report_history *history, const run_result *result,
                           const char *metric);
void trend_add_check(report_trend *trend, const gate_check *check);

/* NULL when the figure never stepped. */
const series_step *trend_last_step(const report_trend *trend);
/* Whether the last step is among the newest nights. */
bool trend_moved_recently(const report_trend *trend);
bool trend_breaches_limit(const report_trend *trend, double value);

#endif
