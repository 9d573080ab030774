#include "export/export.h"

#include "store/listing.h"

static const export_format export_formats[] = {
    {"csv", export_csv, false},
    {"bencher", export_bencher, true},
    {"github-action-benchmark", export_action_smaller, true},
    {"github-action-benchmark-bigger", export_action_bigger, true},
    {"google-benchmark", export_google_benchmark, true},
    {0},
};

status export_find_format(const char *name, const export_format **found, failure *why) {
    text known = {0};
    for (*found = export_formats; (*found)->name && !string_equal((*found)->name, name); ++*found) {
        text_format(&known, "%s%s", known.length ? ", " : "", (*found)->name);
    }
    status outcome = (*found)->name
                         ? STATUS_OK
                         : FAIL(why, STATUS_BAD_INPUT, "there is no format '%s'; there are %s",
                                name, text_string(&known));
    text_free(&known);
    return outcome;
}

status export_all(run_store *store, const export_format *format, text *out, failure *why) {
    run_list list;
    status outcome = store_list_runs(store, NULL, &list, why);
    for (size_t i = 0; outcome == STATUS_OK && i < list.runs.count; i++) {
        run_record run;
        outcome = store_load_listed(store, &list.runs.items[i], &run, why);
        if (outcome == STATUS_OK) {
            outcome = format->write(&run, out, why);
        }
        run_free(&run);
    }
    run_list_free(&list);
    return outcome;
}

bool export_is_sound(const run_record *run, const run_result *result) {
    return result->state == RESULT_OK && (run->complete || result->variant);
}

void export_append_name(const run_record *run, const run_result *result, text *name) {
    if (!result->custom_params) {
        result_append_title(run, result, name);
        return;
    }
    text_append(name, result->name);
    for (size_t i = 0; i < result->params.count; i++) {
        text_format(name, "%s%s=%s%s", i ? " " : " [", result->params.items[i].key,
                    result->params.items[i].value, i + 1 == result->params.count ? "]" : "");
    }
}

const char *export_metric_prefix(const run_record *run, const result_metric *metric) {
    const metric_info *known = metric_find(metric->name);
    if (string_equal(run->device_kind, "dry")) {
        return "dry_";
    }
    return run->traced && known && known->unit == UNIT_NS ? "traced_" : "";
}

status export_json(json_t *document, size_t entries, text *out, failure *why) {
    char *json = json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    json_decref(document);
    if (!json) {
        return FAIL_MEMORY(why);
    }
    text_format(out, "%s\n", json);
    free(json);
    return entries > 0
               ? STATUS_OK
               : FAIL(why, STATUS_UNAVAILABLE,
                      "the run has no complete result with a figure that this format holds");
}
