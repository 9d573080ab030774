#include "base/json.h"
#include "result/order.h"
#include "store/detail_rows.h"
#include "store/heading_rows.h"
#include "store/rows.h"
#include "store/work_rows.h"

typedef struct {
    int64_t row;
    const char *name;
    int order;
} metric_name;

typedef struct {
    int order;
    result_metric metric;
} ordered_metric;

typedef struct {
    run_store *store;
    run_record *run;
    int64_t run_id;
    rows_choice choice;
    size_t first_result;
    ARRAY(int64_t) result_rows; /* ascending */
    metric_name names[64];      /* by row, modulo their number */
    ARRAY(ordered_metric) metrics;
} run_reader;

static const char *required_text(run_reader *reader, sqlite3_stmt *row, int column) {
    return run_copy(reader->run, db_read_text(row, column));
}

static const char *optional_text(run_reader *reader, sqlite3_stmt *row, int column) {
    return db_copy_text(row, column, &reader->run->strings);
}

static void read_params(run_store *store, const char *json, pool *strings, key_values *params) {
    json_t *object = json_loads(json, 0, NULL);
    bool valid = json_is_object(object);
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        valid = valid && (json_is_string(value) || json_is_integer(value));
        key_value pair = {pool_copy(strings, key),
                          json_is_string(value)
                              ? pool_copy(strings, json_string_value(value))
                              : pool_format(strings, "%lld", (long long)json_integer_value(value))};
        db_need_memory(store, pair.key && pair.value && ARRAY_APPEND(params, pair));
    }
    json_decref(object);
    ARRAY_SORT(params, key_order);
    if (!valid) {
        db_fail_damaged(store,
                        "a benchmark's parameters are not an object of strings and integers");
    }
}

/* A run holds the same few metrics over and over. */
static metric_name name_of_metric(run_reader *reader, int64_t name_row) {
    metric_name *kept = &reader->names[(uint64_t)name_row % COUNT_OF(reader->names)];
    if (!kept->name || kept->row != name_row) {
        sqlite3_stmt *row = db_query(reader->store, "SELECT name FROM names WHERE id = ?",
                                     DB_VALUES(db_integer(name_row)));
        const char *name = db_next(reader->store, row) ? db_read_text(row, 0) : "";
        const metric_info *known = metric_find(name);
        *kept = known ? (metric_name){name_row, known->name, (int)metric_id_of(known)}
                      : (metric_name){name_row, run_copy(reader->run, name), METRIC_COUNT};
    }
    return *kept;
}

static int in_display_order(const void *left, const void *right) {
    const ordered_metric *a = left;
    const ordered_metric *b = right;
    return a->order != b->order ? a->order - b->order : name_order(a->metric.name, b->metric.name);
}

static void read_metrics(run_reader *reader, int64_t id, run_result *result) {
    sqlite3_stmt *row = db_query(reader->store,
                                 "SELECT name_id, value, min, median, max, higher_is_better"
                                 " FROM result_metrics WHERE result_id = ?",
                                 DB_VALUES(db_integer(id)));
    ordered_metric *next;
    reader->metrics.count = 0;
    while (db_next(reader->store, row) &&
           (next = db_allocated(reader->store, ARRAY_PUSH(&reader->metrics)))) {
        metric_name name = name_of_metric(reader, sqlite3_column_int64(row, 0));
        *next = (ordered_metric){name.order,
                                 {name.name, db_read_real(row, 1), !db_is_null(row, 3),
                                  sqlite3_column_double(row, 2), sqlite3_column_double(row, 3),
                                  sqlite3_column_double(row, 4), sqlite3_column_int(row, 5)}};
    }
    ARRAY_SORT(&reader->metrics, in_display_order);
    if (!ARRAY_RESERVE(&result->metrics, reader->metrics.count)) {
        db_fail(reader->store, SQLITE_NOMEM);
        return;
    }
    for (; result->metrics.count < reader->metrics.count; result->metrics.count++) {
        result->metrics.items[result->metrics.count] =
            reader->metrics.items[result->metrics.count].metric;
    }
}

