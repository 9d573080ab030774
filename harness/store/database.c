#include "store/database.h"

#include <errno.h>
#include <math.h>

#include "base/interrupt.h"

static bool out_of_space(const run_store *store, int code) {
    int error = store->connection ? sqlite3_system_errno(store->connection) : 0;
    /* A failed commit leaves its errno with the file, not with the connection. */
    if (store->connection && error == 0) {
        sqlite3_file_control(store->connection, "main", SQLITE_FCNTL_LAST_ERRNO, &error);
    }
    bool from_system = code == SQLITE_IOERR || code == SQLITE_CANTOPEN;
    return code == SQLITE_FULL ||
           (from_system && (error == ENOSPC || error == EDQUOT || error == EFBIG));
}

static status explain(run_store *store, int extended_code, failure *why) {
    int code = extended_code & 0xff;
    const char *path = store->path;
    const char *detail = store->connection && (sqlite3_errcode(store->connection) & 0xff) == code
                             ? sqlite3_errmsg(store->connection)
                             : sqlite3_errstr(code);
    TRY(interrupt_check(why));
    if (out_of_space(store, code)) {
        return FAIL(why, STATUS_UNAVAILABLE,
                    "no space left for %s; the runs that it holds are unharmed", path);
    }
    if (extended_code == SQLITE_READONLY_ROLLBACK) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "a write to %s was cut short; copy it and %s-journal to a writable folder",
                    path, path);
    }
    switch (code) {
    case SQLITE_NOMEM:
        return FAIL_MEMORY(why);
    case SQLITE_BUSY:
        return FAIL(why, STATUS_UNAVAILABLE, "another program keeps %s locked", path);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_ERROR:
        return FAIL(why, STATUS_BAD_INPUT, "the store %s is damaged: %s", path, detail);
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
    case SQLITE_PERM:
        return FAIL(why, STATUS_BAD_INPUT, "cannot use the store %s: %s", path, detail);
    default:
        return FAIL(why, STATUS_UNAVAILABLE, "cannot use the store %s: %s", path, detail);
    }
}

void db_fail(run_store *store, int sqlite_code) {
    if (store->outcome == STATUS_OK) {
        store->outcome = explain(store, sqlite_code, &store->error);
    }
}

void db_fail_damaged(run_store *store, const char *what) {
    if (store->outcome == STATUS_OK) {
        store->outcome =
            FAIL(&store->error, STATUS_BAD_INPUT, "the store %s is damaged: %s", store->path, what);
    }
}

void db_need_memory(run_store *store, bool fits) {
    if (!fits) {
        db_fail(store, SQLITE_NOMEM);
    }
}

void *db_allocated(run_store *store, void *item) {
    db_need_memory(store, item != NULL);
    return item;
}

static sqlite3_stmt *prepare(run_store *store, const char *sql) {
    for (size_t i = 0; i < store->prepared.count; i++) {
        if (store->prepared.items[i].sql == sql) {
            sqlite3_reset(store->prepared.items[i].statement);
            return store->prepared.items[i].statement;
        }
    }
    prepared_statement entry = {sql, NULL};
    int code = sqlite3_prepare_v2(store->connection, sql, -1, &entry.statement, NULL);
    if (code != SQLITE_OK || !ARRAY_APPEND(&store->prepared, entry)) {
        db_fail(store, code != SQLITE_OK ? code : SQLITE_NOMEM);
        sqlite3_finalize(entry.statement);
        return NULL;
    }
    return entry.statement;
}

static int bind_value(sqlite3_stmt *query, int position, const db_value *value) {
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(query, position, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(query, position, value->real);
    default:
        return sqlite3_bind_text(query, position, value->string, -1, SQLITE_STATIC);
    }
}

sqlite3_stmt *db_query(run_store *store, const char *sql, const db_value *values, size_t count) {
    sqlite3_stmt *query = store->outcome == STATUS_OK ? prepare(store, sql) : NULL;
    for (size_t i = 0; query && i < count; i++) {
        int code = bind_value(query, (int)i + 1, &values[i]);
        if (code != SQLITE_OK) {
            db_fail(store, code);
        }
    }
    return query;
}

bool db_next(run_store *store, sqlite3_stmt *query) {
    if (store->outcome != STATUS_OK) {
        return false;
    }
    int code = sqlite3_step(query);
    if (code != SQLITE_ROW && code != SQLITE_DONE) {
        db_fail(store, code);
    }
    return code == SQLITE_ROW;
}

