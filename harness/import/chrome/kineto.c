/* Traces of PyTorch's profiler, in the schemas before and after 2022, and those of its autograd
 * profiler, which have no categories. */
#include <limits.h>

#include "import/chrome/reader.h"

enum { OPERATOR_OR_RANGE = -1, NOT_WANTED = -2, OVERHEAD = -3, UNKNOWN_CATEGORY = -4 };

#define CATEGORY(literal, kind)                                                                    \
    { literal, sizeof(literal) - 1, kind }

/* The commonest come first. */
static const struct {
    const char *name;
    size_t length;
    int kind;
} categories[] = {
    CATEGORY("cpu_op", EVENT_HOST_OP),        CATEGORY("cuda_runtime", EVENT_API),
    CATEGORY("python_function", EVENT_FRAME), CATEGORY("kernel", EVENT_KERNEL),
    CATEGORY("gpu_memcpy", EVENT_COPY),       CATEGORY("gpu_memset", EVENT_MEMSET),
    CATEGORY("cuda_driver", EVENT_API),       CATEGORY("user_annotation", EVENT_RANGE),
    CATEGORY("Operator", OPERATOR_OR_RANGE),  CATEGORY("Runtime", EVENT_API),
    CATEGORY("Kernel", EVENT_KERNEL),         CATEGORY("Memcpy", EVENT_COPY),
    CATEGORY("Memset", EVENT_MEMSET),         CATEGORY("overhead", OVERHEAD),
};

static const struct {
    const char *word;
    uint16_t flags;
} directions[] = {
    {"DtoD", EVENT_D2D},
    {"HtoD", EVENT_H2D},
    {"DtoH", EVENT_D2H},
    {"PtoP", EVENT_D2D},
    {"DeviceToDevice", EVENT_D2D},
    {"HostToDevice", EVENT_H2D},
    {"DeviceToHost", EVENT_D2H},
    {"HtoH", 0},
    {"HostToHost", 0},
    {"toA", 0},
    {"Ato", 0},
};

SCAN_INLINE bool starts_with(json_slice slice, const char *prefix) {
    return slice.length >= strlen(prefix) && memcmp(slice.start, prefix, strlen(prefix)) == 0;
}

static int kind_of(const event_fields *fields) {
    json_slice category = field(fields, FIELD_CAT);
    json_slice name = field(fields, FIELD_NAME);
    int kind = UNKNOWN_CATEGORY;
    if (!category.start) {
        /* Its "CUDA functions" are operators again, timed on the device. They are no kernels. */
        kind =
            SLICE_IS(field(fields, FIELD_PID), "CUDA functions") ? NOT_WANTED : OPERATOR_OR_RANGE;
    }
    for (size_t i = 0; category.start && kind == UNKNOWN_CATEGORY && i < COUNT_OF(categories);
         i++) {
        if (category.length == categories[i].length && *category.start == *categories[i].name &&
            memcmp(category.start, categories[i].name, category.length) == 0) {
            kind = categories[i].kind;
        }
    }
    if (kind == OPERATOR_OR_RANGE) {
        return starts_with(name, "aten::") ? EVENT_HOST_OP : EVENT_RANGE;
    }
    /* torch.compile's notes to itself appear only in a cold trace, so no rule should need them. */
    if (kind == EVENT_RANGE && json_slice_contains(name, "_data: ") &&
        json_slice_contains(name, "compile_id=")) {
        return NOT_WANTED;
    }
    /* Some releases file the profiler's own steps under operators. */
    return kind == EVENT_HOST_OP && starts_with(name, "ProfilerStep#") ? EVENT_RANGE : kind;
}

static bool either_end_is(const event_fields *fields, const char *in_name, const char *as_kind) {
    return json_slice_contains(field(fields, FIELD_NAME), in_name) ||
           json_slice_contains(field(fields, FIELD_SOURCE_KIND), as_kind) ||
           json_slice_contains(field(fields, FIELD_TARGET_KIND), as_kind);
}

