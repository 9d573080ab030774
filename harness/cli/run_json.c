#include "cli/run_json.h"

#include "base/demangle.h"
#include "base/timestamp.h"
#include "cli/terminal.h"

json_t *cli_device_json(const char *kind, const char *name) {
    return json_pack("{so so}", "kind", json_from_string(kind), "name", json_from_string(name));
}

json_t *cli_params_json(const key_values *params) {
    json_t *object = json_object();
    for (size_t i = 0; i < params->count; i++) {
        const char *value = params->items[i].value;
        /* JSON's own grammar keeps "007" and "0x10" the strings that they are. */
        json_t *number = json_loads(value, JSON_DECODE_ANY, NULL);
        json_put(object, params->items[i].key,
                 json_is_number(number) ? json_incref(number) : json_from_string(value));
        json_decref(number);
    }
    return object;
}

json_t *cli_rank_json(int rank) {
    return rank == NO_RANK ? json_null() : json_integer(rank);
}

json_t *cli_comparison_json(const paired_comparison *comparison) {
    return json_pack("{ss so so so sI so}", "verdict", paired_verdict_name(comparison->verdict),
                     "ratio", json_from_number(comparison->ratio), "low",
                     json_from_number(comparison->low), "high", json_from_number(comparison->high),
                     "pairs", (json_int_t)comparison->pairs, "alpha",
                     json_from_number(comparison->alpha));
}

json_t *cli_kernel_json(const char *name) {
    text whole = {0};
    text brief = {0};
    demangle_append(&whole, name);
    demangle_append_short(&brief, name);
    json_t *object = json_pack("{so so}", "name", json_from_string(text_string(&whole)),
                               "short_name", json_from_string(text_string(&brief)));
    text_free(&whole);
    text_free(&brief);
    return object;
}

static json_t *pairs_json(const key_values *pairs) {
    json_t *object = json_object();
    for (size_t i = 0; i < pairs->count; i++) {
        json_put(object, pairs->items[i].key, json_from_string(pairs->items[i].value));
    }
    return object;
}

static void put_metrics(json_t *object, const run_result *result) {
    json_t *totals = json_object();
    json_t *per_instance = json_object();
    for (size_t i = 0; i < result->metrics.count; i++) {
        const result_metric *metric = &result->metrics.items[i];
        json_put(totals, metric->name, json_from_number(metric->value));
        if (metric->per_instance) {
            json_put(per_instance, metric->name,
                     json_pack("{so so so}", "min", json_from_number(metric->min), "median",
                               json_from_number(metric->median), "max",
                               json_from_number(metric->max)));
        }
    }
    json_put(object, "metrics", totals);
    json_put(object, "per_instance", per_instance);
}

static json_t *samples_json(const run_result *result) {
    json_t *array = json_array();
    for (size_t i = 0; i < result->samples.count; i++) {
        const result_sample *sample = &result->samples.items[i];
        json_array_append_new(array,
                              json_pack("{so so}", "wall_ns", json_from_number(sample->wall_ns),
                                        "device_ns", json_from_number(sample->device_ns)));
    }
    return array;
}

