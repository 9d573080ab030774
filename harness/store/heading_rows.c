#include "store/heading_rows.h"

void rows_read_heading(sqlite3_stmt *row, pool *strings, run_record *run) {
    run->id = sqlite3_column_int64(row, 0);
    run->uuid = pool_copy(strings, db_read_text(row, 1));
    run->created_ms = sqlite3_column_int64(row, 2);
    run->source = pool_copy(strings, db_read_text(row, 3));
    run->label = db_copy_text(row, 4, strings);
    run->commit = db_copy_text(row, 5, strings);
    run->branch = db_copy_text(row, 6, strings);
    run->dirty = sqlite3_column_int(row, 7);
    run->group = db_copy_text(row, 8, strings);
    run->shard = sqlite3_column_int(row, 9);
    run->shard_count = sqlite3_column_int(row, 10);
    run->device_kind = pool_copy(strings, db_read_text(row, 11));
    run->device_name = db_copy_text(row, 12, strings);
    run->size = db_copy_text(row, 13, strings);
    run->complete = sqlite3_column_int(row, 14);
    run->traced = sqlite3_column_int(row, 15);
}

void rows_read_subjects(run_store *store, int64_t id, pool *strings, run_record *run) {
    sqlite3_stmt *row =
        db_query(store,
                 "SELECT name, kind, step, counting, ranks, summary, published_source,"
                 " published_hardware, published_result, published_speedup"
                 " FROM subjects WHERE run_id = ? ORDER BY position",
                 DB_VALUES(db_integer(id)));
    while (db_next(store, row)) {
        run_subject subject = {
            .name = pool_copy(strings, db_read_text(row, 0)),
            .step = db_copy_text(row, 2, strings),
            .counting = db_copy_text(row, 3, strings),
            .ranks = sqlite3_column_int(row, 4),
            .summary = db_copy_text(row, 5, strings),
            .published_source = db_copy_text(row, 6, strings),
            .published_hardware = db_copy_text(row, 7, strings),
            .published_result = db_copy_text(row, 8, strings),
            .published_speedup = sqlite3_column_double(row, 9),
        };
        DB_READ_ENUM(store, row, 1, subject_kind, subject_kind_name, SUBJECT_BENCHMARK,
                     subject.kind);
        const run_subject *known = run_find_subject(run, subject.name);
        if (known) {
            run->subjects.items[known - run->subjects.items] = subject;
        } else if (!ARRAY_APPEND(&run->subjects, subject)) {
            db_fail(store, SQLITE_NOMEM);
        }
    }
}