/* The name says it all, or is a bare "Memcpy" with the rest in the arguments. */
static void describe_copy(chrome_reader *reader, const event_fields *fields, trace_event *event) {
    json_slice kind = field(fields, FIELD_COPY_KIND);
    /* CUPTI's number for a copy within the host, which PyTorch has no word for. */
    bool stated = SLICE_IS(kind, "9");
    for (size_t i = 0; !stated && i < COUNT_OF(directions); i++) {
        stated = json_slice_contains(field(fields, FIELD_NAME), directions[i].word) ||
                 json_slice_contains(kind, directions[i].word);
        event->flags |= stated ? directions[i].flags : 0;
    }
    reader->builder.direction_unstated |= !stated;
    if (either_end_is(fields, "Pageable", "pageable")) {
        event->flags |= EVENT_PAGEABLE;
    } else if (event->flags & (EVENT_H2D | EVENT_D2H) &&
               !either_end_is(fields, "Pinned", "pinned") &&
               !either_end_is(fields, "Managed", "managed")) {
        reader->builder.paging_unstated = true;
    }
}

/* An absent number is 0, unless damage to the event may have taken it. */
static bool read_number(const event_fields *fields, event_field which, int64_t *number) {
    json_slice value = field(fields, which);
    *number = 0;
    if (!value.start) {
        return !fields->salvaged;
    }
    return (json_slice_integer(value, number) && *number >= 0) || SLICE_IS(value, "N/A") ||
           SLICE_IS(value, "null");
}

static status add_device_work(chrome_reader *reader, const event_fields *fields, trace_event *event,
                              failure *why) {
    json_slice name = field(fields, FIELD_NAME);
    if (event->kind == EVENT_COPY) {
        TRY(foreign_check_copy(name, why));
        describe_copy(reader, fields, event);
    }
    int64_t device = reader_identity(field(fields, FIELD_PID));
    trace_track stream = {UNKNOWN_PROCESS, reader_identity(field(fields, FIELD_TID)),
                          device >= 0 && device <= INT_MAX ? (int)device : 0};
    TRY(builder_track(&reader->builder, stream, &event->track, why));
    TRY(reader_name(reader, name, &event->name, why));
    return builder_add(&reader->builder, event, why);
}

status kineto_event(chrome_reader *reader, const event_fields *fields, failure *why) {
    int kind = kind_of(fields);
    trace_event event = {.kind = (uint8_t)kind};
    if (kind == UNKNOWN_CATEGORY) {
        return foreign_check_category(field(fields, FIELD_CAT), why);
    }
    if (kind == OVERHEAD) {
        return overhead_event(reader, fields, why);
    }
    if (kind == NOT_WANTED || !reader_times(reader, fields, &event)) {
        return STATUS_OK;
    }
    int64_t correlation = 0;
    bool on_device = event_is_device_work(&event);
    bool from_driver = on_device || kind == EVENT_API;
    /* Only names that users choose can look like JSON. */
    if ((from_driver && fields->salvaged &&
         json_slice_contains(field(fields, FIELD_NAME), "\":")) ||
        (from_driver && !read_number(fields, FIELD_CORRELATION, &correlation)) ||
        (on_device && kind != EVENT_KERNEL && !read_number(fields, FIELD_BYTES, &event.bytes))) {
        reader->unreadable++;
        return STATUS_OK;
    }
    event.correlation = (uint64_t)correlation;
    if (on_device) {
        return add_device_work(reader, fields, &event, why);
    }
    if (kind == EVENT_RANGE && SLICE_IS(field(fields, FIELD_FINISHED), "false")) {
        event.flags |= EVENT_CUT;
    }
    json_slice inputs = field(fields, FIELD_INPUTS);
    inputs = inputs.start ? inputs : field(fields, FIELD_OLD_INPUTS);
    if (kind == EVENT_HOST_OP && inputs.start) {
        TRY(builder_shapes(&reader->builder, inputs.start, inputs.length, &event.detail, why));
    }
    return reader_add_host(reader, fields, field(fields, FIELD_NAME), &event, why);
}

