#include "store/detail_rows.h"

#include <inttypes.h>

static const char *stretches_json(run_store *store, text *json, const result_kernel *kernel) {
    text_clear(json);
    for (size_t i = 0; i < kernel->per_instance.count; i++) {
        const count_stretch *stretch = &kernel->per_instance.items[i];
        text_format(json, "%s[%" PRIu32 ",%" PRIu32 "]", i ? "," : "[", stretch->count,
                    stretch->repeat);
    }
    text_append(json, "]");
    db_need_memory(store, !json->exhausted);
    return kernel->per_instance.count > 0 ? text_string(json) : NULL;
}

void detail_rows_write(run_store *store, int64_t row, const run_result *result) {
    text json = {0};
    for (size_t i = 0; i < result->kernels.count; i++) {
        const result_kernel *kernel = &result->kernels.items[i];
        db_execute(store, "INSERT INTO result_kernels VALUES (?, ?, ?, ?, ?, ?)",
                   DB_VALUES(db_integer(row), db_integer((int64_t)i),
                             db_intern(store, DB_NAMES, kernel->name), db_integer(kernel->count),
                             db_integer(kernel->time_ns),
                             db_text(stretches_json(store, &json, kernel))));
    }
    for (size_t i = 0; i < result->samples.count; i++) {
        const result_sample *sample = &result->samples.items[i];
        db_execute(store, "INSERT INTO samples VALUES (?, ?, ?, ?)",
                   DB_VALUES(db_integer(row), db_integer((int64_t)i), db_real(sample->wall_ns),
                             db_real(sample->device_ns)));
    }
    for (size_t i = 0; i < result->timeline.count; i++) {
        const result_span *span = &result->timeline.items[i];
        db_execute(store, "INSERT INTO spans VALUES (?, ?, ?, ?, ?, ?, ?)",
                   DB_VALUES(db_integer(row), db_integer((int64_t)i),
                             db_text(span_kind_name(span->kind)),
                             db_intern(store, DB_NAMES, span->name), db_integer(span->start_ns),
                             db_integer(span->end_ns), db_integer(span->events)));
    }
    text_free(&json);
}

/* From "[[count,repeat],...]". */
static void read_stretches(run_store *store, const char *json, result_kernel *kernel) {
    uint32_t numbers[2];
    size_t count = 0;
    while (*(json += strspn(json, "[], "))) {
        char *end;
        uintmax_t number = strtoumax(json, &end, 10);
        if (end == json || number > UINT32_MAX) {
            break;
        }
        json = end;
        numbers[count++ % 2] = (uint32_t)number;
        if (count % 2 == 0 &&
            !ARRAY_APPEND(&kernel->per_instance, ((count_stretch){numbers[0], numbers[1]}))) {
            db_fail(store, SQLITE_NOMEM);
        }
    }
    if (*json || count % 2 != 0) {
        db_fail_damaged(store, "a kernel's launches per instance are not pairs of counts");
    }
}

static void read_kernels(run_store *store, int64_t id, pool *strings, run_result *result) {
    sqlite3_stmt *row = db_query(store,
                                 "SELECT name, launches, time_ns, per_instance"
                                 " FROM result_kernels JOIN names ON names.id = name_id"
                                 " WHERE result_id = ? ORDER BY position",
                                 DB_VALUES(db_integer(id)));
    result_kernel *kernel;
    while (db_next(store, row) && (kernel = db_allocated(store, ARRAY_PUSH(&result->kernels)))) {
        kernel->name = pool_copy(strings, db_read_text(row, 0));
        kernel->count = sqlite3_column_int64(row, 1);
        kernel->time_ns = sqlite3_column_int64(row, 2);
        read_stretches(store, db_read_text(row, 3), kernel);
    }
}

static void read_samples(run_store *store, int64_t id, run_result *result) {
    sqlite3_stmt *row =
        db_query(store, "SELECT wall_ns, device_ns FROM samples WHERE result_id = ? ORDER BY round",
                 DB_VALUES(db_integer(id)));
    result_sample *sample;
    while (db_next(store, row) && (sample = db_allocated(store, ARRAY_PUSH(&result->samples)))) {
        *sample = (result_sample){db_read_real(row, 0), db_read_real(row, 1)};
    }
}

static void read_timeline(run_store *store, int64_t id, pool *strings, run_result *result) {
    sqlite3_stmt *row = db_query(store,
                                 "SELECT kind, name, start_ns, end_ns, events"
                                 " FROM spans LEFT JOIN names ON names.id = name_id"
                                 " WHERE result_id = ? ORDER BY position",
                                 DB_VALUES(db_integer(id)));
    result_span *span;
    while (db_next(store, row) && (span = db_allocated(store, ARRAY_PUSH(&result->timeline)))) {
        DB_READ_ENUM(store, row, 0, span_kind, span_kind_name, SPAN_MEMSET, span->kind);
        span->name = db_copy_text(row, 1, strings);
        span->start_ns = sqlite3_column_int64(row, 2);
        span->end_ns = sqlite3_column_int64(row, 3);
        span->events = sqlite3_column_int64(row, 4);
    }
}

void detail_rows_read(run_store *store, int64_t row, pool *strings, run_result *result) {
    read_kernels(store, row, strings, result);
    read_samples(store, row, result);
    read_timeline(store, row, strings, result);
}
