/* Series are read night by night from the newest, so that a query for the last few reads no older
 * runs. */
#include <math.h>

#include "history/lines.h"
#include "history/series.h"
#include "result/spelling.h"

/* One result along a line. */
typedef struct {
    bool wanted;
    uint64_t steps;                /* in the newest night, if it holds the steps */
    count_definitions definitions; /* in the newest night */
    metric_series pattern;
    ARRAY(size_t) series; /* indices in the set */
} result_track;

/* Ranges whose names once changed from trace to trace give one series several values a night. */
typedef struct {
    size_t series;
    series_point point;
    int64_t instances;
} night_value;

typedef struct {
    const series_query *query;
    series_set *set;
    pool *strings;
    line_set lines;
    name_table track_keys;
    ARRAY(result_track) tracks; /* by id in track_keys, less 1 */
    ARRAY(night_value) values;  /* of the run that is being read */
    text name, key;
} series_loader;

static void *exhausted(series_loader *loader) {
    loader->strings->exhausted = true;
    return NULL;
}

static metric_series pattern_of(series_loader *loader, const subject_line *line,
                                const run_result *result, const char *name) {
    pool *strings = loader->strings;
    size_t whole_length = strlen(result->name) - (result->range ? strlen(result->range) : 0);
    metric_series pattern = {
        .name = pool_copy(strings, name),
        .subject = pool_copy(strings, result->subject),
        .variant = pool_copy(strings, result->variant),
        .range = result->range && whole_length <= strlen(name)
                     ? pool_copy(strings, name + whole_length)
                     : NULL,
        .params = {pool_alloc(strings, result->params.count + 1, sizeof(key_value))},
        .rank = result->rank,
        .device_kind = pool_copy(strings, line->identity.device_kind),
        .device_name = pool_copy(strings, line->identity.device_name),
        .size = pool_copy(strings, line->identity.size),
        .counting = pool_copy(strings, line->identity.subject->counting),
        .of_benchmark = line->identity.subject->kind == SUBJECT_BENCHMARK,
        .ranks = line->identity.subject->ranks,
    };
    for (size_t i = 0; pattern.params.items && i < result->params.count; i++) {
        const key_value *param = &result->params.items[i];
        pattern.params.items[pattern.params.count++] =
            (key_value){pool_copy(strings, param->key), pool_copy(strings, param->value)};
    }
    return pattern;
}

static bool is_or_is_below(series_loader *loader, const char *pattern, const char *name) {
    text_clear(&loader->key);
    text_format(&loader->key, "%s/**", pattern);
    return glob_match_levels(pattern, name) || glob_match_levels(text_string(&loader->key), name);
}

static void stop_at_new_level(series_loader *loader, const run_record *run, result_track *track) {
    const char *pattern =
        loader->query->for_judging ? key_values_find(&run->tags, "new-level") : NULL;
    if (track && pattern && is_or_is_below(loader, pattern, track->pattern.name)) {
        track->wanted = false;
    }
}

static result_track *find_track(series_loader *loader, const subject_line *line,
                                const run_lookup *lookup, const run_result *result) {
    text_clear(&loader->name);
    bool renamed = result->range && line->identity.subject->kind == SUBJECT_WORKLOAD &&
                   range_name_today(result->name, &loader->name);
    const char *name = renamed ? text_string(&loader->name) : result->name;
    text *key = &loader->key;
    text_clear(key);
    text_format(key, "%td %d %s", line - loader->lines.lines.items, result->rank, name);
    for (size_t i = 0; i < result->params.count; i++) {
        text_format(key, "%c%s=%s", '\0', result->params.items[i].key,
                    result->params.items[i].value);
    }
    name_id id = names_intern(&loader->track_keys, text_string(key), key->length);
    if (id == NO_NAME || key->exhausted || loader->name.exhausted) {
        return exhausted(loader);
    }
    if (id > loader->tracks.count) {
        const char *match = loader->query->match;
        result_track track = {!match || is_or_is_below(loader, match, name),
                              series_steps_within(lookup, result), result_definitions(result),
                              pattern_of(loader, line, result, name)};
        if (!ARRAY_APPEND(&loader->tracks, track)) {
            return exhausted(loader);
        }
    }
    return &loader->tracks.items[id - 1];
}