static void read_result(run_reader *reader, sqlite3_stmt *row, run_result *result) {
    result->name = required_text(reader, row, 1);
    result->subject = required_text(reader, row, 2);
    result->variant = optional_text(reader, row, 3);
    result->range = optional_text(reader, row, 4);
    read_params(reader->store, db_read_text(row, 5), &reader->run->strings, &result->params);
    int unstated = reader->choice.as_ranks ? reader->choice.lone_rank : NO_RANK;
    result->rank = db_is_null(row, 6) ? unstated : sqlite3_column_int(row, 6);
    result->custom_params = sqlite3_column_int(row, 7);
    DB_READ_ENUM(reader->store, row, 8, result_state, result_state_name, RESULT_SKIPPED,
                 result->state);
    result->message = optional_text(reader, row, 9);
    result->instances = sqlite3_column_int64(row, 10);
    result->whole_instances = sqlite3_column_int64(row, 11);
    result->parent = optional_text(reader, row, 18);
    result->awaited_rank = db_is_null(row, 19) ? NO_RANK : sqlite3_column_int(row, 19);
    if (sqlite3_column_int64(row, 12) > 0) {
        paired_comparison *paired = &result->against_baseline;
        paired->pairs = (size_t)sqlite3_column_int64(row, 12);
        DB_READ_ENUM(reader->store, row, 13, paired_verdict, paired_verdict_name, PAIRED_SAME,
                     paired->verdict);
        paired->ratio = db_read_real(row, 14);
        paired->low = db_read_real(row, 15);
        paired->high = db_read_real(row, 16);
        paired->alpha = db_read_real(row, 17);
    }
}

static void read_results(run_reader *reader) {
    bool ranks_only = reader->choice.as_ranks && reader->choice.has_ranks;
    sqlite3_stmt *row = db_query(
        reader->store,
        "SELECT results.id, name, subject, variant, range_name, params, rank, custom_params, state,"
        " message, instances, whole_instances, pairs, verdict, ratio, ratio_low, ratio_high, alpha,"
        " (SELECT name FROM names WHERE id = parent_id), awaited_rank"
        " FROM results JOIN benchmarks ON benchmarks.id = benchmark_id"
        " WHERE run_id = ? AND (rank IS NOT NULL OR NOT ?) ORDER BY results.id",
        DB_VALUES(db_integer(reader->run_id), db_integer(ranks_only)));
    run_result *result;
    while (db_next(reader->store, row) &&
           (result = db_allocated(reader->store, ARRAY_PUSH(&reader->run->results)))) {
        int64_t id = sqlite3_column_int64(row, 0);
        db_need_memory(reader->store, ARRAY_APPEND(&reader->result_rows, id));
        read_result(reader, row, result);
        read_metrics(reader, id, result);
        work_rows_read_parts(reader->store, id, result);
        if (!reader->choice.figures_only) {
            work_rows_read_causes(reader->store, id, &reader->run->strings, result);
            detail_rows_read(reader->store, id, &reader->run->strings, result);
        }
    }
}

