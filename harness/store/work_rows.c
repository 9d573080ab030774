/* Counts are JSON objects by metric name, without zeros. The exact ones go to the table `counts`,
 * which keeps each set once; those that differ from run to run stay in the row, as `times`. */
#include "store/work_rows.h"

#include <math.h>

typedef enum { PART_SHAPE, PART_OWN, PART_UNPLACED, PART_BEFORE, PART_BETWEEN, PART_AFTER } part_id;

static const char *const part_names[] = {"shape", "own", "unplaced", "before", "between", "after"};

typedef struct {
    run_store *store;
    int64_t result_row, position;
    text json;
} work_writer;

static void add_member(text *json, const char *name, double value) {
    if (value != 0 && isfinite(value)) {
        text_format(json, "%c\"%s\":%.17g", json->length > 0 ? ',' : '{', name, value);
    }
}

/* Valid until the writer's next object. */
static const char *end_object(work_writer *writer) {
    text_append(&writer->json, writer->json.length > 0 ? "}" : "{}");
    db_need_memory(writer->store, !writer->json.exhausted);
    return text_string(&writer->json);
}

static const char *counts_json(work_writer *writer, const work_counts *counts, bool exact) {
    text_clear(&writer->json);
    for (size_t i = 0; i < counts->count; i++) {
        const metric_info *metric = &metric_table[counts->items[i].metric];
        if (metric->exact == exact) {
            add_member(&writer->json, metric->name, counts->items[i].value);
        }
    }
    return exact || writer->json.length > 0 ? end_object(writer) : NULL;
}

static db_value counts_row(work_writer *writer, const work_counts *counts) {
    return db_intern(writer->store, DB_COUNTS, counts_json(writer, counts, true));
}

static void write_part(work_writer *writer, part_id part, const work_counts *counts,
                       const work_shape *shape) {
    db_value exact = counts_row(writer, counts);
    const work_shape *known = shape ? shape : &(work_shape){0};
    db_value values[] = {
        db_integer(writer->result_row),
        db_integer(writer->position++),
        db_text(part_names[part]),
        exact,
        db_text(counts_json(writer, counts, false)),
        db_optional(shape, db_integer(known->instances)),
        db_optional(shape, db_integer(known->first)),
        db_optional(shape, db_integer(known->merged)),
    };
    db_execute(writer->store, "INSERT INTO result_work VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values,
               COUNT_OF(values));
}

static void write_shapes(work_writer *writer, part_id part, const work_shapes *shapes) {
    for (size_t i = 0; i < shapes->count; i++) {
        write_part(writer, part, &shapes->items[i].counts, &shapes->items[i]);
    }
}

static void write_origin(work_writer *writer, size_t position, const work_origin *origin) {
    run_store *store = writer->store;
    db_value total = counts_row(writer, &origin->total);
    db_value most = counts_row(writer, &origin->most);
    db_value values[] = {
        db_integer(writer->result_row),
        db_integer((int64_t)position),
        db_intern(store, DB_NAMES, origin->op),
        db_intern(store, DB_NAMES, origin->source),
        db_intern(store, DB_NAMES, origin->inputs),
        total,
        db_text(counts_json(writer, &origin->total, false)),
        most,
    };
    db_execute(store, "INSERT INTO result_origins VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values,
               COUNT_OF(values));
}

static void write_account(work_writer *writer, size_t position, const time_account *account) {
    text_clear(&writer->json);
    for (int part = 0; part < TIME_PARTS; part++) {
        add_member(&writer->json, time_part_table[part].name, (double)account->ns[part]);
    }
    db_execute(writer->store, "INSERT INTO result_accounts VALUES (?, ?, ?, ?)",
               DB_VALUES(db_integer(writer->result_row), db_integer((int64_t)position),
                         db_integer(account->device), db_text(end_object(writer))));
}

void work_rows_write(run_store *store, int64_t result_row, const run_result *result) {
    work_writer writer = {store, result_row};
    write_shapes(&writer, PART_SHAPE, &result->shapes);
    if (result->own.count > 0) {
        write_part(&writer, PART_OWN, &result->own, NULL);
    }
    if (result->unplaced.count > 0) {
        write_part(&writer, PART_UNPLACED, &result->unplaced, NULL);
    }
    if (result->around.known) {
        write_part(&writer, PART_BEFORE, &result->around.before, NULL);
        write_shapes(&writer, PART_BETWEEN, &result->around.between);
        write_part(&writer, PART_AFTER, &result->around.after, NULL);
    }
    for (size_t i = 0; i < result->origins.count; i++) {
        write_origin(&writer, i, &result->origins.items[i]);
    }
    for (size_t i = 0; i < result->accounts.count; i++) {
        write_account(&writer, i, &result->accounts.items[i]);
    }
    text_free(&writer.json);
}

typedef struct {
    char name[64];
    double value;
} member;

/* Only this file writes these objects, and a run can hold a million, so no JSON library is asked.
 */
