/* github-action-benchmark's custom formats. A file has one direction, so there are two. */
#include <math.h>

#include "export/export.h"
#include "history/series.h"
#include "result/metric.h"

static const char *unit_of(const char *metric) {
    static const char *const units[] = {
        [UNIT_COUNT] = "count", [UNIT_BYTES] = "bytes", [UNIT_NS] = "ns",
        [UNIT_SHARE] = "share", [UNIT_DECIBELS] = "dB", [UNIT_NONE] = "value",
    };
    const metric_info *known = metric_find(metric);
    return units[known ? known->unit : UNIT_NONE];
}

typedef struct {
    const char *prefix, *name, *unit;
    double value, low, high; /* no range unless low < high */
} action_figure;

static void add_entry(json_t *entries, const run_record *run, const run_result *result,
                      action_figure figure) {
    if (!isfinite(figure.value)) {
        return;
    }
    text words = {0};
    export_append_name(run, result, &words);
    text_format(&words, " %s%s", figure.prefix, figure.name);
    json_t *entry = json_pack("{so ss so}", "name", json_from_string(text_string(&words)), "unit",
                              figure.unit, "value", json_from_number(figure.value));
    if (figure.low < figure.high && isfinite(figure.high)) {
        json_put(entry, "range", json_sprintf("%.9g to %.9g", figure.low, figure.high));
    }
    text_clear(&words);
    text_format(&words, "%s%s%s", run->device_kind, run->device_name ? " " : "",
                run->device_name ? run->device_name : "");
    json_put(entry, "extra", json_from_string(text_string(&words)));
    json_array_append_new(entries, entry);
    text_free(&words);
}

static status write_direction(const run_record *run, bool higher_is_better, text *out,
                              failure *why) {
    json_t *entries = json_array();
    for (size_t i = 0; i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        const paired_comparison *paired = &result->against_baseline;
        if (!export_is_sound(run, result)) {
            continue;
        }
        if (higher_is_better && paired->pairs > 0) {
            add_entry(entries, run, result,
                      (action_figure){"", "speedup", "x", 1 / paired->ratio, 1 / paired->high,
                                      1 / paired->low});
        }
        for (size_t m = 0; m < result->metrics.count; m++) {
            const result_metric *metric = &result->metrics.items[m];
            if (metric->higher_is_better == higher_is_better) {
                add_entry(entries, run, result,
                          (action_figure){export_metric_prefix(run, metric), metric->name,
                                          unit_of(metric->name), metric_typical(metric),
                                          metric->min, metric->max});
            }
        }
    }
    return export_json(entries, json_array_size(entries), out, why);
}

status export_action_smaller(const run_record *run, text *out, failure *why) {
    return write_direction(run, false, out, why);
}

status export_action_bigger(const run_record *run, text *out, failure *why) {
    return write_direction(run, true, out, why);
}
