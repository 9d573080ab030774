#include "base/timestamp.h"
#include "cli/run_json.h"
#include "cli/trends.h"

json_t *cli_step_json(const series_step *step) {
    return json_pack("{sI so so so}", "index", (json_int_t)step->index, "change",
                     json_from_number(step->change), "before", json_from_number(step->before),
                     "after", json_from_number(step->after));
}

static json_t *point_json(const series_point *point) {
    return json_pack("{sI ss so so}", "run", (json_int_t)point->run->id, "created",
                     timestamp_iso(point->run->created_ms).string, "commit",
                     json_from_string(point->run->commit), "value", json_from_number(point->value));
}

static json_t *counts_json(const trend_array *trends, const series_trend *trend,
                           const series_step *step) {
    json_t *counts = json_array();
    for (size_t i = trend->first_sibling; i < trend->end_sibling; i++) {
        const series_trend *other = &trends->items[i];
        const series_step *moved = trend_count_step_at(trend, step, other);
        if (moved) {
            json_array_append_new(
                counts,
                json_pack("{ss so so sI}", "metric", other->series->metric, "before",
                          json_from_number(moved->before), "after", json_from_number(moved->after),
                          "run", (json_int_t)other->series->points.items[moved->index].run->id));
        }
    }
    return counts;
}

static json_t *steps_json(const trend_array *trends, const series_trend *trend) {
    json_t *array = json_array();
    for (size_t i = 0; i < trend->steps.count; i++) {
        const series_step *step = &trend->steps.items[i];
        const series_point *first = &trend->series->points.items[step->index];
        json_t *object = cli_step_json(step);
        json_put(object, "worse", json_boolean(trend_step_is_worse(trend, step)));
        json_put(object, "from", point_json(first - 1));
        json_put(object, "to", point_json(first));
        json_put(object, "counts_changed", counts_json(trends, trend, step));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *trend_json(const trend_array *trends, const series_trend *trend, bool with_points) {
    const metric_series *series = trend->series;
    json_t *object = json_object();
    json_put(object, "name", json_from_string(series->name));
    json_put(object, "params", cli_params_json(&series->params));
    json_put(object, "rank", cli_rank_json(series->rank));
    json_put(object, "device", cli_device_json(series->device_kind, series->device_name));
    json_put(object, "size", json_from_string(series->size));
    json_put(object, "metric", json_from_string(series->metric));
    json_put(object, "traced", json_boolean(series->traced));
    json_put(object, "outside_steps", json_boolean(series->outside_steps));
    json_put(object, "counted_with", json_from_string(series->counting));
    json_put(object, "nights", json_integer((json_int_t)series->points.count));
    json_put(object, "latest", point_json(&series->points.items[series->points.count - 1]));
    json_put(object, "steps", steps_json(trends, trend));
    if (with_points) {
        json_t *points = json_array();
        for (size_t i = 0; i < series->points.count; i++) {
            json_array_append_new(points, point_json(&series->points.items[i]));
        }
        json_put(object, "points", points);
    }
    return object;
}

json_t *cli_trends_json(const trend_array *trends, const char *metric, bool with_points) {
    json_t *array = json_array();
    for (size_t i = 0; i < trends->count; i++) {
        const series_trend *trend = &trends->items[i];
        if (!metric || string_equal(metric, trend->series->metric)) {
            json_array_append_new(array, trend_json(trends, trend, with_points));
        }
    }
    return json_pack("{so}", "series", array);
}
