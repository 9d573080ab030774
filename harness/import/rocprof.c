/* `rocprofv3 --output-format json`. It is a trace, so it is scanned where it lies: its times need
 * all 64 bits, and its metadata, which holds the environment, is never parsed. */
#include "base/units.h"
#include "import/builder.h"
#include "import/importer.h"

typedef struct {
    int64_t key;
    json_slice value;
} keyed_slice;

typedef ARRAY(keyed_slice) slice_table; /* sorted by key */

typedef struct {
    import_job *job;
    trace_builder builder;
    slice_table kernels, operations, messages, agents; /* of the process that is being read */
    int64_t process;
    text scratch;
    size_t unreadable;
    bool has_copies;
} rocprof_reader;

enum { OPERATIONS_PER_KIND = 1 << 16, AGENT_IS_GPU = 2 };

#define EACH(item, list)                                                                           \
    for (json_slice rest_ = (list), item = {0};                                                    \
         json_slice_next(&rest_, item.start == NULL, NULL, &item);)

/* -1 when absent. An id may be wrapped in an object. */
static int64_t integer_at(json_slice object, const char *key, const char *inner) {
    json_slice value = json_slice_member(object, key);
    int64_t number = -1;
    json_slice_integer(
        inner && value.length > 0 && *value.start == '{' ? json_slice_member(value, inner) : value,
        &number);
    return number;
}

static int by_key(const void *left, const void *right) {
    const keyed_slice *a = left;
    const keyed_slice *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

static const keyed_slice *find(const slice_table *table, int64_t key) {
    return table->count == 0 ? NULL
                             : bsearch(&(keyed_slice){key}, table->items, table->count,
                                       sizeof *table->items, by_key);
}

static json_slice look_up(const slice_table *table, int64_t key) {
    const keyed_slice *found = find(table, key);
    return found ? found->value : (json_slice){0};
}

static json_slice kernel_name(json_slice symbol) {
    static const char *const keys[] = {"demangled_kernel_name", "formatted_kernel_name",
                                       "kernel_name"};
    json_slice name = {0};
    for (size_t i = 0; name.length == 0 && i < COUNT_OF(keys); i++) {
        name = json_slice_member(symbol, keys[i]);
    }
    return name;
}

static bool read_operations(slice_table *table, json_slice kind, int64_t key) {
    bool fits = true;
    EACH(name, json_slice_member(kind, "operations")) {
        fits &= ARRAY_APPEND(table, ((keyed_slice){key++, name}));
    }
    return fits;
}

static bool read_tables(rocprof_reader *reader, json_slice process) {
    json_slice strings = json_slice_member(process, "strings");
    bool fits = true;
    int64_t kinds = 0;
    reader->kernels.count = reader->operations.count = 0;
    reader->messages.count = reader->agents.count = 0;
    EACH(symbol, json_slice_member(process, "kernel_symbols")) {
        keyed_slice entry = {integer_at(symbol, "kernel_id", "handle"), kernel_name(symbol)};
        fits &= entry.value.length == 0 || ARRAY_APPEND(&reader->kernels, entry);
    }
    EACH(kind, json_slice_member(strings, "buffer_records")) {
        fits &= read_operations(&reader->operations, kind, kinds++ * OPERATIONS_PER_KIND);
    }
    EACH(message, json_slice_member(strings, "marker_api")) {
        keyed_slice entry = {integer_at(message, "key", NULL), json_slice_member(message, "value")};
        fits &= ARRAY_APPEND(&reader->messages, entry);
    }
    EACH(agent, json_slice_member(process, "agents")) {
        keyed_slice entry = {integer_at(agent, "id", "handle"),
                             json_slice_member(agent, "product_name")};
        fits &=
            integer_at(agent, "type", NULL) != AGENT_IS_GPU || ARRAY_APPEND(&reader->agents, entry);
    }
    ARRAY_SORT(&reader->kernels, by_key);
    ARRAY_SORT(&reader->messages, by_key);
    ARRAY_SORT(&reader->agents, by_key);
    return fits;
}

static status intern(rocprof_reader *reader, json_slice string, name_id *name, failure *why) {
    text_clear(&reader->scratch);
    json_slice_decode(string, &reader->scratch);
    return reader->scratch.exhausted ? FAIL_MEMORY(why)
                                     : builder_name(&reader->builder, reader->scratch.bytes,
                                                    reader->scratch.length, name, why);
}

static json_slice operation_of(const rocprof_reader *reader, json_slice record) {
    int64_t kind = integer_at(record, "kind", NULL);
    int64_t operation = integer_at(record, "operation", NULL);
    bool valid = kind >= 0 && kind < INT32_MAX && operation >= 0 && operation < OPERATIONS_PER_KIND;
    return look_up(&reader->operations, valid ? kind * OPERATIONS_PER_KIND + operation : -1);
}

static status add_record(rocprof_reader *reader, event_kind kind, json_slice record, failure *why) {
    int64_t correlation = integer_at(record, "correlation_id", "internal");
    trace_event event = {
        integer_at(record, "start_timestamp", NULL), integer_at(record, "end_timestamp", NULL),
        .correlation = kind != EVENT_RANGE && correlation > 0 ? (uint64_t)correlation : 0,
        .kind = (uint8_t)kind};
    trace_track track = {reader->process, integer_at(record, "thread_id", NULL), -1};
    json_slice name = operation_of(reader, record);
    const keyed_slice *gpu = NULL;
    if (kind == EVENT_KERNEL) {
        json_slice dispatch = json_slice_member(record, "dispatch_info");
        name = look_up(&reader->kernels, integer_at(dispatch, "kernel_id", "handle"));
        gpu = find(&reader->agents, integer_at(dispatch, "agent_id", "handle"));
        track.thread = integer_at(dispatch, "queue_id", "handle");
    } else if (kind == EVENT_COPY) {
        event.flags = json_slice_contains(name, "HOST_TO_DEVICE")     ? EVENT_H2D
                      : json_slice_contains(name, "DEVICE_TO_HOST")   ? EVENT_D2H
                      : json_slice_contains(name, "DEVICE_TO_DEVICE") ? EVENT_D2D
                                                                      : 0;
        event.bytes = integer_at(record, "bytes", NULL);
        gpu = find(&reader->agents,
                   integer_at(record, event.flags & EVENT_H2D ? "dst_agent_id" : "src_agent_id",
                              "handle"));
        track.thread = 0;
        reader->has_copies = true;
    } else if (kind == EVENT_RANGE) {
        if (!json_slice_contains(name, "Range")) {
            return STATUS_OK;
        }
        name = look_up(&reader->messages, correlation);
    }
    if (name.length == 0 || event.start_ns < 0 || event.end_ns < event.start_ns ||
        event.end_ns > TRACE_TIME_LIMIT_NS) {
        /* The calls that end a range have no message. */
        reader->unreadable += kind != EVENT_RANGE;
        return STATUS_OK;
    }
    if (event_is_device_work(&event)) {
        track.device = gpu ? (int)(gpu - reader->agents.items) : 0;
    }
    if (gpu && gpu->value.length > 0 && reader->builder.trace.device_name == NO_NAME) {
        TRY(intern(reader, gpu->value, &reader->builder.trace.device_name, why));
    }
    TRY(intern(reader, name, &event.name, why));
    TRY(builder_track(&reader->builder, track, &event.track, why));
    return builder_add(&reader->builder, &event, why);
}

static status read_process(rocprof_reader *reader, json_slice process, failure *why) {
    static const struct {
        const char *key;
        event_kind kind;
    } lists[] = {{"kernel_dispatch", EVENT_KERNEL},
                 {"hip_api", EVENT_API},
                 {"memory_copy", EVENT_COPY},
                 {"marker_api", EVENT_RANGE}};
    if (!read_tables(reader, process)) {
        return FAIL_MEMORY(why);
    }
    reader->process++;
    json_slice records = json_slice_member(process, "buffer_records");
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        EACH(record, json_slice_member(records, lists[i].key)) {
            TRY(add_record(reader, lists[i].kind, record, why));
        }
    }
    return STATUS_OK;
}