/* Each night usually has the same metrics in the same order, so the search starts at `guess`. */
static void add_value(series_loader *loader, result_track *track, const metric_series *wanted,
                      size_t guess, night_value value) {
    series_set *set = loader->set;
    value.series = set->series.count;
    for (size_t i = 0; i < track->series.count && value.series == set->series.count; i++) {
        size_t at = track->series.items[(guess + i) % track->series.count];
        const metric_series *known = &set->series.items[at];
        if (known->traced == wanted->traced && known->outside_steps == wanted->outside_steps &&
            string_equal(known->metric, wanted->metric)) {
            value.series = at;
        }
    }
    if (value.series == set->series.count) {
        metric_series series = *wanted;
        series.metric = pool_copy(loader->strings, wanted->metric);
        if (!ARRAY_APPEND(&set->series, series) || !ARRAY_APPEND(&track->series, value.series)) {
            exhausted(loader);
            return;
        }
    }
    if (!ARRAY_APPEND(&loader->values, value)) {
        exhausted(loader);
    }
}

static void read_result(series_loader *loader, const subject_line *line, const run_lookup *lookup,
                        const run_result *result, bool traced) {
    result_track *track = find_track(loader, line, lookup, result);
    if (!track || !track->wanted) {
        return;
    }
    stop_at_new_level(loader, lookup->run, track);
    uint64_t steps = series_steps_within(lookup, result);
    bool times_continue = steps == track->steps && (!loader->query->like || traced == line->traced);
    const char *net = metric_table[METRIC_NET_LATENCY].name;
    metric_series wanted = track->pattern;
    for (size_t i = 0; i < result->metrics.count; i++) {
        const result_metric *metric = &result->metrics.items[i];
        const metric_info *known = metric_find(metric->name);
        night_value value = {0, series_point_of(lookup, result, metric), result->instances};
        wanted.metric = metric->name;
        wanted.exact = known && metric_as_count(metric) != NULL;
        wanted.higher_is_better = metric->higher_is_better;
        wanted.traced = traced && !wanted.exact;
        wanted.outside_steps = wanted.exact && steps > 0 && known->combining == COMBINE_SUM;
        /* Where the work outside the steps is not known, the total is shown, as for a time. */
        if (wanted.exact && isnan(value.point.value) && !loader->query->like &&
            steps == track->steps) {
            double total = metric_typical(metric);
            value.point = (series_point){NULL, total, total, total};
            wanted.outside_steps = false;
        }
        if (!isfinite(value.point.value) || !(wanted.exact || times_continue) ||
            definitions_differ(known, track->definitions, result_definitions(result))) {
            continue;
        }
        add_value(loader, track, &wanted, i, value);
        if (known == &metric_table[METRIC_LATENCY] && loader->query->for_judging && traced &&
            !result_find_metric(result, net)) {
            wanted.metric = net;
            add_value(loader, track, &wanted, i, value);
        }
    }
}

static int by_series_and_value(const void *left, const void *right) {
    const night_value *a = left;
    const night_value *b = right;
    return a->series != b->series
               ? (a->series > b->series) - (a->series < b->series)
               : (a->point.value > b->point.value) - (a->point.value < b->point.value);
}

/* Several values of one series give that of their median instance. */
static void add_points(series_loader *loader, const run_record *run) {
    ARRAY_SORT(&loader->values, by_series_and_value);
    const night_value *values = loader->values.items;
    for (size_t first = 0, end = 0; first < loader->values.count; first = end) {
        int64_t instances = 0;
        series_point point = {run, NAN, INFINITY, -INFINITY};
        for (; end < loader->values.count && values[end].series == values[first].series; end++) {
            instances += values[end].instances;
            point.lowest = fmin(point.lowest, values[end].point.lowest);
            point.highest = fmax(point.highest, values[end].point.highest);
        }
        size_t middle = first;
        for (int64_t passed = values[first].instances;
             2 * passed < instances && middle + 1 < end;) {
            passed += values[++middle].instances;
        }
        point.value = values[middle].point.value;
        metric_series *series = &loader->set->series.items[values[first].series];
        size_t count = series->points.count;
        bool repeated = count > 0 && series->points.items[count - 1].run->night == run->night;
        if (!repeated && !(count > 0 && count == loader->query->last) &&
            !ARRAY_APPEND(&series->points, point)) {
            exhausted(loader);
        }
    }
    loader->values.count = 0;
}