int64_t db_execute(run_store *store, const char *sql, const db_value *values, size_t count) {
    sqlite3_stmt *query = db_query(store, sql, values, count);
    if (!db_next(store, query)) {
        return 0;
    }
    int64_t first = sqlite3_column_int64(query, 0);
    while (db_next(store, query)) {
    }
    return first;
}

int64_t db_insert(run_store *store, const char *sql, const db_value *values, size_t count) {
    db_execute(store, sql, values, count);
    return store->outcome == STATUS_OK ? sqlite3_last_insert_rowid(store->connection) : 0;
}

void db_script(run_store *store, const char *sql) {
    if (store->outcome == STATUS_OK) {
        int code = sqlite3_exec(store->connection, sql, NULL, NULL, NULL);
        if (code != SQLITE_OK) {
            db_fail(store, code);
        }
    }
}

db_value db_intern(run_store *store, db_string_table table, const char *string) {
    static const char *const statements[DB_STRING_TABLES][2] = {
        {"SELECT id FROM names WHERE name = ?", "INSERT INTO names VALUES (NULL, ?)"},
        {"SELECT id FROM counts WHERE counts = ?", "INSERT INTO counts VALUES (NULL, ?)"},
    };
    if (!string) {
        return db_text(NULL);
    }
    interned_rows *known = &store->interned[table];
    name_id id = names_intern(&known->strings, string, strlen(string));
    if (id != NO_NAME && id <= known->rows.count) {
        return db_integer(known->rows.items[id - 1]);
    }
    int64_t row = db_execute(store, statements[table][0], DB_VALUES(db_text(string)));
    row = row ? row : db_insert(store, statements[table][1], DB_VALUES(db_text(string)));
    db_need_memory(store, id != NO_NAME && ARRAY_APPEND(&known->rows, row));
    return db_integer(row);
}

bool db_is_null(sqlite3_stmt *row, int column) {
    return sqlite3_column_type(row, column) == SQLITE_NULL;
}

double db_read_real(sqlite3_stmt *row, int column) {
    return db_is_null(row, column) ? NAN : sqlite3_column_double(row, column);
}

const char *db_read_text(sqlite3_stmt *row, int column) {
    const unsigned char *string = sqlite3_column_text(row, column);
    return string ? (const char *)string : "";
}

const char *db_copy_text(sqlite3_stmt *row, int column, pool *strings) {
    return db_is_null(row, column) ? NULL : pool_copy(strings, db_read_text(row, column));
}

void db_begin(run_store *store, store_mode mode) {
    if (store->depth == 0 && store->outdated) {
        store_begin_outdated(store, mode);
    } else if (store->depth == 0) {
        /* Taking the write lock at once lets writers queue; taking it later can only fail. */
        db_script(store, mode == STORE_WRITE ? "BEGIN IMMEDIATE" : "BEGIN");
    }
    store->depth++;
}

status db_outcome(run_store *store, failure *why) {
    status outcome = store->outcome;
    if (outcome != STATUS_OK) {
        *why = store->error;
    }
    if (store->depth == 0) {
        store->outcome = STATUS_OK;
    }
    return outcome;
}

status db_end(run_store *store, status outcome, failure *why) {
    if (--store->depth == 0) {
        for (size_t i = 0; i < store->prepared.count; i++) {
            sqlite3_reset(store->prepared.items[i].statement);
        }
        for (int table = 0; table < DB_STRING_TABLES; table++) {
            names_free(&store->interned[table].strings);
            ARRAY_FREE(&store->interned[table].rows);
        }
        if (outcome == STATUS_OK) {
            db_script(store, "COMMIT");
            store->outdated &= store->stand_in || store->outcome != STATUS_OK;
        }
        if (store->connection && !sqlite3_get_autocommit(store->connection)) {
            sqlite3_exec(store->connection, "ROLLBACK", NULL, NULL, NULL);
        }
    }
    TRY(db_outcome(store, why));
    return outcome;
}

void db_disconnect(run_store *store) {
    for (size_t i = 0; i < store->prepared.count; i++) {
        sqlite3_finalize(store->prepared.items[i].statement);
    }
    ARRAY_FREE(&store->prepared);
    sqlite3_close(store->connection);
    store->connection = NULL;
}
