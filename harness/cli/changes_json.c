#include <math.h>

#include "cli/changes.h"
#include "cli/run_json.h"

static json_t *figures_json(const result_metric *metric) {
    if (!metric) {
        return json_null();
    }
    json_t *object = json_pack("{so}", "total", json_from_number(metric->value));
    if (metric->per_instance) {
        json_put(object, "min", json_from_number(metric->min));
        json_put(object, "median", json_from_number(metric->median));
        json_put(object, "max", json_from_number(metric->max));
    }
    return object;
}

static json_t *origins_json(const origin_changes *origins) {
    json_t *array = json_array();
    for (const origin_change *at = origins->items; at && at < origins->items + origins->count;
         at++) {
        json_array_append_new(
            array, json_pack("{so so so so}", "operator", json_from_string(at->op), "source",
                             json_from_string(at->source), "from", json_from_number(at->from), "to",
                             json_from_number(at->to)));
    }
    return array;
}

static json_t *metrics_json(const result_change *change, changes_view view) {
    json_t *array = json_array();
    for (size_t i = 0; i < change->metrics.count; i++) {
        const metric_change *metric = &change->metrics.items[i];
        if (view.counts_only && !metric_change_is_count(metric)) {
            continue;
        }
        json_t *object = json_object();
        json_put(object, "name", json_from_string(metric->name));
        json_put(object, "kind", json_string(change_kind_name(metric->kind)));
        json_put(object, "basis", json_string(figure_basis_name(metric->basis)));
        json_put(object, "from", json_from_number(metric->from));
        json_put(object, "to", json_from_number(metric->to));
        json_put(object, "change",
                 json_from_number((metric->to - metric->from) / fabs(metric->from)));
        json_put(object, "origins", origins_json(&metric->origins));
        json_put(object, "a", figures_json(metric->before));
        json_put(object, "b", figures_json(metric->after));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *kernels_json(const result_change *change) {
    json_t *array = json_array();
    for (size_t i = 0; i < change->kernels.count; i++) {
        const kernel_change *kernel = &change->kernels.items[i];
        json_t *object = cli_kernel_json(kernel->name);
        json_put(object, "from", json_from_number(kernel->from));
        json_put(object, "to", json_from_number(kernel->to));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *side_json(const run_result *result) {
    return !result ? json_null()
                   : json_pack("{ss sI}", "state", result_state_name(result->state), "instances",
                               (json_int_t)result->instances);
}

json_t *cli_changes_json(const run_changes *changes, changes_view view) {
    json_t *array = json_array();
    for (size_t i = 0; i < changes->results.count; i++) {
        const result_change *change = &changes->results.items[i];
        const run_result *result = result_change_subject(change);
        json_t *metrics = metrics_json(change, view);
        if (change->kind == CHANGE_UNJUDGED && json_array_size(metrics) == 0) {
            json_decref(metrics);
            continue;
        }
        json_t *object = json_object();
        json_put(object, "name", json_from_string(result->name));
        json_put(object, "params", cli_params_json(&result->params));
        json_put(object, "rank", cli_rank_json(result->rank));
        json_put(object, "kind", json_string(change_kind_name(change->kind)));
        json_put(object, "a", side_json(change->before));
        json_put(object, "b", side_json(change->after));
        json_put(object, "metrics", metrics);
        json_put(object, "kernels", kernels_json(change));
        json_array_append_new(array, object);
    }
    return array;
}
