/* Profiles of ONNX Runtime. Session events are the ranges, and Node events the graph's nodes. */
#include "base/units.h"
#include "import/chrome/reader.h"

/* The profiler stops recording here, and still writes a valid file. */
enum { EVENT_LIMIT = 1000 * 1000 };

static const struct {
    const char *provider, *device_kind;
} gpu_providers[] = {{"CUDA", "cuda"},
                     {"Tensorrt", "cuda"},
                     {"NvTensorRT", "cuda"},
                     {"ROCM", "rocm"},
                     {"MIGraphX", "rocm"}};

bool onnx_owns(const event_fields *fields) {
    json_slice category = field(fields, FIELD_CAT);
    /* Old PyTorch traces spell their kernels' category the same way. */
    return SLICE_IS(category, "Node") || SLICE_IS(category, "Session") ||
           (SLICE_IS(category, "Kernel") && !field(fields, FIELD_CORRELATION).start &&
            (field(fields, FIELD_OP_NAME).start || SLICE_IS(field(fields, FIELD_PID), "-1")));
}

static void note_provider(onnx_state *onnx, json_slice provider) {
    onnx->off_host = true;
    for (size_t i = 0; i < COUNT_OF(gpu_providers); i++) {
        if (json_slice_contains(provider, gpu_providers[i].provider)) {
            onnx->device_kind = gpu_providers[i].device_kind;
        }
    }
}

static status add_node(chrome_reader *reader, const event_fields *fields, trace_event *event,
                       failure *why) {
    static const char ending[] = "_kernel_time";
    json_slice name = field(fields, FIELD_NAME);
    if (name.length < strlen(ending) ||
        memcmp(name.start + name.length - strlen(ending), ending, strlen(ending)) != 0) {
        return STATUS_OK;
    }
    name.length -= strlen(ending);
    json_slice provider = field(fields, FIELD_PROVIDER);
    json_slice operation = field(fields, FIELD_OP_NAME);
    if (fields->salvaged && (!provider.start || !operation.start)) {
        reader->unreadable++;
        return STATUS_OK;
    }
    trace_event copy = *event;
    event->kind = EVENT_NODE;
    if (SLICE_IS(provider, "CPUExecutionProvider")) {
        event->flags |= EVENT_ON_HOST;
    } else if (provider.start) {
        note_provider(&reader->onnx, provider);
    }
    TRY(reader_add_host(reader, fields, name, event, why));
    copy.kind = EVENT_COPY;
    copy.flags = SLICE_IS(operation, "MemcpyToHost")     ? EVENT_D2H
                 : SLICE_IS(operation, "MemcpyFromHost") ? EVENT_H2D
                                                         : 0;
    if (copy.flags == 0) {
        return STATUS_OK;
    }
    reader->onnx.off_host = true;
    json_slice_integer(field(fields, FIELD_OUTPUT_SIZE), &copy.bytes);
    return reader_add_host(reader, fields, operation, &copy, why);
}

/* Uploads and downloads are counted from the nodes, which say where they belong. */
static status add_device_work(chrome_reader *reader, const event_fields *fields, trace_event *event,
                              failure *why) {
    json_slice name = field(fields, FIELD_NAME);
    json_slice start = {name.start,
                        name.length < strlen("Memcpy") ? name.length : strlen("Memcpy")};
    reader->onnx.has_kernels = true;
    event->kind = EVENT_KERNEL;
    if (SLICE_IS(name, "MemcpyDeviceToDevice")) {
        event->kind = EVENT_COPY;
        event->flags = EVENT_D2D;
    } else if (SLICE_IS(start, "Memcpy") || SLICE_IS(start, "Memset")) {
        return STATUS_OK;
    }
    TRY(builder_track(&reader->builder, (trace_track){UNKNOWN_PROCESS, 0, 0}, &event->track, why));
    TRY(reader_name(reader, name, &event->name, why));
    return builder_add(&reader->builder, event, why);
}

status onnx_event(chrome_reader *reader, const event_fields *fields, failure *why) {
    trace_event event = {.kind = EVENT_RANGE};
    reader->onnx.seen = true;
    if (!reader_times(reader, fields, &event)) {
        return STATUS_OK;
    }
    json_slice category = field(fields, FIELD_CAT);
    return SLICE_IS(category, "Node") ? add_node(reader, fields, &event, why)
           : SLICE_IS(category, "Kernel")
               ? add_device_work(reader, fields, &event, why)
               : reader_add_host(reader, fields, field(fields, FIELD_NAME), &event, why);
}

/* An event is written when it ends, so a profile that stopped mid-run has nodes past its last run.
 */
static bool stops_within_a_run(const event_trace *trace) {
    int64_t session_end_ns = INT64_MIN;
    int64_t last_node_ns = INT64_MIN;
    for (size_t i = 0; i < trace->events.count; i++) {
        const trace_event *event = &trace->events.items[i];
        if (event->kind == EVENT_NODE && event->start_ns > last_node_ns) {
            last_node_ns = event->start_ns;
        } else if (event->kind == EVENT_RANGE && event->end_ns > session_end_ns &&
                   !strstr(names_string(&trace->names, event->name), "Executor::")) {
            session_end_ns = event->end_ns;
        }
    }
    return session_end_ns != INT64_MIN && last_node_ns > session_end_ns;
}

status onnx_finish(chrome_reader *reader, failure *why) {
    const onnx_state *onnx = &reader->onnx;
    event_trace *trace = &reader->builder.trace;
    bool on_device = onnx->off_host || onnx->has_kernels;
    trace->sees = TRACE_SEES_NODES | (on_device ? TRACE_SEES_TRANSFERS : 0U) |
                  (onnx->has_kernels ? TRACE_SEES_KERNELS : 0U);
    if (trace->losses.count == 0 && (reader->spans == EVENT_LIMIT || stops_within_a_run(trace))) {
        TRY(trace_note_loss(trace, why,
                            "%s stops within a run, as at ONNX Runtime's limit of %s events; "
                            "profile fewer runs",
                            reader->job->title, units_count(EVENT_LIMIT).string));
    }
    return builder_set_device(&reader->builder, on_device ? onnx->device_kind : "cpu", NULL, why);
}
