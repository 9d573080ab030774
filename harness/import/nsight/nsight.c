/* Exports of Nsight Systems. Any table may be missing, and columns vary by release. The tables that
 * describe the capture hold the author's environment, and are never read. */
#include <limits.h>

#include "base/interrupt.h"
#include "base/units.h"
#include "import/builder.h"
#include "import/importer.h"
#include "import/nsight/database.h"
#include "trace/classes.h"

/* A global id is a thread in its low bits, under a process. */
enum { THREAD_BITS = 24, ROWS_BETWEEN_CHECKS = 4096 };
enum { NVTX_PUSH_POP = 59, NVTX_START_END = 60, MEMORY_PAGEABLE = 0 };

/* Every table is read through the same columns; those that it lacks are NULL. */
enum { START, END, OWNER, CORRELATION, NAME_ID, OTHER_NAME, DEVICE, STREAM, DETAIL };
enum { BYTES = DETAIL, COPY_KIND, SOURCE_KIND, TARGET_KIND, COPY_COUNT, MOST_COLUMNS };

typedef struct {
    int64_t id;
    const char *value;
    name_id name; /* once it is in the trace */
} shared_string;

typedef struct {
    import_job *job;
    foreign_database database;
    trace_builder builder;
    pool memory;
    ARRAY(shared_string) strings; /* sorted by id */
    size_t unreadable;
    bool damaged;
} nsight_reader;

static bool is_null(sqlite3_stmt *row, int column) {
    return sqlite3_column_type(row, column) == SQLITE_NULL;
}

static const char *text_of(sqlite3_stmt *row, int column) {
    const char *value = (const char *)sqlite3_column_text(row, column);
    return value ? value : "";
}

/* False at the end, and at damage, which is noted. */
static bool next_row(nsight_reader *reader, sqlite3_stmt *rows) {
    int code = rows ? sqlite3_step(rows) : SQLITE_DONE;
    reader->damaged |= code != SQLITE_ROW && code != SQLITE_DONE;
    return code == SQLITE_ROW;
}

