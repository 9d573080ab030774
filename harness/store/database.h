/* SQL for the store's own files.
 *
 * The first error sticks: later statements do nothing and queries give no rows, until db_end()
 * rolls back and reports it. So code between db_begin() and db_end() need not check each step. */
#ifndef KGATE_STORE_DATABASE_H
#define KGATE_STORE_DATABASE_H

#include <sqlite3.h>

#include "base/names.h"
#include "store/schema.h"

typedef struct {
    const char *sql;
    sqlite3_stmt *statement;
} prepared_statement;

/* The tables that keep each string once. */
typedef enum { DB_NAMES, DB_COUNTS, DB_STRING_TABLES } db_string_table;

typedef struct {
    name_table strings;
    ARRAY(int64_t) rows; /* by name_id - 1 */
} interned_rows;

struct run_store {
    char *path;
    store_mode mode;
    const store_schema *schema;
    sqlite3 *connection;
    bool outdated; /* the file is missing, empty or old */
    bool stand_in; /* so the connection is to a private copy */
    ARRAY(prepared_statement) prepared;
    interned_rows interned[DB_STRING_TABLES]; /* within this transaction */
    int depth;                                /* of db_begin() calls */
    status outcome;
    failure error;
};

typedef struct {
    int type; /* SQLITE_INTEGER, SQLITE_FLOAT or SQLITE_TEXT */
    int64_t integer;
    double real;
    const char *string;
} db_value;

static inline db_value db_integer(int64_t value) {
    return (db_value){.type = SQLITE_INTEGER, .integer = value};
}

/* NaN is stored as NULL. */
static inline db_value db_real(double value) {
    return (db_value){.type = SQLITE_FLOAT, .real = value};
}

/* The string must last as long as the query. */
static inline db_value db_text(const char *string) {
    return (db_value){.type = SQLITE_TEXT, .string = string};
}

static inline db_value db_optional(bool present, db_value value) {
    return present ? value : db_text(NULL);
}

#define DB_VALUES(...) (db_value[]){__VA_ARGS__}, COUNT_OF(((db_value[]){__VA_ARGS__}))
#define DB_NO_VALUES NULL, 0

/* Starts a query. `sql` must be a constant: its address finds the prepared statement again. */
sqlite3_stmt *db_query(run_store *store, const char *sql, const db_value *values, size_t count);
/* Moves to the next row. False at the end and after an error. */
bool db_next(run_store *store, sqlite3_stmt *query);
/* Runs a statement to its end. Gives the first row's first column, or 0. */
int64_t db_execute(run_store *store, const char *sql, const db_value *values, size_t count);
/* The same for an INSERT, and gives the new row's id. */
int64_t db_insert(run_store *store, const char *sql, const db_value *values, size_t count);
void db_script(run_store *store, const char *sql);
/* The id of the string's row, which is added if need be. NULL gives NULL. */
db_value db_intern(run_store *store, db_string_table table, const char *string);

bool db_is_null(sqlite3_stmt *row, int column);
/* NULL reads as NaN. */
double db_read_real(sqlite3_stmt *row, int column);
/* Valid until the next row. NULL reads as "". */
const char *db_read_text(sqlite3_stmt *row, int column);
/* A copy, or NULL for NULL. */
const char *db_copy_text(sqlite3_stmt *row, int column, pool *strings);

/* Sets `into` to the value from 0 to `last` that `namer` gives this column's text for. */
#define DB_READ_ENUM(store, row, column, type, namer, last, into)                                  \
    do {                                                                                           \
        int value_ = (last);                                                                       \
        while (value_ >= 0 && !string_equal(namer((type)value_), db_read_text(row, column))) {     \
            value_--;                                                                              \
        }                                                                                          \
        if (value_ < 0) {                                                                          \
            db_fail_damaged(store, "it holds an unknown " #type);                                  \
        }                                                                                          \
        (into) = (type)(value_ < 0 ? 0 : value_);                                                  \
    } while (0)

/* These record an error, unless there is one already. */
void db_fail(run_store *store, int sqlite_code);
void db_fail_damaged(run_store *store, const char *what);
/* Records a lack of memory unless `fits`. */
void db_need_memory(run_store *store, bool fits);
/* Gives `item`, and records a lack of memory when that is NULL. */
void *db_allocated(run_store *store, void *item);

/* Transactions nest, and the outermost decides. STORE_WRITE creates or migrates the file first. */
void db_begin(run_store *store, store_mode mode);
/* Commits, or rolls back when there was an error or `outcome` is not STATUS_OK. Gives the store's
 * error if there was one, else `outcome`. */
status db_end(run_store *store, status outcome, failure *why);
/* Gives the error so far, and forgets it unless a transaction is open. */
status db_outcome(run_store *store, failure *why);

void db_disconnect(run_store *store);
/* Begins a transaction on an outdated store. A read sees a migrated copy; a write migrates the file
 * within that transaction, so a write that fails leaves it as it was. */
void store_begin_outdated(run_store *store, store_mode mode);

#endif
