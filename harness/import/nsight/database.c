#include "import/nsight/database.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "trace/scratch.h"

/* Offsets in SQLite's file header, whose numbers are big-endian. */
enum { PAGE_SIZE_AT = 16, WRITE_VERSION_AT = 18, READ_VERSION_AT = 19, PAGE_COUNT_AT = 28 };
enum { HEADER_BYTES = 100, NO_WRITE_AHEAD_LOG = 1 };

static uint64_t promised_bytes(const unsigned char *header) {
    uint64_t page_bytes = (uint64_t)header[PAGE_SIZE_AT] << 8 | (uint64_t)header[PAGE_SIZE_AT + 1]
                                                                    << 16;
    uint64_t pages = 0;
    for (int i = 0; i < 4; i++) {
        pages = pages << 8 | header[PAGE_COUNT_AT + i];
    }
    return page_bytes * pages;
}

static status copy_out(import_input *input, int file, size_t *bytes, failure *why) {
    while (input_unread(input) > 0) {
        ssize_t written = write(file, input->at, input_unread(input));
        if (written < 0 && errno != EINTR) {
            return FAIL(why, STATUS_UNAVAILABLE, "cannot copy it to the temporary folder: %s",
                        strerror(errno));
        }
        input->at += written > 0 ? written : 0;
        *bytes += written > 0 ? (size_t)written : 0;
        TRY(input_extend(input, why));
    }
    return STATUS_OK;
}

static status map_copy(import_input *input, foreign_database *database, failure *why) {
    int file;
    size_t bytes = 0;
    TRY(scratch_open(&file, why));
    status outcome = copy_out(input, file, &bytes, why);
    void *mapping = outcome == STATUS_OK
                        ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                        : MAP_FAILED;
    close(file);
    TRY(outcome);
    if (mapping == MAP_FAILED) {
        return FAIL_MEMORY(why);
    }
    database->mapping = mapping;
    database->mapping_bytes = bytes;
    /* SQLite cannot open a database in memory that says that it has a log. */
    unsigned char *header = mapping;
    header[WRITE_VERSION_AT] = header[READ_VERSION_AT] = NO_WRITE_AHEAD_LOG;
    return STATUS_OK;
}

static int connect_to_copy(foreign_database *database) {
    sqlite3_int64 bytes = (sqlite3_int64)database->mapping_bytes;
    int code = sqlite3_open_v2(":memory:", &database->connection,
                               SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    return code != SQLITE_OK ? code
                             : sqlite3_deserialize(database->connection, "main", database->mapping,
                                                   bytes, bytes, SQLITE_DESERIALIZE_READONLY);
}

/* As immutable it takes no lock and makes no file beside itself. */
static int connect_to_file(const char *path, foreign_database *database) {
    text uri = {0};
    text_append(&uri, *path == '/' ? "file://" : "file:./");
    for (const char *at = path; *at; at++) {
        text_format(&uri, strchr("%?#", *at) ? "%%%02x" : "%c", *at);
    }
    text_append(&uri, "?immutable=1");
    int code =
        uri.exhausted
            ? SQLITE_NOMEM
            : sqlite3_open_v2(text_string(&uri), &database->connection,
                              SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    text_free(&uri);
    return code;
}

status database_open(import_input *input, foreign_database *database, failure *why) {
    *database = (foreign_database){0};
    if (input_unread(input) < HEADER_BYTES) {
        return FAIL(why, STATUS_BAD_INPUT, "it is cut off before its first event");
    }
    uint64_t promised = promised_bytes((const unsigned char *)input->at);
    struct stat found = {0};
    if (!input->path || fstat(input->file, &found) != 0) {
        TRY(map_copy(input, database, why));
    }
    database->cut_off =
        (database->mapping ? database->mapping_bytes : (uint64_t)found.st_size) < promised;
    int code =
        database->mapping ? connect_to_copy(database) : connect_to_file(input->path, database);
    if (code == SQLITE_OK) {
        /* A writable schema is what lets SQLite read a file that is cut off. */
        code = sqlite3_exec(database->connection,
                            "PRAGMA trusted_schema = OFF; PRAGMA writable_schema = ON;"
                            "PRAGMA cell_size_check = ON; SELECT count(*) FROM sqlite_master",
                            NULL, NULL, NULL);
    }
    if (code != SQLITE_OK) {
        return FAIL(why, STATUS_BAD_INPUT, "SQLite cannot read it: %s",
                    database->cut_off ? "it is cut off" : sqlite3_errstr(code));
    }
    return STATUS_OK;
}

void database_close(foreign_database *database) {
    sqlite3_close(database->connection);
    if (database->mapping) {
        munmap(database->mapping, database->mapping_bytes);
    }
    *database = (foreign_database){0};
}

static bool has_row(const foreign_database *database, const char *query, const char *first,
                    const char *second) {
    sqlite3_stmt *rows = NULL;
    bool found = sqlite3_prepare_v2(database->connection, query, -1, &rows, NULL) == SQLITE_OK &&
                 sqlite3_bind_text(rows, 1, first, -1, SQLITE_STATIC) == SQLITE_OK &&
                 (!second || sqlite3_bind_text(rows, 2, second, -1, SQLITE_STATIC) == SQLITE_OK) &&
                 sqlite3_step(rows) == SQLITE_ROW;
    sqlite3_finalize(rows);
    return found;
}

bool database_has_table(const foreign_database *database, const char *table) {
    return has_row(database,
                   "SELECT 1 FROM sqlite_master WHERE name = ?1 AND type = 'table' AND "
                   "sql LIKE 'CREATE TABLE%'",
                   table, NULL);
}

sqlite3_stmt *database_select(const foreign_database *database, const char *table,
                              const char *const *columns) {
    if (!database_has_table(database, table)) {
        return NULL;
    }
    text query = {0};
    for (size_t i = 0; columns[i]; i++) {
        bool present =
            has_row(database, "SELECT 1 FROM pragma_table_info(?1) WHERE name = ?2 COLLATE NOCASE",
                    table, columns[i]);
        text_append(&query, i == 0 ? "SELECT " : ", ");
        text_format(&query, present ? "[%s]" : "NULL AS [%s]", columns[i]);
    }
    text_format(&query, " FROM [%s]", table);
    sqlite3_stmt *rows = NULL;
    if (!query.exhausted) {
        sqlite3_prepare_v2(database->connection, text_string(&query), -1, &rows, NULL);
    }
    text_free(&query);
    return rows;
}
