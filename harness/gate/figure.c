#include "gate/figure.h"

#include <math.h>

#include "base/demangle.h"
#include "gate/rules/fields.h"
#include "result/order.h"

const result_metric *figure_find_metric(const run_result *result, const char *name) {
    const result_metric *found = result_find_metric(result, name);
    for (size_t i = 0; !found && i < result->metrics.count; i++) {
        found = word_equal(name, result->metrics.items[i].name) ? &result->metrics.items[i] : NULL;
    }
    return found;
}

static bool is_summed(const char *name) {
    const metric_info *info = metric_find(name);
    return info && info->combining == COMBINE_SUM;
}

/* A change of the running sum, at an instance. Stretches can cover millions of instances, so they
 * are summed by their edges. */
typedef struct {
    double position, amount;
} stretch_edge;

typedef ARRAY(stretch_edge) edge_array;

static int compare_edges(const void *a, const void *b) {
    return number_order(((const stretch_edge *)a)->position, ((const stretch_edge *)b)->position);
}

typedef struct {
    result_metric launches;
    double time_ns;
    edge_array edges;
    bool uncovered; /* some kernel lacks counts for each instance */
} kernel_sum;

static bool sum_add(kernel_sum *sum, const run_result *result, const result_kernel *kernel) {
    sum->launches.value += (double)kernel->count;
    sum->time_ns += (double)kernel->time_ns;
    double position = 0;
    for (size_t i = 0; i < kernel->per_instance.count; i++) {
        count_stretch stretch = kernel->per_instance.items[i];
        stretch_edge rise = {position, stretch.count};
        position += stretch.repeat;
        stretch_edge fall = {position, -rise.amount};
        if (!ARRAY_APPEND(&sum->edges, rise) || !ARRAY_APPEND(&sum->edges, fall)) {
            return false;
        }
    }
    sum->uncovered |= position != (double)result->whole_instances;
    return true;
}

/* The level of the instance at `place`, where edges are sorted levels with their instance counts.
 */
static double level_at(const edge_array *levels, double place) {
    size_t i = 0;
    for (; i + 1 < levels->count && place >= levels->items[i].amount; i++) {
        place -= levels->items[i].amount;
    }
    return levels->items[i].position;
}

/* Works out the lowest, median and highest instance, and frees the edges. */
static void sum_finish(kernel_sum *sum, const run_result *result) {
    edge_array *edges = &sum->edges;
    double instances = (double)result->whole_instances;
    sum->launches.per_instance = instances > 0 && !sum->uncovered;
    if (sum->launches.per_instance && edges->count > 0) {
        ARRAY_SORT(edges, compare_edges);
        size_t levels = 0;
        double level = 0;
        for (size_t i = 0; i + 1 < edges->count; i++) {
            level += edges->items[i].amount;
            double length = edges->items[i + 1].position - edges->items[i].position;
            if (length > 0) {
                edges->items[levels++] = (stretch_edge){level, length};
            }
        }
        edges->count = levels;
        ARRAY_SORT(edges, compare_edges);
        sum->launches.min = level_at(edges, 0);
        sum->launches.max = level_at(edges, instances - 1);
        sum->launches.median =
            (level_at(edges, floor((instances - 1) / 2)) + level_at(edges, floor(instances / 2))) /
            2;
    }
    ARRAY_FREE(edges);
}

bool kernel_matches(const char *pattern, const char *name) {
    bool matches = !pattern || glob_match(pattern, name);
    for (int form = 0; !matches && form < 2; form++) {
        text spelled = {0};
        (form == 0 ? demangle_append : demangle_append_short)(&spelled, name);
        matches = glob_match(pattern, text_string(&spelled));
        text_free(&spelled);
    }
    return matches;
}

bool result_ran_kernel(const run_result *result, const char *pattern) {
    bool found = false;
    for (size_t i = 0; !found && i < result->kernels.count; i++) {
        found = kernel_matches(pattern, result->kernels.items[i].name);
    }
    return found;
}

/* One suite's crash says nothing about another suite's figures. */
bool result_is_partial(const run_record *run, const run_result *result) {
    return result->state == RESULT_INCOMPLETE || (!run->complete && !result->variant);
}