static bool next_member(run_store *store, const char **json, member *next) {
    if (!**json || string_equal(*json, "}") || string_equal(*json, "{}")) {
        return false;
    }
    const char *name = *json + strspn(*json, "{,\"");
    size_t length = strcspn(name, "\"");
    char *end = NULL;
    if (length < sizeof next->name && string_starts_with(name + length, "\":")) {
        next->value = strtod(name + length + 2, &end);
    }
    if (!end || end == name + length + 2 || !isfinite(next->value)) {
        db_fail_damaged(store, "a result's counts are not an object of numbers");
        return false;
    }
    memcpy(next->name, name, length);
    next->name[length] = '\0';
    *json = end;
    return true;
}

/* A metric that this release does not know is left out. */
static void read_counts(run_store *store, sqlite3_stmt *row, int column, work_counts *counts) {
    member next;
    for (const char *json = db_read_text(row, column); next_member(store, &json, &next);) {
        const metric_info *metric = metric_find(next.name);
        if (metric && !work_counts_add(counts, metric_id_of(metric), next.value)) {
            db_fail(store, SQLITE_NOMEM);
        }
    }
}

static work_counts *add_shape(run_store *store, sqlite3_stmt *row, work_shapes *shapes) {
    work_shape *shape = db_allocated(store, ARRAY_PUSH(shapes));
    if (!shape) {
        return NULL;
    }
    shape->instances = sqlite3_column_int64(row, 3);
    shape->first = sqlite3_column_int64(row, 4);
    shape->merged = sqlite3_column_int(row, 5);
    return &shape->counts;
}

static work_counts *place_of_part(run_store *store, sqlite3_stmt *row, run_result *result) {
    size_t part = 0;
    while (part < COUNT_OF(part_names) && !string_equal(part_names[part], db_read_text(row, 0))) {
        part++;
    }
    switch (part) {
    case PART_SHAPE:
        return add_shape(store, row, &result->shapes);
    case PART_OWN:
        return &result->own;
    case PART_UNPLACED:
        return &result->unplaced;
    case PART_BEFORE:
        result->around.known = true;
        return &result->around.before;
    case PART_BETWEEN:
        return add_shape(store, row, &result->around.between);
    case PART_AFTER:
        return &result->around.after;
    default:
        db_fail_damaged(store, "it holds an unknown part of a result's work");
        return NULL;
    }
}

void work_rows_read_parts(run_store *store, int64_t result_row, run_result *result) {
    sqlite3_stmt *row = db_query(store,
                                 "SELECT part, counts, times, instances, first_instance, merged"
                                 " FROM result_work JOIN counts ON counts.id = counts_id"
                                 " WHERE result_id = ? ORDER BY position",
                                 DB_VALUES(db_integer(result_row)));
    work_counts *counts;
    while (db_next(store, row) && (counts = place_of_part(store, row, result))) {
        read_counts(store, row, 1, counts);
        read_counts(store, row, 2, counts);
    }
}

static void read_origins(run_store *store, int64_t result_row, pool *strings, run_result *result) {
    sqlite3_stmt *row =
        db_query(store,
                 "SELECT op.name, source.name, inputs.name, total.counts, times, most.counts"
                 " FROM result_origins JOIN counts AS total ON total.id = counts_id"
                 " JOIN counts AS most ON most.id = most_id"
                 " LEFT JOIN names AS op ON op.id = op_id"
                 " LEFT JOIN names AS source ON source.id = source_id"
                 " LEFT JOIN names AS inputs ON inputs.id = inputs_id"
                 " WHERE result_id = ? ORDER BY position",
                 DB_VALUES(db_integer(result_row)));
    work_origin *origin;
    while (db_next(store, row) && (origin = db_allocated(store, ARRAY_PUSH(&result->origins)))) {
        origin->op = db_copy_text(row, 0, strings);
        origin->source = db_copy_text(row, 1, strings);
        origin->inputs = db_copy_text(row, 2, strings);
        read_counts(store, row, 3, &origin->total);
        read_counts(store, row, 4, &origin->total);
        read_counts(store, row, 5, &origin->most);
    }
}

static void read_accounts(run_store *store, int64_t result_row, run_result *result) {
    sqlite3_stmt *row = db_query(
        store, "SELECT device, times FROM result_accounts WHERE result_id = ? ORDER BY position",
        DB_VALUES(db_integer(result_row)));
    time_account *account;
    while (db_next(store, row) && (account = db_allocated(store, ARRAY_PUSH(&result->accounts)))) {
        account->device = sqlite3_column_int(row, 0);
        member next;
        for (const char *json = db_read_text(row, 1); next_member(store, &json, &next);) {
            for (int part = 0; part < TIME_PARTS; part++) {
                if (string_equal(time_part_table[part].name, next.name)) {
                    account->ns[part] = llround(next.value);
                }
            }
        }
    }
}

void work_rows_read_causes(run_store *store, int64_t result_row, pool *strings,
                           run_result *result) {
    read_origins(store, result_row, strings, result);
    read_accounts(store, result_row, result);
}
