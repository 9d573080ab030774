#include "reports/model/trend.h"

#include <math.h>

#include "result/metric.h"

static status add_trend(report_history *history, const run_result *result, metric_series *series,
                        failure *why) {
    const result_metric *metric = result_find_metric(result, series->metric);
    report_trend trend = {.series = series, .result = result, .limit = NAN};
    double value = metric ? series_value(history->lookup, result, metric) : NAN;
    trend.current = result->state == RESULT_OK && isfinite(value);
    if (trend.current) {
        series_point tonight = {&history->tonight, value};
        if (!ARRAY_APPEND(&series->points, tonight)) {
            return FAIL_MEMORY(why);
        }
    }
    if (series->points.count > history->nights) {
        history->nights = series->points.count;
    }
    return ARRAY_APPEND(&history->trends, trend) ? STATUS_OK : FAIL_MEMORY(why);
}

static status add_named(report_history *history, const run_result *result, const char *metric,
                        failure *why) {
    const metric_series *found = series_find(&history->set, result, metric);
    metric_series *all = history->set.series.items;
    return found ? add_trend(history, result, &all[found - all], why) : STATUS_OK;
}

/* A result that went wrong tonight has lost its metrics, but not its past. */
static status add_result(report_history *history, const run_result *result, failure *why) {
    for (const metric_info *known = metric_table; known->name; known++) {
        TRY(add_named(history, result, known->name, why));
    }
    for (size_t i = 0; i < result->metrics.count; i++) {
        const char *name = result->metrics.items[i].name;
        if (!metric_find(name)) {
            TRY(add_named(history, result, name, why));
        }
    }
    return STATUS_OK;
}

status history_load(run_store *store, const run_lookup *lookup, const shown_ranks *ranks,
                    const char *branch, report_history *history, failure *why) {
    const run_record *run = lookup->run;
    series_query query = {.like = run, .before = run, .branch = branch ? branch : run->branch};
    TRY(series_load(store, &query, &history->set, why));
    if (history->set.series.count == 0 && query.branch && !branch) {
        series_set_free(&history->set);
        history->set = (series_set){0};
        query.branch = NULL;
        TRY(series_load(store, &query, &history->set, why));
    }
    history->branch = query.branch;
    history->lookup = lookup;
    history->tonight = *run;
    for (size_t i = 0; i < run->results.count; i++) {
        if (ranks_show(ranks, &run->results.items[i])) {
            TRY(add_result(history, &run->results.items[i], why));
        }
    }
    TRY(trends_find(&history->set, NULL, &history->found, why));
    for (size_t i = 0; i < history->trends.count; i++) {
        report_trend *trend = &history->trends.items[i];
        const series_trend *found =
            &history->found.items[trend->series - history->set.series.items];
        trend->steps = found->steps;
        const series_step *last = trend_last_step(trend);
        trend->got_worse = last && trend_step_is_worse(found, last);
    }
    return STATUS_OK;
}

void history_free(report_history *history) {
    ARRAY_FREE(&history->trends);
    trends_free(&history->found);
    series_set_free(&history->set);
}

report_trend *history_find(const report_history *history, const run_result *result,
                           const char *metric) {
    /* Trends are in the order of the run's results. */
    size_t low = 0;
    for (size_t high = history->trends.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (history->trends.items[middle].result < result) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    for (; low < history->trends.count && history->trends.items[low].result == result; low++) {
        report_trend *trend = &history->trends.items[low];
        if (!metric || string_equal(trend->series->metric, metric)) {
            return trend;
        }
    }
    return NULL;
}

/* A limit on some kernels alone, or on the sum over instances, is not on what the series holds. */
static bool bounds_the_series(const report_trend *trend, const gate_check *check) {
    const result_metric *metric = result_find_metric(trend->result, check->metric);
    if (!metric || check->kernel || trend->series->outside_steps || !isfinite(check->bound)) {
        return false;
    }
    bool absolute = check->kind == CHECK_LIMIT;
    return metric->value == metric_typical(metric) || check->kind == CHECK_HISTORY ||
           (absolute && check->value != metric->value);
}

void trend_add_check(report_trend *trend, const gate_check *check) {
    if (!trend->check || check->state < trend->check->state) {
        trend->check = check;
    }
    if (!bounds_the_series(trend, check)) {
        return;
    }
    bool floor = check->floor;
    double now = trend->series->points.items[trend->series->points.count - 1].value;
    double slack = floor ? now - check->bound : check->bound - now;
    double old_slack = trend->limit_is_floor ? now - trend->limit : trend->limit - now;
    if (!(old_slack <= slack)) {
        trend->limit = check->bound;
        trend->limit_is_floor = floor;
    }
}

const series_step *trend_last_step(const report_trend *trend) {
    return trend->steps.count > 0 ? &trend->steps.items[trend->steps.count - 1] : NULL;
}

bool trend_moved_recently(const report_trend *trend) {
    const series_step *step = trend_last_step(trend);
    return step && trend->series->points.count - step->index <= TREND_RECENT_NIGHTS;
}

bool trend_breaches_limit(const report_trend *trend, double value) {
    return trend->limit_is_floor ? value < trend->limit : value > trend->limit;
}