static status read_run(series_loader *loader, run_store *store, const run_record *listed,
                       failure *why) {
    bool wanted = false;
    for (size_t i = 0; i < listed->subjects.count; i++) {
        wanted |= lines_take(&loader->lines, listed, listed->subjects.items[i].name) != NULL;
    }
    if (!wanted) {
        return STATUS_OK;
    }
    run_record run;
    run_lookup lookup = {0};
    status outcome = store_load_figures(store, &loader->set->runs, listed, &run, why);
    /* Any range can serve as the step, so all nights along a line take the newest's. */
    for (size_t i = 0; i < run.subjects.count; i++) {
        const subject_line *line = lines_take(&loader->lines, listed, run.subjects.items[i].name);
        run.subjects.items[i].step = line ? line->identity.subject->step : NULL;
    }
    outcome = outcome == STATUS_OK ? run_lookup_build(&run, &lookup, why) : outcome;
    const subject_line *line = NULL;
    for (size_t i = 0; outcome == STATUS_OK && i < run.results.count; i++) {
        const run_result *result = &run.results.items[i];
        if (i == 0 || !string_equal(result[-1].subject, result->subject)) {
            line = lines_take(&loader->lines, listed, result->subject);
        }
        if (line && result->state == RESULT_OK) {
            read_result(loader, line, &lookup, result, listed->traced);
        }
    }
    add_points(loader, listed);
    run_lookup_free(&lookup);
    run_free(&run);
    return outcome;
}

/* The run that the series must be like decides how many steps its results hold. */
static status start_tracks(series_loader *loader, const run_record *like, failure *why) {
    lines_start_like(&loader->lines, &loader->set->runs, like);
    run_lookup lookup;
    status outcome = run_lookup_build(like, &lookup, why);
    for (size_t i = 0; outcome == STATUS_OK && i < like->results.count; i++) {
        const run_subject *subject = lookup_subject(&lookup, like->results.items[i].subject);
        size_t line = subject ? (size_t)(subject - like->subjects.items) : SIZE_MAX;
        if (line < loader->lines.lines.count) {
            stop_at_new_level(loader, like,
                              find_track(loader, &loader->lines.lines.items[line], &lookup,
                                         &like->results.items[i]));
        }
    }
    run_lookup_free(&lookup);
    return outcome;
}

static int newest_first(const void *left, const void *right) {
    const run_record *a = *(const run_record *const *)left;
    const run_record *b = *(const run_record *const *)right;
    return a->night != b->night ? (a->night < b->night) - (a->night > b->night) : (a < b) - (a > b);
}

static status read_runs(series_loader *loader, run_store *store, failure *why) {
    const series_query *query = loader->query;
    const run_list *list = &loader->set->runs;
    TRY(query->like ? start_tracks(loader, query->like, why) : STATUS_OK);
    size_t before = run_list_night(list, query->before);
    size_t except = run_list_night(list, query->except);
    ARRAY(const run_record *) chosen = {0};
    for (size_t i = 0; i < list->runs.count; i++) {
        const run_record *run = &list->runs.items[i];
        if (!string_equal(run->source, "ab") && run->night < before && run->night != except &&
            (!query->branch || string_equal(run->branch, query->branch)) &&
            !ARRAY_APPEND(&chosen, run)) {
            exhausted(loader);
        }
    }
    ARRAY_SORT(&chosen, newest_first);
    status outcome = STATUS_OK;
    for (size_t i = 0; outcome == STATUS_OK && !loader->strings->exhausted && i < chosen.count;
         i++) {
        outcome = read_run(loader, store, chosen.items[i], why);
    }
    ARRAY_FREE(&chosen);
    return outcome;
}

status series_load(run_store *store, const series_query *query, series_set *set, failure *why) {
    *set = (series_set){0};
    series_loader loader = {query, set, &set->runs.strings, {query->last}};
    status outcome = store_list_runs(store, NULL, &set->runs, why);
    if (outcome == STATUS_OK) {
        outcome = read_runs(&loader, store, why);
    }
    for (size_t i = 0; i < loader.tracks.count; i++) {
        ARRAY_FREE(&loader.tracks.items[i].series);
    }
    ARRAY_FREE(&loader.tracks);
    loader.strings->exhausted |= loader.lines.exhausted;
    lines_free(&loader.lines);
    ARRAY_FREE(&loader.values);
    names_free(&loader.track_keys);
    text_free(&loader.name);
    text_free(&loader.key);
    TRY(outcome);
    if (!loader.strings->exhausted) {
        series_set_arrange(set);
    }
    return loader.strings->exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}
