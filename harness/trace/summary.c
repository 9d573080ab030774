#include "trace/summary.h"

#include "result/order.h"

/* So many whole instances had that value of a metric. */
typedef struct {
    metric_id metric;
    double value;
    int64_t times;
} occurrence;

typedef ARRAY(occurrence) occurrences;

static int by_metric_and_value(const void *left, const void *right) {
    const occurrence *a = left;
    const occurrence *b = right;
    return a->metric != b->metric ? (int)a->metric - (int)b->metric
                                  : number_order(a->value, b->value);
}

/* Zeros are left out. */
static bool list_occurrences(const histogram *counts, const work_shapes *shapes,
                             occurrences *list) {
    bool fits = true;
    for (uint32_t i = 0; fits && i < counts->slot_count; i++) {
        const histogram_bin *bin = &counts->slots[i];
        occurrence time = {(metric_id)bin->series, (double)bin->value, bin->times};
        fits = bin->times == 0 || bin->series >= METRIC_COUNT || ARRAY_APPEND(list, time);
    }
    for (size_t i = 0; i < shapes->count; i++) {
        const work_shape *shape = &shapes->items[i];
        for (size_t at = 0; fits && at < shape->counts.count; at++) {
            work_count count = shape->counts.items[at];
            fits = ARRAY_APPEND(list, ((occurrence){count.metric, count.value, shape->instances}));
        }
    }
    ARRAY_SORT(list, by_metric_and_value);
    return fits;
}

/* The value with `higher` instances above it, among the occurrences from `first` to `end`. */
static double value_below(const occurrences *list, size_t first, size_t end, int64_t higher) {
    while (end-- > first) {
        higher -= list->items[end].times;
        if (higher < 0) {
            return list->items[end].value;
        }
    }
    return 0;
}

static void write_range_metrics(const result_sums *sums, const occurrences *list, run_record *run,
                                run_result *result) {
    int64_t count = result->whole_instances;
    size_t end = 0;
    for (metric_id id = 0; id < METRIC_COUNT; id++) {
        size_t first = end;
        while (end < list->count && list->items[end].metric == id) {
            end++;
        }
        bool is_median = metric_table[id].combining == COMBINE_MEDIAN;
        if (!(sums->known & METRIC_BIT(id)) || (is_median && count == 0)) {
            continue;
        }
        result_metric metric = {metric_table[id].name, work_counts_get(&sums->totals, id)};
        if (count > 0) {
            metric.per_instance = true;
            metric.min = value_below(list, first, end, count - 1);
            metric.max = value_below(list, first, end, 0);
            metric.median = (value_below(list, first, end, count / 2) +
                             value_below(list, first, end, (count - 1) / 2)) /
                            2;
            metric.value = is_median ? metric.median : metric.value;
        }
        run->strings.exhausted |= !ARRAY_APPEND(&result->metrics, metric);
    }
}

static bool write_range(const result_sums *sums, const result_sums *whole, const sums_book *book,
                        run_result *result) {
    run_record *run = book->breakdown.run;
    result->parent =
        run->results.items[sums->holders.count > 0 ? sums->holders.items[0] : whole->result].name;
    occurrences list = {0};
    bool fits = shapes_list(&book->shapes, &sums->instances, SERIES_INSTANCES, sums->known,
                            &result->shapes) &&
                list_occurrences(&sums->instances, &result->shapes, &list);
    if (fits) {
        write_range_metrics(sums, &list, run, result);
    }
    ARRAY_FREE(&list);

    work_surroundings *around = &result->around;
    around->known &= sums->traces == whole->traces;
    if (!around->known) {
        work_surroundings_free(around);
        return fits && shapes_bound(&result->shapes);
    }
    work_counts_keep(&around->before, whole->known);
    work_counts_keep(&around->after, whole->known);
    return fits && shapes_bound(&result->shapes) &&
           shapes_list(&book->shapes, &sums->instances, SERIES_BETWEEN, whole->known,
                       &around->between) &&
           shapes_bound(&around->between);
}

static bool write_whole(const result_sums *sums, run_result *result) {
    result->instances = result->whole_instances = 1;
    bool fits = true;
    for (metric_set left = sums->known; fits && left;) {
        metric_id id = metric_set_take(&left);
        double value = work_counts_get(&sums->totals, id);
        result_metric metric = {metric_table[id].name, value, true, value, value, value};
        bool is_empty = value == 0 && (id == METRIC_LATENCY || id == METRIC_HOST_TIME);
        fits = is_empty || ARRAY_APPEND(&result->metrics, metric);
    }
    work_shape *shape = fits ? ARRAY_PUSH(&result->shapes) : NULL;
    if (!shape) {
        return false;
    }
    shape->instances = 1;
    fits = work_counts_raise(&shape->counts, &sums->totals);
    work_counts_keep(&shape->counts, sums->known & metrics_exact());
    return fits;
}

status summary_write(const result_sums *sums, const result_sums *whole, const sums_book *book,
                     failure *why) {
    run_record *run = book->breakdown.run;
    run_result *result = &run->results.items[sums->result];
    result->metrics.count = 0;
    work_shapes_free(&result->shapes);
    work_shapes_free(&result->around.between);
    work_counts_keep(&result->own, sums->known);
    work_counts_keep(&result->unplaced, sums->known);
    if (!(sums->known & METRIC_BIT(METRIC_GPU_BUSY))) {
        ARRAY_FREE(&result->accounts);
    }
    bool fits =
        ARRAY_RESERVE(&result->metrics, (size_t)__builtin_popcountll(sums->known)) &&
        (result->range ? write_range(sums, whole, book, result) : write_whole(sums, result)) &&
        breakdown_write(result, sums->known);
    return fits ? run_check_memory(run, why) : FAIL_MEMORY(why);
}