static status read_document(rocprof_reader *reader, failure *why) {
    import_job *job = reader->job;
    TRY(import_read_all(job, why));
    json_cursor cursor = {json_skip_space(job->input->at), job->input->end, false};
    json_slice root;
    if (*cursor.at != '{' || !json_scan_value(&cursor, &root) ||
        json_skip_space(cursor.at) < cursor.end) {
        return FAIL(why, STATUS_BAD_INPUT, "it is %s",
                    cursor.at >= cursor.end ? "cut off"
                                            : "not one JSON object in UTF-8, as rocprofv3 writes");
    }
    EACH(process, json_slice_member(root, "rocprofiler-sdk-tool")) {
        TRY(read_process(reader, process, why));
    }
    event_trace *trace = &reader->builder.trace;
    TRY(builder_infer(&reader->builder, why));
    if (reader->builder.busiest_device < 0) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "it has no GPU work; record with rocprofv3 --kernel-trace");
    }
    /* Each kind of record has its own option, and an empty list does not say which were given. */
    bool has_kernels = false;
    for (size_t i = 0; !has_kernels && i < trace->events.count; i++) {
        has_kernels = trace->events.items[i].kind == EVENT_KERNEL;
    }
    trace->sees &= TRACE_SEES_CALLS | (has_kernels ? TRACE_SEES_KERNELS : 0U) |
                   (reader->has_copies ? TRACE_SEES_TRANSFERS : 0U);
    if (reader->unreadable > 0) {
        TRY(trace_note_loss(trace, why, "%s: %s of its records lack a time or a name", job->title,
                            units_count((double)reader->unreadable).string));
    }
    TRY(builder_set_device(&reader->builder, "rocm", NULL, why));
    job->ranks_by_device = true;
    return import_deliver(job, NULL, trace, why);
}

static status read_rocprof(import_job *job, failure *why) {
    rocprof_reader reader = {.job = job};
    status outcome = read_document(&reader, why);
    builder_free(&reader.builder);
    ARRAY_FREE(&reader.kernels);
    ARRAY_FREE(&reader.operations);
    ARRAY_FREE(&reader.messages);
    ARRAY_FREE(&reader.agents);
    text_free(&reader.scratch);
    return outcome;
}

const importer rocprof_importer = {"rocprofv3", read_rocprof,
                                   .marks = {"\"rocprofiler-sdk-tool\""}};
