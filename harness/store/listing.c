#include "store/listing.h"

#include "base/names.h"
#include "store/database.h"

static void read_subjects(run_store *store, run_summary *run, size_t count, pool *strings) {
    run_subject *subjects = pool_alloc(strings, count + 1, sizeof *subjects);
    sqlite3_stmt *row = db_query(
        store,
        "SELECT name, kind, step, counting, ranks FROM subjects WHERE run_id = ? ORDER BY position",
        DB_VALUES(db_integer(run->id)));
    for (; subjects && run->subject_count < count && db_next(store, row); run->subject_count++) {
        run_subject *subject = &subjects[run->subject_count];
        *subject = (run_subject){.name = pool_copy(strings, db_read_text(row, 0)),
                                 .step = db_copy_text(row, 2, strings),
                                 .counting = db_copy_text(row, 3, strings),
                                 .ranks = sqlite3_column_int(row, 4)};
        DB_READ_ENUM(store, row, 1, subject_kind, subject_kind_name, SUBJECT_BENCHMARK,
                     subject->kind);
    }
    run->subjects = subjects;
}

static run_summary read_summary(sqlite3_stmt *row, pool *strings) {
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
    };
}

static bool number_nights(run_list *list) {
    name_table nights = {0};
    text key = {0};
    bool enough_memory = true;
    for (size_t i = 0; enough_memory && i < list->runs.count; i++) {
        run_summary *run = &list->runs.items[i];
        bool grouped = run_summary_joins_group(run);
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
        " shard_count, device_kind, device_name, size, complete, traced,"
        " (SELECT count(*) FROM subjects WHERE run_id = runs.id) FROM runs"
        " WHERE ?1 IS NULL OR branch = ?1 ORDER BY created_ms, id",
        DB_VALUES(db_text(branch)));
    while (db_next(store, row)) {
        run_summary run = read_summary(row, &list->strings);
        read_subjects(store, &run, (size_t)sqlite3_column_int64(row, 16), &list->strings);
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

size_t run_list_night(const run_list *list, const run_record *run) {
    const run_summary *entry = run ? run_list_find(list, run->uuid) : NULL;
    return entry ? entry->night : SIZE_MAX;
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
        .subjects = run->subjects.items,
        .subject_count = run->subjects.count,
    };
}

/* --commit stores a hash as it is given, whole or not. */
bool commits_agree(const char *a, const char *b) {
    enum { SHORTEST_HASH = 7 };
    return !a || !b || string_equal(a, b) ||
           (strlen(a) >= SHORTEST_HASH && strlen(b) >= SHORTEST_HASH &&
            (string_starts_with(a, b) || string_starts_with(b, a)));
}

bool run_summary_joins_group(const run_summary *run) {
    return run->group && !string_equal(run->source, "ab");
}

run_identity run_summary_identity(const run_summary *run, const run_subject *subject) {
    return (run_identity){run->device_kind, run->device_name, run->size, subject};
}

const run_subject *run_summary_subject(const run_summary *run, const char *name) {
    for (size_t i = 0; i < run->subject_count; i++) {
        if (string_equal(run->subjects[i].name, name)) {
            return &run->subjects[i];
        }
    }
    return NULL;
}

const run_subject *run_summary_shared_subject(const run_summary *a, const run_summary *b) {
    for (size_t i = 0; i < a->subject_count; i++) {
        if (run_summary_subject(b, a->subjects[i].name)) {
            return &a->subjects[i];
        }
    }
    return NULL;
}

unsigned run_summary_differences(const run_summary *a, const run_summary *b) {
    run_identity ours = run_summary_identity(a, NULL);
    run_identity theirs = run_summary_identity(b, NULL);
    unsigned differences = identity_differences(&ours, &theirs);
    bool shared = false;
    for (size_t i = 0; i < a->subject_count; i++) {
        ours.subject = &a->subjects[i];
        theirs.subject = run_summary_subject(b, ours.subject->name);
        shared |= theirs.subject != NULL;
        differences |= identity_differences(&ours, &theirs);
    }
    return differences | (shared ? 0 : IDENTITY_SUBJECT);
}
