/* When the driver loads code within a launch, PyTorch records no call but an `overhead` event on no
 * thread. Each becomes a call on the thread that was in the driver at the time. */
#include "import/chrome/reader.h"

#define NO_TRACK UINT32_MAX

status overhead_event(chrome_reader *reader, const event_fields *fields, failure *why) {
    json_slice name = field(fields, FIELD_NAME);
    trace_event load = {.kind = EVENT_API, .track = NO_TRACK};
    bool loads = SLICE_IS(name, "Runtime Triggered Module Loading") ||
                 SLICE_IS(name, "Lazy Function Loading");
    if (!loads || !reader_times(reader, fields, &load)) {
        return STATUS_OK;
    }
    TRY(reader_name(reader, name, &load.name, why));
    return ARRAY_APPEND(&reader->kineto.loads, load) ? STATUS_OK : FAIL_MEMORY(why);
}

static int by_start(const void *left, const void *right) {
    const trace_event *a = left;
    const trace_event *b = right;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static size_t first_from(const kineto_state *kineto, int64_t at_ns) {
    size_t low = 0;
    for (size_t high = kineto->loads.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (kineto->loads.items[middle].start_ns < at_ns) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Gives each load the thread of the last call that began since the load before and was still open.
 * Yields the thread of some call, or NO_TRACK. `bytes` holds the chosen call's start meanwhile. */
static uint32_t find_callers(const event_trace *trace, kineto_state *kineto) {
    uint32_t any = NO_TRACK;
    for (size_t i = 0; i < trace->events.count; i++) {
        const trace_event *call = &trace->events.items[i];
        if (call->kind != EVENT_API) {
            continue;
        }
        any = call->track;
        size_t next = first_from(kineto, call->start_ns);
        trace_event *load = next < kineto->loads.count ? &kineto->loads.items[next] : NULL;
        if (load && load->start_ns <= call->end_ns &&
            (load->track == NO_TRACK || call->start_ns > load->bytes)) {
            load->track = call->track;
            load->bytes = call->start_ns;
        }
    }
    return any;
}

status overhead_finish(chrome_reader *reader, failure *why) {
    kineto_state *kineto = &reader->kineto;
    if (kineto->loads.count == 0) {
        return STATUS_OK;
    }
    ARRAY_SORT(&kineto->loads, by_start);
    uint32_t track = find_callers(&reader->builder.trace, kineto);
    for (size_t i = 0; track != NO_TRACK && i < kineto->loads.count; i++) {
        trace_event load = kineto->loads.items[i];
        track = load.track == NO_TRACK ? track : load.track;
        load.track = track;
        load.bytes = 0;
        TRY(builder_add(&reader->builder, &load, why));
    }
    return STATUS_OK;
}
