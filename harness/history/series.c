#include "history/series.h"

#include <math.h>

#include "result/order.h"
#include "result/spelling.h"

double metric_typical(const result_metric *metric) {
    return metric->per_instance ? metric->median : metric->value;
}

double series_value(const run_lookup *lookup, const run_result *result,
                    const result_metric *metric) {
    return series_point_of(lookup, result, metric).value;
}

series_point series_point_of(const run_lookup *lookup, const run_result *result,
                             const result_metric *metric) {
    bool exact = metric_as_count(metric) != NULL;
    double value =
        exact ? result_steady_count(lookup, result, metric_id_of(metric_find(metric->name)))
              : metric_typical(metric);
    bool spread = exact && result->range && metric->per_instance && !isnan(value);
    return (series_point){NULL, value, spread ? metric->min : value, spread ? metric->max : value};
}

double series_point_figure(const series_point *point, figure_basis basis) {
    return basis == BASIS_HIGHEST  ? point->highest
           : basis == BASIS_LOWEST ? point->lowest
                                   : point->value;
}

uint64_t series_steps_within(const run_lookup *lookup, const run_result *result) {
    const run_result *step =
        result_grows_with_steps(lookup, result) ? lookup_step(lookup, result) : NULL;
    return result_steps_key(lookup, step);
}

static int order_of_names(const metric_series *a, const metric_series *b) {
    int order = name_order(a->name, b->name);
    order = order ? order : name_order(a->device_kind, b->device_kind);
    order = order ? order : name_order(a->device_name, b->device_name);
    return order ? order : name_order(a->size, b->size);
}

int series_order_of_results(const metric_series *a, const metric_series *b) {
    int order = order_of_names(a, b);
    order = order ? order : name_order(a->counting, b->counting);
    order = order ? order : number_order(a->ranks, b->ranks);
    order = order ? order : key_values_order(&a->params, &b->params);
    return order ? order : number_order(a->rank, b->rank);
}

static int in_order(const void *left, const void *right) {
    const metric_series *a = left;
    const metric_series *b = right;
    int order = series_order_of_results(a, b);
    order = order ? order : metric_order(a->metric, b->metric);
    order = order ? order : a->outside_steps - b->outside_steps;
    return order ? order : a->traced - b->traced;
}

static void give_titles(metric_series *namesakes, size_t count, pool *strings) {
    const key_values *first = &namesakes[0].params;
    bool *varies = pool_alloc(strings, first->count + 1, sizeof *varies);
    for (size_t at = 0; varies && at < count * first->count; at++) {
        const key_value *param = &first->items[at % first->count];
        const char *value = key_values_find(&namesakes[at / first->count].params, param->key);
        varies[at % first->count] |= !string_equal(value, param->value);
    }
    text title = {0};
    for (metric_series *series = namesakes; varies && series < namesakes + count; series++) {
        size_t shown = 0;
        text_clear(&title);
        text_append(&title, series->name);
        for (size_t i = 0; i < series->params.count; i++) {
            const key_value *param = &series->params.items[i];
            bool common = false;
            for (size_t j = 0; j < first->count; j++) {
                common |= !varies[j] && string_equal(first->items[j].key, param->key);
            }
            if (!common) {
                text_format(&title, "%s%s=%s", shown++ ? " " : " [", param->key, param->value);
            }
        }
        if (series->rank != NO_RANK) {
            text_format(&title, "%srank %d", shown++ ? " " : " [", series->rank);
        }
        if (namesakes[0].ranks != namesakes[count - 1].ranks && series->ranks > 0) {
            text_format(&title, "%sof %d ranks", shown++ ? " " : " [", series->ranks);
        }
        if (!string_equal(namesakes[0].counting, namesakes[count - 1].counting) &&
            series->counting) {
            text_format(&title, "%s%s", shown++ ? " " : " [", series->counting);
        }
        series->title = pool_format(strings, "%s%s", text_string(&title), shown ? "]" : "");
    }
    strings->exhausted |= title.exhausted;
    text_free(&title);
}

void series_set_arrange(series_set *set) {
    ARRAY_SORT(&set->series, in_order);
    metric_series *all = set->series.items;
    for (size_t i = 0, first = 0; i < set->series.count; i++) {
        series_point *points = all[i].points.items;
        for (size_t low = 0, high = all[i].points.count - 1; low < high; low++, high--) {
            series_point newer = points[low];
            points[low] = points[high];
            points[high] = newer;
        }
        if (i + 1 == set->series.count || order_of_names(&all[i], &all[i + 1]) != 0) {
            give_titles(&all[first], i + 1 - first, &set->runs.strings);
            first = i + 1;
        }
    }
}

void series_set_free(series_set *set) {
    for (size_t i = 0; i < set->series.count; i++) {
        ARRAY_FREE(&set->series.items[i].points);
    }
    ARRAY_FREE(&set->series);
    run_list_free(&set->runs);
}

/* Like one run, a name has one identity, and a metric one way of tracing. */
static int in_order_within_a_run(const void *left, const void *right) {
    const metric_series *a = left;
    const metric_series *b = right;
    int order = name_order(a->name, b->name);
    order = order ? order : key_values_order(&a->params, &b->params);
    order = order ? order : number_order(a->rank, b->rank);
    return order || !a->metric ? order : metric_order(a->metric, b->metric);
}

const metric_series *series_find(const series_set *set, const run_result *result,
                                 const char *metric) {
    metric_series key = {
        .name = result->name, .params = result->params, .rank = result->rank, .metric = metric};
    const metric_series *all = set->series.items;
    const metric_series *found =
        all ? bsearch(&key, all, set->series.count, sizeof key, in_order_within_a_run) : NULL;
    text today = {0};
    if (all && !found && result->range && range_name_today(result->name, &today)) {
        key.name = text_string(&today);
        found = bsearch(&key, all, set->series.count, sizeof key, in_order_within_a_run);
    }
    text_free(&today);
    return found;
}