static result_figure known(double value, figure_basis basis) {
    return (result_figure){value, value, value, NULL, basis};
}

static result_figure unknown(const char *doubt) {
    return (result_figure){NAN, -INFINITY, INFINITY, doubt, BASIS_ONLY};
}

/* What a sum says about its parts. */
static result_figure bound_by_total(const run_result *result, double total,
                                    const figure_query *query) {
    bool whole = result->whole_instances >= result->instances;
    double mean = total / (double)result->instances;
    bool highest = query->per != PER_MEDIAN && query->upper;
    bool lowest = query->per != PER_MEDIAN && !query->upper;
    result_figure figure = {mean, highest || result->instances == 1 ? mean : 0, INFINITY,
                            "the trace's edges cut every instance; try `per: total`", BASIS_MEAN};
    if (whole) {
        figure.high = lowest ? mean : total;
        figure.doubt = total > 0 ? "only its total is known; try `per: total`" : NULL;
    }
    return figure;
}

static result_figure pick(const run_result *result, const result_metric *metric,
                          const figure_query *query) {
    bool several = result->instances > 1;
    /* A suite's time is the median of its samples: its slowest sample is only noise. */
    bool sampled = result->samples.count > 0 && !several && metric_is_time(metric->name);
    if (query->per == PER_TOTAL || sampled) {
        return known(metric->value, several && is_summed(metric->name) ? BASIS_TOTAL : BASIS_ONLY);
    }
    if (!metric->per_instance) {
        bool single = !several && result->whole_instances >= result->instances;
        return single || !is_summed(metric->name) ? known(metric->value, BASIS_ONLY)
                                                  : bound_by_total(result, metric->value, query);
    }
    if (metric->min == metric->max) {
        return known(metric->max, several ? BASIS_EACH : BASIS_ONLY);
    }
    if (query->per == PER_MEDIAN) {
        return known(metric->median, BASIS_MEDIAN);
    }
    return query->upper ? known(metric->max, BASIS_HIGHEST) : known(metric->min, BASIS_LOWEST);
}

static status pick_of_kernels(const run_result *result, const figure_query *query,
                              result_figure *figure, failure *why) {
    kernel_sum sum = {.launches.name = "kernels"};
    bool enough_memory = true;
    for (size_t i = 0; enough_memory && i < result->kernels.count; i++) {
        const result_kernel *kernel = &result->kernels.items[i];
        enough_memory =
            !kernel_matches(query->kernel, kernel->name) || sum_add(&sum, result, kernel);
    }
    sum_finish(&sum, result);
    result_metric time = {.name = "kernel_time_ns", .value = sum.time_ns};
    *figure = pick(result, string_equal(query->metric, "kernels") ? &sum.launches : &time, query);
    return enough_memory ? STATUS_OK : FAIL_MEMORY(why);
}

static void allow_for_losses(const run_record *run, const run_result *result, const char *metric,
                             result_figure *figure) {
    const metric_info *info = metric_find(metric);
    if (result_is_partial(run, result)) {
        bool lower_bound = info && (info->exact || info->unit == UNIT_NS);
        figure->low = lower_bound ? figure->low : -INFINITY;
        figure->high = INFINITY;
        figure->doubt = lower_bound ? "the run is incomplete, so that is only a lower bound"
                                    : "the run is incomplete";
    }
}

status figure_read(const run_record *run, const run_result *result, const figure_query *query,
                   result_figure *figure, failure *why) {
    const result_metric *metric = figure_find_metric(result, query->metric);
    if (!metric || isnan(metric->value) || result->state == RESULT_WRONG ||
        result->state == RESULT_ERROR) {
        *figure = unknown("it was not measured");
        return STATUS_OK;
    }
    if (query->kernel && !result_lists_kernels(result)) {
        *figure = unknown("the run does not hold its kernels' names");
        return STATUS_OK;
    }
    if (query->kernel) {
        TRY(pick_of_kernels(result, query, figure, why));
    } else {
        *figure = pick(result, metric, query);
    }
    allow_for_losses(run, result, metric->name, figure);
    return STATUS_OK;
}
