/* Series are read night by night from the newest, so that a query for the last few reads no older
 * metrics. */
#include "store/series.h"

#include <math.h>

#include "base/names.h"
#include "result/counting.h"
#include "result/metric.h"
#include "store/rows.h"

typedef struct {
    int64_t name_row;
    bool traced_run;
    size_t series; /* index in the set, or UNWANTED */
} track_metric;
#define UNWANTED SIZE_MAX

/* One benchmark on one device at one size. */
typedef struct {
    int64_t benchmark;
    bool wanted;
    const char *options;             /* optional: only runs that were counted with these */
    size_t nights[2], last_night[2]; /* of untraced and of traced runs */
    metric_series pattern;
    ARRAY(track_metric) metrics;
} result_track;

typedef struct {
    run_store *store;
    const series_query *query;
    series_set *set;
    const char *below; /* optional: the pattern for query->and_below */
    name_table devices, track_keys;
    name_table liked; /* the names of the results of query->like, and perhaps of its subjects */
    ARRAY(result_track) tracks; /* by the id of their key, less 1 */
} series_loader;

static name_id intern(series_loader *loader, name_table *table, const void *bytes, size_t length) {
    name_id id = names_intern(table, bytes, length);
    if (id == NO_NAME) {
        db_fail(loader->store, SQLITE_NOMEM);
    }
    return id;
}

static bool is_wanted(const series_loader *loader, const char *name, const char *subject) {
    const series_query *query = loader->query;
    return (!query->match || glob_match_levels(query->match, name) ||
            (loader->below && glob_match_levels(loader->below, name))) &&
           (!query->like || names_find(&loader->liked, name, strlen(name)) != NO_NAME ||
            (query->with_absent && subject &&
             names_find(&loader->liked, subject, strlen(subject)) != NO_NAME));
}

/* The series of a track share its strings and its parameters, which all live in the set's pool. */
static void describe_track(series_loader *loader, const run_summary *run, result_track *track) {
    pool *strings = &loader->set->runs.strings;
    sqlite3_stmt *row = db_query(
        loader->store,
        "SELECT name, subject, variant, range_name, params, rank FROM benchmarks WHERE id = ?",
        DB_VALUES(db_integer(track->benchmark)));
    if (!db_next(loader->store, row) ||
        !is_wanted(loader, db_read_text(row, 0),
                   db_is_null(row, 2) ? db_read_text(row, 1) : NULL)) {
        return;
    }
    key_values params = {0};
    rows_read_params(loader->store, db_read_text(row, 4), strings, &params);
    track->pattern = (metric_series){
        .name = pool_copy(strings, db_read_text(row, 0)),
        .subject = pool_copy(strings, db_read_text(row, 1)),
        .variant = db_copy_text(row, 2, strings),
        .range = db_copy_text(row, 3, strings),
        .params = {pool_alloc(strings, params.count + 1, sizeof(key_value)), params.count},
        .rank = db_is_null(row, 5) ? NO_RANK : sqlite3_column_int(row, 5),
        .device_kind = run->device_kind,
        .device_name = run->device_name,
        .size = run->size,
    };
    for (size_t i = 0; track->pattern.params.items && i < params.count; i++) {
        track->pattern.params.items[i] = params.items[i];
    }
    ARRAY_FREE(&params);
    const run_record *like = loader->query->like;
    if (like && loader->query->counted_alike) {
        track->options = counting_options(&like->settings, db_read_text(row, 1), strings);
    }
    track->wanted = !strings->exhausted;
}

static result_track *find_track(series_loader *loader, const run_summary *run, name_id device,
                                int64_t benchmark) {
    int64_t key[] = {benchmark, device};
    name_id id = intern(loader, &loader->track_keys, key, sizeof key);
    if (id > loader->tracks.count) {
        if (!ARRAY_APPEND(&loader->tracks, (result_track){.benchmark = benchmark})) {
            db_fail(loader->store, SQLITE_NOMEM);
            return NULL;
        }
        describe_track(loader, run, &loader->tracks.items[id - 1]);
    }
    return id == NO_NAME ? NULL : &loader->tracks.items[id - 1];
}

