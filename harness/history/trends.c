#include "history/trends.h"

static status find_steps(series_trend *trend, double_array *values, failure *why) {
    const metric_series *series = trend->series;
    if (!ARRAY_RESERVE(values, series->points.count)) {
        return FAIL_MEMORY(why);
    }
    for (size_t i = 0; i < series->points.count; i++) {
        values->items[i] = series->points.items[i].value;
    }
    return (series->exact ? steps_find_exact : steps_find)(values->items, series->points.count,
                                                           &trend->steps, why);
}

status trends_find(const series_set *set, const char *metric, trend_array *trends, failure *why) {
    *trends = (trend_array){0};
    double_array values = {0};
    status outcome = STATUS_OK;
    bool has_metric = !metric;
    const metric_series *all = set->series.items;
    for (size_t i = 0, first = 0, end = 0; outcome == STATUS_OK && i < set->series.count; i++) {
        has_metric |= string_equal(metric, all[i].metric);
        if (i == end) {
            first = end++;
            while (end < set->series.count && series_order_of_results(&all[i], &all[end]) == 0) {
                end++;
            }
        }
        if (!ARRAY_APPEND(trends, ((series_trend){&all[i], {0}, first, end}))) {
            outcome = FAIL_MEMORY(why);
        } else if (!metric || all[i].exact || string_equal(metric, all[i].metric)) {
            outcome = find_steps(&trends->items[i], &values, why);
        }
    }
    ARRAY_FREE(&values);
    TRY(outcome);
    return has_metric ? STATUS_OK
                      : FAIL(why, STATUS_BAD_INPUT,
                             "no result here has a metric '%s'; --all lists them", metric);
}

void trends_free(trend_array *trends) {
    for (size_t i = 0; i < trends->count; i++) {
        ARRAY_FREE(&trends->items[i].steps);
    }
    ARRAY_FREE(trends);
}

bool trend_is_chosen(const series_trend *trend, trend_choice choice) {
    if (choice.metric) {
        return string_equal(choice.metric, trend->series->metric);
    }
    const metric_info *known = metric_find(trend->series->metric);
    return choice.everything || !known || trend->series->of_benchmark ||
           known == &metric_table[METRIC_LATENCY] || (known->exact && trend->steps.count > 0);
}

static int newest_first(const void *left, const void *right) {
    const trend_step *a = left;
    const trend_step *b = right;
    size_t a_night = a->trend->series->points.items[a->step->index].run->night;
    size_t b_night = b->trend->series->points.items[b->step->index].run->night;
    return a_night != b_night ? (a_night < b_night) - (a_night > b_night)
                              : (a->trend > b->trend) - (a->trend < b->trend);
}

bool trends_list_steps(const trend_array *trends, trend_choice choice, trend_step_array *steps) {
    bool enough_memory = true;
    for (const series_trend *trend = trends->items; trend && trend < trends->items + trends->count;
         trend++) {
        for (size_t i = 0; i < trend->steps.count && trend_is_chosen(trend, choice); i++) {
            enough_memory &= ARRAY_APPEND(steps, ((trend_step){trend, &trend->steps.items[i]}));
        }
    }
    ARRAY_SORT(steps, newest_first);
    return enough_memory;
}

bool trends_mix_branches(const trend_array *trends) {
    for (size_t i = 0; i < trends->count; i++) {
        const series_point *points = trends->items[i].series->points.items;
        for (size_t at = 1; at < trends->items[i].series->points.count; at++) {
            if (!string_equal(points[at].run->branch, points[0].run->branch)) {
                return true;
            }
        }
    }
    return false;
}

bool trend_step_is_worse(const series_trend *trend, const series_step *step) {
    return (step->after > step->before) != trend->series->higher_is_better;
}

static size_t night_at(const metric_series *series, size_t index) {
    size_t last = series->points.count - 1;
    return series->points.items[index < last ? index : last].run->night;
}

const series_step *trend_count_step_at(const series_trend *trend, const series_step *step,
                                       const series_trend *other) {
    if (other == trend || !other->series->exact) {
        return NULL;
    }
    const series_step *nearest = NULL;
    size_t reach = trend->series->exact ? 0 : TRENDS_NEARBY_POINTS;
    for (size_t distance = 0; !nearest && distance <= reach; distance++) {
        size_t after =
            night_at(trend->series, step->index > distance ? step->index - 1 - distance : 0);
        size_t through = night_at(trend->series, step->index + distance);
        for (size_t i = 0; !nearest && i < other->steps.count; i++) {
            size_t night = night_at(other->series, other->steps.items[i].index);
            nearest = night > after && night <= through ? &other->steps.items[i] : NULL;
        }
    }
    return nearest;
}