static int by_row(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* SIZE_MAX for a finding that is about no result. */
static size_t result_index(const run_reader *reader, int64_t row) {
    const int64_t *rows = reader->result_rows.items;
    const int64_t *found =
        rows ? bsearch(&row, rows, reader->result_rows.count, sizeof row, by_row) : NULL;
    return found ? reader->first_result + (size_t)(found - rows) : SIZE_MAX;
}

static void read_findings(run_reader *reader) {
    sqlite3_stmt *row = db_query(
        reader->store,
        "SELECT result_id, rule, op, source, evidence, remedy, suite, events, cost_ns, blind"
        " FROM findings WHERE run_id = ? ORDER BY position",
        DB_VALUES(db_integer(reader->run_id)));
    run_finding *finding;
    while (db_next(reader->store, row) &&
           (finding = db_allocated(reader->store, ARRAY_PUSH(&reader->run->findings)))) {
        finding->result = result_index(reader, sqlite3_column_int64(row, 0));
        finding->rule = required_text(reader, row, 1);
        finding->op = optional_text(reader, row, 2);
        finding->source = optional_text(reader, row, 3);
        finding->evidence = optional_text(reader, row, 4);
        finding->remedy = optional_text(reader, row, 5);
        finding->suite = optional_text(reader, row, 6);
        finding->events = sqlite3_column_int64(row, 7);
        finding->cost_ns = db_read_real(row, 8);
        finding->blind = sqlite3_column_int(row, 9);
        /* It was about a total that was left out. */
        reader->run->findings.count -= finding->result == SIZE_MAX && !db_is_null(row, 0);
    }
}

static void read_properties(run_reader *reader, const char *kind, key_values *pairs) {
    sqlite3_stmt *row =
        db_query(reader->store, "SELECT key, value FROM properties WHERE run_id = ? AND kind = ?",
                 DB_VALUES(db_integer(reader->run_id), db_text(kind)));
    while (db_next(reader->store, row)) {
        run_set(reader->run, pairs, db_read_text(row, 0), db_read_text(row, 1));
    }
}

const char *rows_read_setting(run_store *store, int64_t id, const char *key, pool *strings) {
    sqlite3_stmt *row = db_query(
        store, "SELECT value FROM properties WHERE run_id = ? AND kind = 'setting' AND key = ?",
        DB_VALUES(db_integer(id), db_text(key)));
    return db_next(store, row) ? db_copy_text(row, 0, strings) : NULL;
}

static void read_description(run_reader *reader) {
    run_record *run = reader->run;
    read_properties(reader, "tag", &run->tags);
    read_properties(reader, "environment", &run->environment);
    read_properties(reader, "setting", &run->settings);
    sqlite3_stmt *row =
        db_query(reader->store, "SELECT message FROM warnings WHERE run_id = ? ORDER BY position",
                 DB_VALUES(db_integer(reader->run_id)));
    while (db_next(reader->store, row)) {
        run_warn(run, "%s", db_read_text(row, 0));
    }
    rows_read_subjects(reader->store, reader->run_id, &run->strings, run);
    row = db_query(
        reader->store,
        "SELECT subject, source, code, reads FROM guesses WHERE run_id = ? ORDER BY position",
        DB_VALUES(db_integer(reader->run_id)));
    run_guess *guess;
    while (db_next(reader->store, row) &&
           (guess = db_allocated(reader->store, ARRAY_PUSH(&run->guesses)))) {
        *guess = (run_guess){required_text(reader, row, 0), required_text(reader, row, 1),
                             required_text(reader, row, 2), sqlite3_column_int64(row, 3)};
    }
}

void rows_read_run(run_store *store, int64_t id, rows_choice choice, run_record *run) {
    run_reader reader = {store, run, id, choice, run->results.count};
    read_description(&reader);
    read_results(&reader);
    if (!choice.figures_only) {
        read_findings(&reader);
    }
    ARRAY_FREE(&reader.result_rows);
    ARRAY_FREE(&reader.metrics);
    db_need_memory(store, !run->strings.exhausted);
}

bool rows_start_run(run_store *store, int64_t id, run_record *run) {
    *run = (run_record){0};
    sqlite3_stmt *row =
        db_query(store, "SELECT * FROM runs WHERE id = ?", DB_VALUES(db_integer(id)));
    bool found = db_next(store, row);
    if (found) {
        rows_read_heading(row, &run->strings, run);
    }
    return found;
}

static status load_listed(run_store *store, const run_list *night_of, const run_record *listed,
                          run_record *run, failure *why) {
    db_begin(store, STORE_READ);
    status outcome = STATUS_OK;
    if (rows_start_run(store, listed->id, run)) {
        rows_choice choice =
            night_of ? rows_choose_ranks(store, night_of, listed) : (rows_choice){0};
        choice.figures_only = night_of != NULL;
        rows_read_run(store, listed->id, choice, run);
    } else {
        outcome = FAIL(why, STATUS_UNAVAILABLE, "run %lld of %s was pruned meanwhile; try again",
                       (long long)listed->id, store->path);
    }
    return db_end(store, outcome, why);
}

status store_load_listed(run_store *store, const run_record *listed, run_record *run,
                         failure *why) {
    return load_listed(store, NULL, listed, run, why);
}

status store_load_figures(run_store *store, const run_list *list, const run_record *listed,
                          run_record *run, failure *why) {
    return load_listed(store, list, listed, run, why);
}

status store_has_metric(run_store *store, const char *name, bool *found, failure *why) {
    db_begin(store, STORE_READ);
    *found = db_execute(store,
                        "SELECT 1 FROM names CROSS JOIN result_metrics ON name_id = names.id"
                        " WHERE name = ? LIMIT 1",
                        DB_VALUES(db_text(name)));
    return db_end(store, STATUS_OK, why);
}