static size_t start_series(series_loader *loader, const result_track *track, track_metric link,
                           bool higher_is_better) {
    series_set *set = loader->set;
    sqlite3_stmt *row = db_query(loader->store, "SELECT name FROM names WHERE id = ?",
                                 DB_VALUES(db_integer(link.name_row)));
    if (!db_next(loader->store, row)) {
        return UNWANTED;
    }
    const metric_info *known = metric_find(db_read_text(row, 0));
    metric_series series = track->pattern;
    series.metric = known ? known->name : pool_copy(&set->runs.strings, db_read_text(row, 0));
    series.exact = known && known->exact;
    series.higher_is_better = higher_is_better;
    series.traced = link.traced_run && !series.exact;
    if ((loader->query->metric && !string_equal(loader->query->metric, series.metric)) ||
        (loader->query->without_counts && series.exact)) {
        return UNWANTED;
    }
    /* A count is the same with a tracer and without. */
    for (size_t i = 0; series.exact && i < track->metrics.count; i++) {
        if (track->metrics.items[i].name_row == link.name_row) {
            return track->metrics.items[i].series;
        }
    }
    if (!series.metric || !ARRAY_APPEND(&set->series, series)) {
        db_fail(loader->store, SQLITE_NOMEM);
        return UNWANTED;
    }
    return set->series.count - 1;
}

/* `guess` is where the metric was if this night has the same metrics as the newest. */
static size_t find_series(series_loader *loader, result_track *track, const run_summary *run,
                          sqlite3_stmt *row, size_t guess) {
    track_metric link = {sqlite3_column_int64(row, 0), run->traced, UNWANTED};
    for (size_t i = 0; i < track->metrics.count; i++) {
        const track_metric *known = &track->metrics.items[(guess + i) % track->metrics.count];
        if (known->name_row == link.name_row && known->traced_run == link.traced_run) {
            return known->series;
        }
    }
    link.series = start_series(loader, track, link, sqlite3_column_int(row, 2));
    if (!ARRAY_APPEND(&track->metrics, link)) {
        db_fail(loader->store, SQLITE_NOMEM);
    }
    return link.series;
}

static void read_points(series_loader *loader, result_track *track, const run_summary *run,
                        int64_t result) {
    size_t last = loader->query->last;
    sqlite3_stmt *row = db_query(loader->store,
                                 "SELECT name_id, coalesce(median, value), higher_is_better"
                                 " FROM result_metrics WHERE result_id = ?",
                                 DB_VALUES(db_integer(result)));
    for (size_t position = 0; db_next(loader->store, row); position++) {
        series_point point = {run, db_read_real(row, 1)};
        size_t index =
            isfinite(point.value) ? find_series(loader, track, run, row, position) : UNWANTED;
        if (index == UNWANTED) {
            continue;
        }
        metric_series *series = &loader->set->series.items[index];
        size_t count = series->points.count;
        bool has_enough = count > 0 && (count == last ||
                                        series->points.items[count - 1].run->night == run->night);
        if (!has_enough && !ARRAY_APPEND(&series->points, point)) {
            db_fail(loader->store, SQLITE_NOMEM);
        }
    }
}

static name_id device_of(series_loader *loader, const run_summary *run) {
    text key = {0};
    const char *parts[] = {run->device_kind, run->device_name, run->size};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        text_append_bytes(&key, parts[i] ? parts[i] : "", parts[i] ? strlen(parts[i]) + 1 : 1);
    }
    name_id id = intern(loader, &loader->devices, text_string(&key), key.length);
    loader->set->runs.strings.exhausted |= key.exhausted;
    text_free(&key);
    return id;
}

static const char *options_of(series_loader *loader, const run_summary *run) {
    run_record holder = {0};
    pool *strings = &loader->set->runs.strings;
    rows_read_settings(loader->store, run->id, &holder, &holder.settings);
    const char *options = counting_options(&holder.settings, "", strings);
    strings->exhausted |= holder.strings.exhausted;
    run_free(&holder);
    return options;
}