static int by_id(const void *left, const void *right) {
    const shared_string *a = left;
    const shared_string *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static status read_strings(nsight_reader *reader, failure *why) {
    sqlite3_stmt *rows =
        database_select(&reader->database, "StringIds", (const char *[]){"id", "value", NULL});
    bool fits = true;
    while (fits && next_row(reader, rows)) {
        shared_string string = {sqlite3_column_int64(rows, 0),
                                pool_copy(&reader->memory, text_of(rows, 1)), NO_NAME};
        fits = string.value && ARRAY_APPEND(&reader->strings, string);
    }
    sqlite3_finalize(rows);
    ARRAY_SORT(&reader->strings, by_id);
    return fits ? STATUS_OK : FAIL_MEMORY(why);
}

static shared_string *find_string(nsight_reader *reader, sqlite3_stmt *row, int column) {
    if (is_null(row, column) || reader->strings.count == 0) {
        return NULL;
    }
    shared_string wanted = {.id = sqlite3_column_int64(row, column)};
    return bsearch(&wanted, reader->strings.items, reader->strings.count, sizeof wanted, by_id);
}

/* These complete an event. One left without a name is dropped. */

static status name_from_id(nsight_reader *reader, sqlite3_stmt *row, trace_event *event,
                           failure *why) {
    shared_string *string = find_string(reader, row, NAME_ID);
    string = string ? string : find_string(reader, row, OTHER_NAME);
    if (!string) {
        reader->unreadable++;
        return STATUS_OK;
    }
    if (string->name == NO_NAME) {
        TRY(builder_name(&reader->builder, string->value, strlen(string->value), &string->name,
                         why));
    }
    event->name = string->name;
    return STATUS_OK;
}

static status describe_range(nsight_reader *reader, sqlite3_stmt *row, trace_event *event,
                             failure *why) {
    const shared_string *string = find_string(reader, row, NAME_ID);
    if (is_null(row, OTHER_NAME) && !is_null(row, NAME_ID) && !string) {
        reader->unreadable++;
        return STATUS_OK;
    }
    const char *name =
        is_null(row, OTHER_NAME) && string ? string->value : text_of(row, OTHER_NAME);
    event->kind = range_is_operator(name) ? EVENT_HOST_OP : EVENT_RANGE;
    const char *sizes = event->kind == EVENT_HOST_OP ? strstr(name, ", sizes = ") : NULL;
    if (sizes) {
        sizes += strlen(", sizes = ");
        const char *next = strstr(sizes, ", input_op_ids");
        TRY(builder_shapes(&reader->builder, sizes, next ? (size_t)(next - sizes) : strlen(sizes),
                           &event->detail, why));
    }
    return builder_name(&reader->builder, name, range_stem_length(name), &event->name, why);
}

static status describe_copy(nsight_reader *reader, sqlite3_stmt *row, trace_event *event,
                            failure *why) {
    static const struct {
        const char *name;
        uint16_t flags;
    } kinds[] = {[1] = {"Memcpy HtoD", EVENT_H2D},
                 [2] = {"Memcpy DtoH", EVENT_D2H},
                 [8] = {"Memcpy DtoD", EVENT_D2D},
                 [10] = {"Memcpy PtoP", EVENT_D2D}};
    int64_t kind = sqlite3_column_int64(row, COPY_KIND);
    bool known = kind >= 0 && kind < (int64_t)COUNT_OF(kinds) && kinds[kind].name;
    if (is_null(row, COPY_KIND)) {
        reader->unreadable++;
        return STATUS_OK;
    }
    event->flags = known ? kinds[kind].flags : 0;
    for (int end = SOURCE_KIND; known && end <= TARGET_KIND; end++) {
        if (is_null(row, end)) {
            reader->builder.paging_unstated |= !(event->flags & EVENT_D2D);
        } else if (sqlite3_column_int64(row, end) == MEMORY_PAGEABLE) {
            event->flags |= EVENT_PAGEABLE;
        }
    }
    int64_t copies = sqlite3_column_int64(row, COPY_COUNT);
    event->copies = copies > 1 && copies <= UINT32_MAX ? (uint32_t)copies : 0;
    event->bytes = sqlite3_column_int64(row, BYTES);
    const char *name = known ? kinds[kind].name : "Memcpy";
    return builder_name(&reader->builder, name, strlen(name), &event->name, why);
}

static status describe_memset(nsight_reader *reader, sqlite3_stmt *row, trace_event *event,
                              failure *why) {
    event->bytes = sqlite3_column_int64(row, BYTES);
    return builder_name(&reader->builder, "Memset", strlen("Memset"), &event->name, why);
}

typedef struct {
    const char *name;
    event_kind kind;
    status (*describe)(nsight_reader *reader, sqlite3_stmt *row, trace_event *event, failure *why);
    const char *columns[MOST_COLUMNS + 1]; /* "-" is in no table */
} event_table;

static const event_table event_tables[] = {
    {"CUPTI_ACTIVITY_KIND_KERNEL",
     EVENT_KERNEL,
     name_from_id,
     {"start", "end", "globalPid", "correlationId", "demangledName", "shortName", "deviceId",
      "streamId"}},
    {"CUPTI_ACTIVITY_KIND_MEMCPY",
     EVENT_COPY,
     describe_copy,
     {"start", "end", "globalPid", "correlationId", "-", "-", "deviceId", "streamId", "bytes",
      "copyKind", "srcKind", "dstKind", "copyCount"}},
    {"CUPTI_ACTIVITY_KIND_MEMSET",
     EVENT_MEMSET,
     describe_memset,
     {"start", "end", "globalPid", "correlationId", "-", "-", "deviceId", "streamId", "bytes"}},
    {"CUPTI_ACTIVITY_KIND_RUNTIME",
     EVENT_API,
     name_from_id,
     {"start", "end", "globalTid", "correlationId", "nameId", "-"}},
    {"NVTX_EVENTS",
     EVENT_RANGE,
     describe_range,
     {"start", "end", "globalTid", "-", "textId", "text", "-", "-", "eventType"}},
};

static trace_track track_of(sqlite3_stmt *row, const trace_event *event) {
    uint64_t owner = (uint64_t)sqlite3_column_int64(row, OWNER);
    int64_t process = (int64_t)(owner >> THREAD_BITS);
    if (!event_is_device_work(event)) {
        return (trace_track){process, (int64_t)(owner & ((1U << THREAD_BITS) - 1)), -1};
    }
    int64_t device = sqlite3_column_int64(row, DEVICE);
    return (trace_track){is_null(row, OWNER) ? UNKNOWN_PROCESS : process,
                         sqlite3_column_int64(row, STREAM),
                         device >= 0 && device <= INT_MAX ? (int)device : 0};
}

static status read_row(nsight_reader *reader, const event_table *table, sqlite3_stmt *row,
                       failure *why) {
    if (table->kind == EVENT_RANGE) {
        int type = is_null(row, DETAIL) ? NVTX_PUSH_POP : sqlite3_column_int(row, DETAIL);
        if ((type != NVTX_PUSH_POP && type != NVTX_START_END) || is_null(row, END)) {
            return STATUS_OK;
        }
    }
    if (sqlite3_column_type(row, START) > SQLITE_FLOAT ||
        sqlite3_column_type(row, END) > SQLITE_FLOAT) {
        reader->unreadable++;
        return STATUS_OK;
    }
    trace_event event = {.start_ns = sqlite3_column_int64(row, START),
                         .end_ns = sqlite3_column_int64(row, END),
                         .correlation = (uint64_t)sqlite3_column_int64(row, CORRELATION),
                         .kind = (uint8_t)table->kind};
    TRY(table->describe(reader, row, &event, why));
    if (event.name == NO_NAME) {
        return STATUS_OK;
    }
    TRY(builder_track(&reader->builder, track_of(row, &event), &event.track, why));
    return builder_add(&reader->builder, &event, why);
}

static status read_table(nsight_reader *reader, const event_table *table, failure *why) {
    sqlite3_stmt *rows = database_select(&reader->database, table->name, table->columns);
    reader->damaged |= !rows && database_has_table(&reader->database, table->name);
    status outcome = STATUS_OK;
    for (size_t i = 0; outcome == STATUS_OK && next_row(reader, rows); i++) {
        outcome = read_row(reader, table, rows, why);
        if (outcome == STATUS_OK && i % ROWS_BETWEEN_CHECKS == 0) {
            outcome = interrupt_check(why);
        }
    }
    sqlite3_finalize(rows);
    return outcome;
}

static status name_device(nsight_reader *reader, failure *why) {
    trace_builder *builder = &reader->builder;
    if (!(builder->trace.sees & TRACE_SEES_DEVICE)) {
        return STATUS_OK;
    }
    int busiest = builder->busiest_device;
    sqlite3_stmt *rows =
        database_select(&reader->database, "TARGET_INFO_GPU", (const char *[]){"id", "name", NULL});
    status outcome = builder_set_device(builder, "cuda", NULL, why);
    while (outcome == STATUS_OK && rows && sqlite3_step(rows) == SQLITE_ROW) {
        if (builder->trace.device_name == NO_NAME || sqlite3_column_int(rows, 0) == busiest) {
            outcome = builder_set_device(builder, NULL, text_of(rows, 1), why);
        }
    }
    sqlite3_finalize(rows);
    return outcome;
}

/* By default Nsight Systems records a graph as one block, without its kernels. */
static bool has_opaque_graphs(nsight_reader *reader) {
    sqlite3_stmt *rows = database_select(&reader->database, "CUPTI_ACTIVITY_KIND_GRAPH_TRACE",
                                         (const char *[]){"start", NULL});
    bool found = next_row(reader, rows);
    sqlite3_finalize(rows);
    return found;
}

static status note_losses(nsight_reader *reader, failure *why) {
    event_trace *trace = &reader->builder.trace;
    const char *title = reader->job->title;
    const char *damage = reader->job->input->damage;
    if (has_opaque_graphs(reader)) {
        TRY(trace_note_loss(trace, why,
                            "%s lacks the kernels inside its CUDA graphs; record with "
                            "nsys profile --cuda-graph-trace=node",
                            title));
    }
    if (damage || reader->database.cut_off || reader->damaged) {
        TRY(trace_note_loss(trace, why, "%s %s, so its counts are lower bounds", title,
                            damage                     ? damage
                            : reader->database.cut_off ? "is cut off"
                                                       : "is damaged"));
    }
    if (reader->unreadable > 0) {
        TRY(trace_note_loss(trace, why, "%s: %s of its events lack a time, a name or a direction",
                            title, units_count((double)reader->unreadable).string));
    }
    return STATUS_OK;
}

static status refuse_empty(nsight_reader *reader, failure *why) {
    if (reader->database.cut_off || reader->damaged || reader->unreadable > 0) {
        return FAIL(why, STATUS_BAD_INPUT, "it is %s, and none of its events can be read",
                    reader->database.cut_off ? "cut off" : "damaged");
    }
    if (!database_has_table(&reader->database, "StringIds")) {
        reader->job->foreign = true;
        return FAIL(why, STATUS_BAD_INPUT,
                    "it is an SQLite file but no export of Nsight Systems; a kgate store is for "
                    "kgate merge");
    }
    return FAIL(why, STATUS_BAD_INPUT,
                "it has no CUDA or NVTX events; record with nsys profile --trace=cuda,nvtx");
}

static status read_export(nsight_reader *reader, failure *why) {
    TRY(database_open(reader->job->input, &reader->database, why));
    TRY(read_strings(reader, why));
    for (size_t i = 0; i < COUNT_OF(event_tables); i++) {
        TRY(read_table(reader, &event_tables[i], why));
    }
    if (reader->builder.trace.events.count == 0) {
        return refuse_empty(reader, why);
    }
    TRY(note_losses(reader, why));
    TRY(builder_find_processes(&reader->builder, why));
    TRY(builder_infer(&reader->builder, why));
    event_trace *trace = &reader->builder.trace;
    if (trace->sees & TRACE_SEES_KERNELS && reader->builder.busiest_device < 0) {
        trace->sees &= ~(uint32_t)(TRACE_SEES_DEVICE & ~TRACE_SEES_CALLS);
        TRY(trace_note_loss(trace, why,
                            "%s has CUDA calls but no work on any GPU; Nsight Systems may have "
                            "traced a launcher and not its workers (see --trace-fork-before-exec)",
                            reader->job->title));
    }
    reader->job->ranks_by_device = true;
    return name_device(reader, why);
}

static status read_nsight(import_job *job, failure *why) {
    nsight_reader reader = {.job = job};
    status outcome = read_export(&reader, why);
    database_close(&reader.database);
    ARRAY_FREE(&reader.strings);
    pool_free(&reader.memory);
    if (outcome == STATUS_OK) {
        outcome = import_deliver(job, NULL, &reader.builder.trace, why);
    }
    builder_free(&reader.builder);
    return outcome;
}

static bool is_sqlite(json_slice head) {
    return string_equal(head.start, "SQLite format 3");
}

const importer nsight_importer = {"Nsight Systems", read_nsight, is_sqlite};
