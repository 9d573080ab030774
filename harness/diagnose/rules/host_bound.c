/* The device finishes each piece of work before the host has launched the next. */
#include "diagnose/diagnosis.h"

static const char *look(diagnosis *d) {
    if (!trace_sees(d, TRACE_SEES_KERNELS | TRACE_SEES_CALLS)) {
        return "the trace lacks kernels, or the calls that launched them";
    }
    if (device_is_the_host(d)) {
        return "the CPU device works on the host's own threads, so it has no idle time of its own";
    }
    for (size_t i = 0; i < d->idle->count; i++) {
        const idle_stretch *stretch = &d->idle->items[i];
        event_id call = index_anchor(d->index, stretch->next);
        if (stretch->part == TIME_AWAITING_LAUNCH && !d->idle_claimed[i] && call != NO_EVENT &&
            d->index->events[call].end_ns > stretch->from_ns) {
            observe(d, stretch->next, claim_stretch(d, i));
        }
    }
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    if (place_matters(d, place)) {
        describe_count(place, "short gap", "short gaps", evidence);
        text_append(evidence, " in which the device waited for the next launch");
    }
}

const diagnosis_rule host_bound_rule = {
    .id = "host-bound",
    .remedy = "Give the host less to do for each kernel: torch.compile, a CUDA graph, or a larger "
              "batch. A tracer widens these gaps, so confirm the gain with kgate ab.",
    .needs_time = true,
    .by_range = true,
    .look = look,
    .describe = describe,
};
