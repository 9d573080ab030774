/* Opening, creating and migrating the file.
 *
 * The store uses SQLite's rollback journal, not its write-ahead log. So at rest it is one file,
 * which can be cached, copied, kept on a network share and read from a read-only folder. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/interrupt.h"
#include "store/database.h"

enum {
    HEADER_BYTES = 100,
    VERSION_OFFSET = 60,
    APPLICATION_OFFSET = 68,
    LOCK_POLL_MS = 10,
    LOCK_PATIENCE_MS = 10 * 60 * 1000,
    /* A larger store is not read from end to end before each write. */
    LARGEST_CHECKED_BYTES = 64 << 20,
};

static status check_identity(const run_store *store, int64_t application, int64_t version,
                             failure *why) {
    if (application != STORE_APPLICATION_ID || version < 1) {
        return FAIL(why, STATUS_BAD_INPUT, "%s is another program's SQLite file, not a kgate store",
                    store->path);
    }
    if (version > store->schema->version) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "the store %s is from a newer kgate (schema %lld; this one knows up to %d)",
                    store->path, (long long)version, store->schema->version);
    }
    return STATUS_OK;
}

static int64_t big_endian(const unsigned char *bytes) {
    return (int64_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

/* Without SQLite, which would replay the journal or log of a file that is not ours. */
static status check_header(const run_store *store, failure *why) {
    unsigned char header[HEADER_BYTES];
    int file = open(store->path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? -1 : read(file, header, sizeof header);
    int error = errno;
    if (file >= 0) {
        close(file);
    }
    if (length < 0) {
        return FAIL(why, STATUS_BAD_INPUT, "cannot read %s: %s", store->path, strerror(error));
    }
    if (length == 0) {
        return STATUS_OK;
    }
    static const char magic[] = "SQLite format 3";
    if (length < HEADER_BYTES || memcmp(header, magic, sizeof magic) != 0) {
        return FAIL(why, STATUS_BAD_INPUT, "%s is not a kgate store, nor any SQLite file",
                    store->path);
    }
    return check_identity(store, big_endian(header + APPLICATION_OFFSET),
                          big_endian(header + VERSION_OFFSET), why);
}

/* The journal goes beside the file, so the nearest folder that exists must be writable too. */
static status check_writable(const char *path, bool exists, failure *why) {
    file_path folder;
    if (!exists || !realpath(path, folder.string)) {
        TRY(path_format(&folder, why, "%s%s", path[0] == '/' ? "/" : "./", path));
    }
    char *slash;
    while ((slash = strrchr(folder.string, '/'))) {
        slash[slash == folder.string] = '\0';
        if (slash == folder.string || access(folder.string, F_OK) == 0) {
            break;
        }
    }
    if ((exists && access(path, W_OK) != 0) || access(folder.string, W_OK | X_OK) != 0) {
        return FAIL(why, STATUS_BAD_INPUT, "cannot write the store %s: %s", path, strerror(errno));
    }
    return STATUS_OK;
}

static int wait_for_lock(void *unused, int attempts) {
    (void)unused;
    sqlite3_sleep(LOCK_POLL_MS);
    return !interrupt_signal() && attempts < LOCK_PATIENCE_MS / LOCK_POLL_MS;
}

static void connect_to(run_store *store, const char *name, int flags) {
    int code = sqlite3_open_v2(name, &store->connection, flags | SQLITE_OPEN_NOMUTEX, NULL);
    if (code != SQLITE_OK) {
        db_fail(store, code);
        return;
    }
    sqlite3_extended_result_codes(store->connection, 1);
    sqlite3_busy_handler(store->connection, wait_for_lock, NULL);
    sqlite3_db_config(store->connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    db_script(store, "PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON");
}

/* A reader asks for write access too, to roll back after a killed writer. SQLite does without where
 * that is denied. */
static void connect_to_file(run_store *store, int more_flags) {
    /* "./" keeps SQLite from reading ":memory:" or "file:..." as anything but a path. */
    file_path name;
    store->outcome =
        path_format(&name, &store->error, "%s%s", store->path[0] == '/' ? "" : "./", store->path);
    if (store->outcome == STATUS_OK) {
        connect_to(store, name.string, SQLITE_OPEN_READWRITE | more_flags);
    }
}

/* 0 for an empty file. Call it within a transaction. */
static int read_version(run_store *store) {
    int64_t application = db_execute(store, "PRAGMA application_id", DB_NO_VALUES);
    int64_t version = db_execute(store, "PRAGMA user_version", DB_NO_VALUES);
    int64_t tables = db_execute(store, "SELECT count(*) FROM sqlite_master", DB_NO_VALUES);
    if (store->outcome == STATUS_OK && (application != 0 || version != 0 || tables != 0)) {
        store->outcome = check_identity(store, application, version, &store->error);
    }
    return store->outcome == STATUS_OK ? (int)version : 0;
}

/* Begins a transaction and leaves it open. Its lock settles a race between writers to create or
 * migrate the file. */
static void begin_migrated(run_store *store) {
    db_script(store, "BEGIN IMMEDIATE");
    for (int version = read_version(store); version < store->schema->version; version++) {
        char stamp[96];
        snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                 STORE_APPLICATION_ID, version + 1);
        db_script(store, store->schema->scripts[version]);
        db_script(store, stamp);
    }
}

/* Lets a missing, empty or old store be read as a current one, with no write to the file. */
static void use_stand_in(run_store *store) {
    run_store original = {.connection = store->connection};
    memcpy(&original.prepared, &store->prepared, sizeof original.prepared);
    memset(&store->prepared, 0, sizeof store->prepared);
    connect_to(store, "", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    if (original.connection && store->outcome == STATUS_OK) {
        sqlite3_backup *copy =
            sqlite3_backup_init(store->connection, "main", original.connection, "main");
        int code = copy ? sqlite3_backup_step(copy, -1) : SQLITE_NOMEM;
        sqlite3_backup_finish(copy);
        if (code != SQLITE_DONE) {
            db_fail(store, code);
        }
    }
    db_disconnect(&original);
    begin_migrated(store);
    db_script(store, "COMMIT");
    store->stand_in = true;
}

void store_begin_outdated(run_store *store, store_mode mode) {
    if (mode == STORE_READ) {
        if (!store->stand_in) {
            use_stand_in(store);
        }
        db_script(store, "BEGIN");
        return;
    }
    db_disconnect(store);
    store->stand_in = false;
    store->outcome = folder_create_parent(store->path, &store->error);
    if (store->outcome == STATUS_OK) {
        connect_to_file(store, SQLITE_OPEN_CREATE);
        begin_migrated(store);
    }
}

static void check_pages(run_store *store) {
    sqlite3_stmt *report = db_query(store, "PRAGMA quick_check(1)", DB_NO_VALUES);
    if (db_next(store, report) && !string_equal(db_read_text(report, 0), "ok")) {
        db_fail_damaged(store, db_read_text(report, 0));
    }
}

static status open_existing(run_store *store, const struct stat *file, failure *why) {
    if (!S_ISREG(file->st_mode)) {
        return FAIL(why, STATUS_BAD_INPUT, "%s is %s, not a kgate store", store->path,
                    S_ISDIR(file->st_mode) ? "a folder" : "a device or a pipe");
    }
    TRY(check_header(store, why));
    if (store->mode != STORE_READ) {
        TRY(check_writable(store->path, true, why));
    }
    connect_to_file(store, 0);
    db_begin(store, STORE_READ);
    int version = read_version(store);
    if (store->mode != STORE_READ && file->st_size <= LARGEST_CHECKED_BYTES) {
        check_pages(store);
    }
    TRY(db_end(store, STATUS_OK, why));
    store->outdated = version < store->schema->version;
    return STATUS_OK;
}

static status open_any(run_store *store, failure *why) {
    struct stat file;
    if (!store->path[0]) {
        return FAIL(why, STATUS_BAD_INPUT, "the store's path is empty");
    }
    if (stat(store->path, &file) == 0) {
        return open_existing(store, &file, why);
    }
    if (errno != ENOENT) {
        return FAIL(why, STATUS_BAD_INPUT, "cannot open the store %s: %s", store->path,
                    strerror(errno));
    }
    if (store->mode != STORE_WRITE) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "there is no store at %s; kgate run, record and import make one", store->path);
    }
    if (string_ends_with(store->path, "/")) {
        return FAIL(why, STATUS_BAD_INPUT, "%s names a folder, not a kgate store", store->path);
    }
    store->outdated = true;
    return check_writable(store->path, false, why);
}

status store_open_as(const store_schema *schema, const char *path, store_mode mode,
                     run_store **store, failure *why) {
    *store = NULL;
    run_store *opened = calloc(1, sizeof *opened);
    if (!opened) {
        return FAIL_MEMORY(why);
    }
    *opened = (run_store){.path = strdup(path), .mode = mode, .schema = schema};
    status outcome = opened->path ? open_any(opened, why) : FAIL_MEMORY(why);
    if (outcome != STATUS_OK) {
        store_close(opened);
        return outcome;
    }
    *store = opened;
    return STATUS_OK;
}

status store_open(const char *path, store_mode mode, run_store **store, failure *why) {
    return store_open_as(&current_schema, path, mode, store, why);
}

void store_close(run_store *store) {
    if (store) {
        db_disconnect(store);
        free(store->path);
        free(store);
    }
}
