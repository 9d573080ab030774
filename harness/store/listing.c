#include "store/listing.h"

#include "base/names.h"
#include "store/database.h"

#define SUBJECT_SEPARATOR ", "

static const char *read_subjects(run_store *store, int64_t id, pool *strings) {
    text joined = {0};
    sqlite3_stmt *row =
        db_query(store, "SELECT name FROM subjects WHERE run_id = ? ORDER BY position",
                 DB_VALUES(db_integer(id)));
    while (db_next(store, row)) {
        text_append(&joined, joined.length > 0 ? SUBJECT_SEPARATOR : "");
        text_append(&joined, db_read_text(row, 0));
    }
    const char *copy = pool_copy(strings, text_string(&joined));
    strings->exhausted |= joined.exhausted;
    text_free(&joined);
    return copy;
}

static run_summary read_summary(run_store *store, sqlite3_stmt *row, pool *strings) {
    return (run_summary){
        .id = sqlite3_column_int64(row, 0),
        .uuid = pool_copy(strings, db_read_text(row, 1)),
        .created_ms = sqlite3_column_int64(row, 2),
        .source = pool_copy(strings, db_read_text(row, 3)),
        .label = db_copy_text(row, 4, strings),
        .commit = db_copy_text(row, 5, strings),
        .branch = db_copy_text(row, 6, strings),
        .dirty = sqlite3_column_int(row, 7),
        .group = db_copy_text(row, 8, strings),
        .shard = sqlite3_column_int(row, 9),
        .shard_count = sqlite3_column_int(row, 10),
        .device_kind = pool_copy(strings, db_read_text(row, 11)),
        .device_name = db_copy_text(row, 12, strings),
        .size = db_copy_text(row, 13, strings),
        .complete = sqlite3_column_int(row, 14),
        .traced = sqlite3_column_int(row, 15),
        .subjects = read_subjects(store, sqlite3_column_int64(row, 0), strings),
    };
}

/* The two sides of `ab` share their results' names, so each stays a night of its own. */
static bool number_nights(run_list *list) {
    name_table nights = {0};
    text key = {0};
    bool enough_memory = true;
    for (size_t i = 0; enough_memory && i < list->runs.count; i++) {
        run_summary *run = &list->runs.items[i];
        bool grouped = run->group && !string_equal(run->source, "ab");
        text_clear(&key);
        text_format(&key, "%c%s", grouped ? 'g' : 'r', grouped ? run->group : run->uuid);
        name_id id = names_intern(&nights, text_string(&key), key.length);
        enough_memory = id != NO_NAME && !key.exhausted;
        run->night = id - 1;
    }
    text_free(&key);
    names_free(&nights);
    return enough_memory;
}

status store_list_runs(run_store *store, const char *branch, run_list *list, failure *why) {
    *list = (run_list){0};
    db_begin(store, STORE_READ);
    sqlite3_stmt *row = db_query(
        store,
        "SELECT id, uuid, created_ms, source, label, git_commit, branch, dirty, group_key, shard,"
        " shard_count, device_kind, device_name, size, complete, traced FROM runs"
        " WHERE ?1 IS NULL OR branch = ?1 ORDER BY created_ms, id",
        DB_VALUES(db_text(branch)));
    while (db_next(store, row)) {
        run_summary run = read_summary(store, row, &list->strings);
        list->strings.exhausted |= !ARRAY_APPEND(&list->runs, run);
    }
    if (list->strings.exhausted || !number_nights(list)) {
        db_fail(store, SQLITE_NOMEM);
    }
    return db_end(store, STATUS_OK, why);
}

void run_list_free(run_list *list) {
    ARRAY_FREE(&list->runs);
    pool_free(&list->strings);
}

const run_summary *run_list_find(const run_list *list, const char *uuid) {
    for (size_t i = list->runs.count; i-- > 0;) {
        if (string_equal(list->runs.items[i].uuid, uuid)) {
            return &list->runs.items[i];
        }
    }
    return NULL;
}

bool run_summary_has_subject(const run_summary *run, const char *subject) {
    size_t length = strlen(subject);
    for (const char *at = run->subjects; at;) {
        if (strncmp(at, subject, length) == 0 &&
            (!at[length] || string_starts_with(at + length, SUBJECT_SEPARATOR))) {
            return true;
        }
        at = strstr(at, SUBJECT_SEPARATOR);
        at = at ? at + strlen(SUBJECT_SEPARATOR) : NULL;
    }
    return false;
}

run_summary run_summarize(const run_record *run) {
    return (run_summary){
        .id = run->id,
        .uuid = run->uuid,
        .source = run->source,
        .created_ms = run->created_ms,
        .label = run->label,
        .commit = run->commit,
        .branch = run->branch,
        .group = run->group,
        .dirty = run->dirty,
        .shard = run->shard,
        .shard_count = run->shard_count,
        .device_kind = run->device_kind,
        .device_name = run->device_name,
        .size = run->size,
        .complete = run->complete,
        .traced = run->traced,
        .subjects = "",
    };
}

bool run_summary_is_part_of(const run_summary *part, const run_record *run) {
    return string_equal(part->uuid, run->uuid) ||
           (run->group && string_equal(part->group, run->group));
}