static json_t *kernels_json(const run_result *result) {
    bool timed = result_find_metric(result, "kernel_time_ns") != NULL;
    json_t *array = json_array();
    for (size_t i = 0; i < result->kernels.count; i++) {
        const result_kernel *kernel = &result->kernels.items[i];
        json_t *object = cli_kernel_json(kernel->name);
        json_put(object, "count", json_integer(kernel->count));
        json_put(object, "time_ns", timed ? json_integer(kernel->time_ns) : json_null());
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *counts_json(const work_counts *counts) {
    json_t *object = json_object();
    for (size_t i = 0; i < counts->count; i++) {
        json_put(object, metric_table[counts->items[i].metric].name,
                 json_from_number(counts->items[i].value));
    }
    return object;
}

static json_t *shapes_json(const work_shapes *shapes) {
    json_t *array = json_array();
    for (size_t i = 0; i < shapes->count; i++) {
        const work_shape *shape = &shapes->items[i];
        json_array_append_new(array,
                              json_pack("{sI sI sb so}", "instances", (json_int_t)shape->instances,
                                        "first", (json_int_t)shape->first, "merged", shape->merged,
                                        "counts", counts_json(&shape->counts)));
    }
    return array;
}

static json_t *accounts_json(const run_result *result) {
    json_t *array = json_array();
    for (size_t i = 0; i < result->accounts.count; i++) {
        json_t *parts = json_object();
        for (time_part part = 0; part < TIME_PARTS; part++) {
            json_put(parts, time_part_table[part].name,
                     json_integer(result->accounts.items[i].ns[part]));
        }
        json_array_append_new(array, json_pack("{si so}", "gpu", result->accounts.items[i].device,
                                               "parts_ns", parts));
    }
    return array;
}

static json_t *reads_json(const run_result *result) {
    json_t *array = json_array();
    for (size_t i = 0; i < result->origins.count; i++) {
        const work_origin *origin = &result->origins.items[i];
        double reads = work_counts_get(&origin->total, METRIC_UNKNOWN_READS);
        if (reads > 0) {
            json_array_append_new(array, json_pack("{so so so}", "source",
                                                   json_from_string(origin->source), "operator",
                                                   json_from_string(origin->op), "reads",
                                                   json_from_number(reads)));
        }
    }
    return array;
}

static void put_model(json_t *object, const run_result *result) {
    json_put(object, "own", counts_json(&result->own));
    json_put(object, "shapes", shapes_json(&result->shapes));
    if (!result->range) {
        json_put(object, "unplaced", counts_json(&result->unplaced));
    }
    if (result->around.known) {
        json_put(object, "around",
                 json_pack("{so so so}", "before", counts_json(&result->around.before), "between",
                           shapes_json(&result->around.between), "after",
                           counts_json(&result->around.after)));
    }
    if (result->accounts.count > 0) {
        json_put(object, "accounts", accounts_json(result));
    }
    if (result_find_metric(result, metric_table[METRIC_RANK_SKEW].name)) {
        json_put(object, "awaited_rank", cli_rank_json(result->awaited_rank));
    }
    if (result_find_metric(result, metric_table[METRIC_UNKNOWN_READS].name)) {
        json_put(object, "unknown_reads", reads_json(result));
    }
}

static json_t *result_json(const run_result *result, run_json_view view) {
    json_t *object = json_object();
    json_put(object, "name", json_from_string(result->name));
    json_put(object, "params", cli_params_json(&result->params));
    json_put(object, "rank", cli_rank_json(result->rank));
    json_put(object, "state", json_string(result_state_name(result->state)));
    json_put(object, "message", json_from_string(result->message));
    json_put(object, "instances", json_integer(result->instances));
    put_metrics(object, result);
    json_put(object, "parent", json_from_string(result->parent));
    if (result->shapes.count > 0 || result->own.count > 0) {
        put_model(object, result);
    }
    if (result->against_baseline.pairs > 0) {
        json_put(object, "against_baseline", cli_comparison_json(&result->against_baseline));
    }
    if (view.samples) {
        json_put(object, "samples", samples_json(result));
    }
    if (view.kernels) {
        json_put(object, "kernels", kernels_json(result));
    }
    return object;
}

json_t *cli_run_heading_json(const run_record *run) {
    json_t *object = json_object();
    json_put(object, "run", json_integer(run->id));
    json_put(object, "uuid", json_from_string(run->uuid));
    json_put(object, "source", json_from_string(run->source));
    json_put(object, "created", json_string(timestamp_iso(run->created_ms).string));
    json_put(object, "label", json_from_string(run->label));
    json_put(object, "commit", json_from_string(run->commit));
    json_put(object, "dirty", json_boolean(run->dirty));
    json_put(object, "branch", json_from_string(run->branch));
    json_put(object, "group", json_from_string(run->group));
    json_put(object, "shard",
             run->shard_count > 0
                 ? json_pack("{si si}", "index", run->shard, "count", run->shard_count)
                 : json_null());
    json_put(object, "complete", json_boolean(run->complete));
    json_put(object, "traced", json_boolean(run->traced));
    json_put(object, "device", cli_device_json(run->device_kind, run->device_name));
    json_put(object, "size", json_from_string(run->size));
    return object;
}

static void put_subjects(json_t *object, const run_record *run) {
    json_t *subjects = json_array();
    for (size_t i = 0; i < run->subjects.count; i++) {
        const run_subject *subject = &run->subjects.items[i];
        json_array_append_new(
            subjects,
            json_pack("{so ss so so so}", "name", json_from_string(subject->name), "kind",
                      subject_kind_name(subject->kind), "step", json_from_string(subject->step),
                      "counting", json_from_string(subject->counting), "ranks",
                      subject->ranks > 0 ? json_integer(subject->ranks) : json_null()));
    }
    json_t *guesses = json_array();
    for (size_t i = 0; i < run->guesses.count; i++) {
        const run_guess *guess = &run->guesses.items[i];
        json_array_append_new(
            guesses, json_pack("{so so so sI}", "subject", json_from_string(guess->subject),
                               "source", json_from_string(guess->source), "code",
                               json_from_string(guess->code), "reads", (json_int_t)guess->reads));
    }
    json_put(object, "subjects", subjects);
    json_put(object, "guesses", guesses);
}

/* Prints and releases a value, less its last `dropped` bytes, with `margin` before each line. */
static bool print_indented(json_t *value, const char *margin, size_t dropped) {
    char *dumped = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    json_decref(value);
    if (!dumped) {
        return false;
    }
    dumped[strlen(dumped) - dropped] = '\0';
    for (char *rest = dumped; rest;) {
        fputs(margin, stdout);
        fputs(strsep(&rest, "\n"), stdout);
        fputs(rest ? "\n" : "", stdout);
    }
    free(dumped);
    return true;
}

/* One result at a time: as one tree, many ranges would take gigabytes. */
status cli_print_run_json(const run_record *run, run_json_view view, failure *why) {
    terminal_progress_end();
    json_t *object = cli_run_heading_json(run);
    json_put(object, "tags", pairs_json(&run->tags));
    json_put(object, "settings", pairs_json(&run->settings));
    json_put(object, "environment", pairs_json(&run->environment));
    json_put(object, "warnings", json_from_strings(&run->warnings));
    put_subjects(object, run);
    json_put(object, "results", json_array());
    bool fits = print_indented(object, "", strlen("]\n}"));
    const char *separator = "\n";
    for (size_t i = 0; fits && i < run->results.count; i++) {
        if (!view.match || glob_match_levels(view.match, run->results.items[i].name)) {
            fputs(separator, stdout);
            fits = print_indented(result_json(&run->results.items[i], view), "    ", 0);
            separator = ",\n";
        }
    }
    fputs(fits ? "\n  ]\n}\n" : "", stdout);
    return fits ? STATUS_OK : FAIL_MEMORY(why);
}

json_t *cli_row_json(const work_row *row, work_grouping by) {
    json_t *object = by == BY_KERNEL ? cli_kernel_json(row->name)
                     : row->name
                         ? json_pack("{so}", "name", json_from_string(row->name))
                         : json_pack("{so}", "name", json_sprintf("(no %s)", grouping_names[by]));
    json_put(object, "result", json_from_string(row->result->name));
    json_put(object, "params", cli_params_json(&row->result->params));
    static const metric_id always[] = {METRIC_KERNELS, METRIC_KERNEL_TIME};
    for (size_t i = 0; i < COUNT_OF(always); i++) {
        const char *name = metric_table[always[i]].name;
        json_put(object, name,
                 result_find_metric(row->result, name)
                     ? json_from_number(work_counts_get(&row->total, always[i]))
                     : json_null());
    }
    if (by != BY_KERNEL) {
        work_origin largest = row->largest ? *row->largest : (work_origin){0};
        json_put(object, by == BY_OPERATOR ? "source" : "operator",
                 json_from_string(by == BY_OPERATOR ? largest.source : largest.op));
        json_put(object, "inputs", json_from_string(largest.inputs));
        json_put(object, "metrics", counts_json(&row->total));
    }
    return object;
}