static status read_devices(chrome_reader *reader, json_slice list, failure *why) {
    json_slice device;
    for (bool first = true; json_slice_next(&list, first, NULL, &device); first = false) {
        key_value pair = {reader_copy(reader, json_slice_member(device, "id")),
                          reader_copy(reader, json_slice_member(device, "name"))};
        if (reader->strings.exhausted || !ARRAY_APPEND(&reader->kineto.devices, pair)) {
            return FAIL_MEMORY(why);
        }
    }
    return STATUS_OK;
}

/* Nothing else is taken from the members: some hold the author's environment. */
status kineto_member(chrome_reader *reader, json_slice key, json_slice value, failure *why) {
    event_trace *trace = &reader->builder.trace;
    int64_t rank;
    if (SLICE_IS(key, "deviceProperties") || SLICE_IS(key, "computeProperties")) {
        return read_devices(reader, value, why);
    }
    if (SLICE_IS(key, "distributedInfo") &&
        json_slice_integer(json_slice_member(value, "rank"), &rank) && rank >= 0 &&
        rank <= INT_MAX) {
        trace->ranked = true;
        trace->rank = (int)rank;
        json_slice_integer(json_slice_member(value, "world_size"), &reader->job->world_size);
        int64_t ranks = reader->job->world_size;
        trace->ranks = ranks > rank && ranks <= INT_MAX ? (int)ranks : 0;
    }
    reader->kineto.rocm |=
        SLICE_IS(key, "roctracer_version") || SLICE_IS(key, "hip_runtime_version");
    /* By default PyTorch silences these log lines, so overflow.c does without them. */
    if (SLICE_IS(key, "INFO") || SLICE_IS(key, "WARNING") || SLICE_IS(key, "ERROR")) {
        reader->kineto.overflowed |= json_slice_contains(value, "Exceeded max GPU buffer count") ||
                                     json_slice_contains(value, " stopped early? = 1");
    }
    return STATUS_OK;
}

/* ROCm numbers its devices otherwise than the list does, so the first stands in. */
static const char *device_name(const chrome_reader *reader) {
    int64_t busiest = reader->builder.busiest_device;
    for (size_t i = 0; i < reader->kineto.devices.count; i++) {
        int64_t id;
        if (string_to_integer(reader->kineto.devices.items[i].key, &id) && id == busiest) {
            return reader->kineto.devices.items[i].value;
        }
    }
    return reader->kineto.devices.count > 0 ? reader->kineto.devices.items[0].value : "";
}

status kineto_finish(chrome_reader *reader, failure *why) {
    trace_builder *builder = &reader->builder;
    TRY(overhead_finish(reader, why));
    TRY(builder_infer(builder, why));
    builder->trace.sees |= builder->trace.sees & TRACE_SEES_HOST_OPS ? TRACE_SEES_COMPILER : 0U;
    if (!reader->kineto.overflowed && builder->trace.losses.count == 0) {
        TRY(overflow_find(&builder->trace, &reader->kineto.overflowed, why));
    }
    if (reader->kineto.overflowed) {
        TRY(trace_note_loss(&builder->trace, why,
                            "%s: its GPU records stop early, as when the profiler runs out of "
                            "buffers; profile fewer steps",
                            reader->job->title));
    }
    if (!(builder->trace.sees & TRACE_SEES_DEVICE)) {
        return builder_set_device(builder, "cpu", NULL, why);
    }
    const char *name = device_name(reader);
    const char *kind = builder->trace.device_kind != NO_NAME                    ? NULL
                       : reader->kineto.rocm || string_starts_with(name, "AMD") ? "rocm"
                       : string_starts_with(name, "Intel")                      ? "unknown"
                                                                                : "cuda";
    return builder_set_device(builder, kind, name, why);
}
