/* The host waits for the whole queue without fetching anything small, and the device runs dry. */
#include "diagnose/diagnosis.h"

static const char *look(diagnosis *d) {
    if (!trace_sees(d, TRACE_SEES_KERNELS | TRACE_SEES_CALLS)) {
        return "the trace lacks kernels, or the calls that launched them";
    }
    for (size_t i = 0; i < d->idle->count; i++) {
        const idle_stretch *stretch = &d->idle->items[i];
        if (stretch->part == TIME_AFTER_WAIT && !d->idle_claimed[i]) {
            observe(d, stretch->cause, claim_caused(d, stretch->cause));
        }
    }
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    if (place_matters(d, place)) {
        describe_count(place, "wait", "waits", evidence);
        text_format(evidence, " such as %s, after which the device has nothing to do",
                    index_name(d->index, place->example));
    }
}

const diagnosis_rule explicit_sync_rule = {
    .id = "explicit-sync",
    .remedy = "Drop the wait, or queue the next step's work before it. Time with CUDA events, and "
              "order streams with wait_stream() or wait_event().",
    .needs_time = true,
    .look = look,
    .describe = describe,
};
