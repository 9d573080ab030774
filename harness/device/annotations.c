/* The events that are the same on every device: ranges, nodes, library calls, the arena's level. */
#include "base/clock.h"
#include "device/device.h"

static void begin_span(const open_device *device, live_event *span, event_kind kind,
                       const char *name) {
    *span = (live_event){.kind = kind, .name = name};
    if (device->collector) {
        span->start_ns = clock_now_ns();
    }
}

static void end_span(const open_device *device, live_event *span) {
    if (device->collector) {
        span->end_ns = clock_now_ns();
        device->collector->emit(span);
    }
    span->name = NULL;
}

void kg_range_push(kg_case *c, const char *name) {
    if (!name || !*name) {
        case_fail(c, STATUS_UNAVAILABLE, "kg_range_push needs a name");
    }
    if (case_proceeds(c)) {
        c->device->open_ranges++;
        c->device->backend->range_push(c->device->context, name);
    }
}

void kg_range_pop(kg_case *c) {
    if (case_proceeds(c) && c->device->open_ranges == 0) {
        case_fail(c, STATUS_UNAVAILABLE, "kg_range_pop has no range to close");
    }
    if (case_proceeds(c)) {
        c->device->open_ranges--;
        c->device->backend->range_pop(c->device->context);
    }
}

void kg_node_begin(kg_case *c, const char *op, bool on_host) {
    if (case_proceeds(c) && (!op || c->device->node.name)) {
        case_fail(c, STATUS_UNAVAILABLE, "kg_node_begin needs a name, and nodes do not nest");
    }
    if (case_proceeds(c)) {
        begin_span(c->device, &c->device->node, EVENT_NODE, op);
        c->device->node.flags = on_host ? EVENT_ON_HOST : 0;
    }
}

void kg_node_end(kg_case *c) {
    if (case_proceeds(c) && !c->device->node.name) {
        case_fail(c, STATUS_UNAVAILABLE, "kg_node_end has no node to close");
    }
    if (case_proceeds(c)) {
        end_span(c->device, &c->device->node);
    }
}

void device_library_begin(kg_case *c, const char *name) {
    if (c->device && c->device->open_library_calls++ == 0) {
        begin_span(c->device, &c->device->library_call, EVENT_LIBRARY, name);
    }
}

void device_library_end(kg_case *c) {
    if (c->device && --c->device->open_library_calls == 0) {
        end_span(c->device, &c->device->library_call);
    }
}

void device_note_memory(const open_device *device) {
    if (device->collector) {
        int64_t now = clock_now_ns();
        device->collector->emit(&(live_event){.kind = EVENT_MEMORY,
                                              .name = "arena",
                                              .start_ns = now,
                                              .end_ns = now,
                                              .bytes = (int64_t)device->arena.lent_bytes});
    }
}

void device_check_balance(kg_case *c) {
    if (case_proceeds(c) && (c->device->open_ranges > 0 || c->device->node.name)) {
        case_fail(c, STATUS_UNAVAILABLE, "it left a range or a node open");
    }
}