static void read_run(series_loader *loader, const run_summary *run) {
    const char *options = loader->query->counted_alike ? options_of(loader, run) : NULL;
    name_id device = device_of(loader, run);
    sqlite3_stmt *row = db_query(
        loader->store, "SELECT id, benchmark_id FROM results WHERE run_id = ? AND state = 'ok'",
        DB_VALUES(db_integer(run->id)));
    while (db_next(loader->store, row)) {
        result_track *track = find_track(loader, run, device, sqlite3_column_int64(row, 1));
        if (!track || !track->wanted ||
            (track->options && !string_equal(track->options, options))) {
            continue;
        }
        size_t *nights = &track->nights[run->traced];
        *nights += *nights == 0 || track->last_night[run->traced] != run->night;
        track->last_night[run->traced] = run->night;
        if (loader->query->last == 0 || *nights <= loader->query->last) {
            read_points(loader, track, run, sqlite3_column_int64(row, 0));
        }
    }
}

/* SIZE_MAX for a run that is not in the store, which is newer than all. */
static size_t night_of(const run_list *list, const run_record *run) {
    const run_summary *entry = run ? run_list_find(list, run->uuid) : NULL;
    return entry ? entry->night : SIZE_MAX;
}

static void note_liked(series_loader *loader) {
    const run_record *like = loader->query->like;
    const run_list *list = &loader->set->runs;
    run_summary own = run_summarize(like);
    device_of(loader, &own);
    for (size_t i = 0; i < list->runs.count; i++) {
        if (run_summary_is_part_of(&list->runs.items[i], like)) {
            device_of(loader, &list->runs.items[i]);
        }
    }
    for (size_t i = 0; i < like->results.count; i++) {
        const char *name = like->results.items[i].name;
        intern(loader, &loader->liked, name, strlen(name));
    }
    for (size_t i = 0; loader->query->with_absent && i < like->subjects.count; i++) {
        const char *name = like->subjects.items[i].name;
        intern(loader, &loader->liked, name, strlen(name));
    }
}

static int newest_first(const void *left, const void *right) {
    const run_summary *a = *(const run_summary *const *)left;
    const run_summary *b = *(const run_summary *const *)right;
    return a->night != b->night ? (a->night < b->night) - (a->night > b->night) : (a < b) - (a > b);
}

static void read_runs(series_loader *loader) {
    const series_query *query = loader->query;
    const run_list *list = &loader->set->runs;
    size_t before = night_of(list, query->before);
    size_t through = night_of(list, query->through);
    size_t except = night_of(list, query->except);
    size_t device_limit = SIZE_MAX;
    if (query->like) {
        note_liked(loader);
        device_limit = names_limit(&loader->devices);
    }
    ARRAY(const run_summary *) chosen = {0};
    for (size_t i = 0; i < list->runs.count; i++) {
        const run_summary *run = &list->runs.items[i];
        /* One suite's crash leaves the other suites' results good. A cut trace spoils all. */
        bool sound = run->complete || string_equal(run->source, "run");
        if (sound && !string_equal(run->source, "ab") && run->night < before &&
            run->night <= through && run->night != except &&
            (!query->branch || string_equal(run->branch, query->branch)) &&
            device_of(loader, run) < device_limit && !ARRAY_APPEND(&chosen, run)) {
            db_fail(loader->store, SQLITE_NOMEM);
        }
    }
    ARRAY_SORT(&chosen, newest_first);
    for (size_t i = 0; i < chosen.count; i++) {
        read_run(loader, chosen.items[i]);
    }
    ARRAY_FREE(&chosen);
}

status series_load(run_store *store, const series_query *query, series_set *set, failure *why) {
    *set = (series_set){0};
    series_loader loader = {store, query, set};
    db_begin(store, STORE_READ);
    status outcome = store_list_runs(store, NULL, &set->runs, why);
    if (outcome == STATUS_OK) {
        if (query->match && query->and_below) {
            loader.below = pool_format(&set->runs.strings, "%s/**", query->match);
        }
        read_runs(&loader);
    }
    for (size_t i = 0; i < loader.tracks.count; i++) {
        ARRAY_FREE(&loader.tracks.items[i].metrics);
    }
    ARRAY_FREE(&loader.tracks);
    names_free(&loader.devices);
    names_free(&loader.track_keys);
    names_free(&loader.liked);
    TRY(db_end(store, outcome, why));
    series_set_arrange(set);
    return set->runs.strings.exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}
