#include "store/listing.h"

#include "base/names.h"
#include "store/heading_rows.h"

static bool number_nights(run_list *list) {
    name_table nights = {0};
    text key = {0};
    bool enough_memory = true;
    for (size_t i = 0; enough_memory && i < list->runs.count; i++) {
        run_record *run = &list->runs.items[i];
        bool grouped = run_joins_group(run);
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
        store, "SELECT * FROM runs WHERE ?1 IS NULL OR branch = ?1 ORDER BY created_ms, id",
        DB_VALUES(db_text(branch)));
    run_record *run;
    while (db_next(store, row) && (run = db_allocated(store, ARRAY_PUSH(&list->runs)))) {
        rows_read_heading(row, &list->strings, run);
        rows_read_subjects(store, run->id, &list->strings, run);
    }
    db_need_memory(store, !list->strings.exhausted && number_nights(list));
    return db_end(store, STATUS_OK, why);
}

void run_list_free(run_list *list) {
    for (size_t i = 0; i < list->runs.count; i++) {
        ARRAY_FREE(&list->runs.items[i].subjects);
    }
    ARRAY_FREE(&list->runs);
    pool_free(&list->strings);
}

const run_record *run_list_find(const run_list *list, const char *uuid) {
    for (size_t i = list->runs.count; i-- > 0;) {
        if (string_equal(list->runs.items[i].uuid, uuid)) {
            return &list->runs.items[i];
        }
    }
    return NULL;
}

size_t run_list_night(const run_list *list, const run_record *run) {
    const run_record *entry = run ? run_list_find(list, run->uuid) : NULL;
    return entry ? entry->night : SIZE_MAX;
}

/* --commit stores a hash as it is given, whole or not. */
bool commits_agree(const char *a, const char *b) {
    enum { SHORTEST_HASH = 7 };
    return !a || !b || string_equal(a, b) ||
           (strlen(a) >= SHORTEST_HASH && strlen(b) >= SHORTEST_HASH &&
            (string_starts_with(a, b) || string_starts_with(b, a)));
}

bool run_joins_group(const run_record *run) {
    return run->group && !string_equal(run->source, "ab");
}

const run_subject *runs_shared_subject(const run_record *a, const run_record *b) {
    for (size_t i = 0; i < a->subjects.count; i++) {
        if (run_find_subject(b, a->subjects.items[i].name)) {
            return &a->subjects.items[i];
        }
    }
    return NULL;
}

unsigned runs_differences(const run_record *a, const run_record *b) {
    run_identity ours = identity_of(a, NULL);
    run_identity theirs = identity_of(b, NULL);
    unsigned differences = identity_differences(&ours, &theirs);
    bool shared = false;
    for (size_t i = 0; i < a->subjects.count; i++) {
        ours.subject = &a->subjects.items[i];
        theirs.subject = run_find_subject(b, ours.subject->name);
        shared |= theirs.subject != NULL;
        differences |= identity_differences(&ours, &theirs);
    }
    return differences | (shared ? 0 : IDENTITY_SUBJECT);
}
