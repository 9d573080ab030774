/* Copies within the device that move far less than their issue costs. */
#include "diagnose/diagnosis.h"

enum { TINY_BYTES = 4096, COPIES_PER_INSTANCE = 32 };

static const char *look(diagnosis *d) {
    if (!trace_sees(d, TRACE_SEES_TRANSFERS | TRACE_SEES_KERNELS)) {
        return "the trace has no copies within the device";
    }
    for (size_t i = 0; i < d->copies.count; i++) {
        event_id copy = d->copies.items[i];
        const trace_event *event = &d->index->events[copy];
        /* A size of 0 is one that the source did not record. */
        if (event->flags & EVENT_D2D && event->bytes > 0 && event->bytes <= TINY_BYTES) {
            observe(d, copy, claim_with_launch(d, copy));
        }
    }
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    if (events_per_instance(d, place) >= COPIES_PER_INSTANCE) {
        describe_count(place, "copy within the device", "copies within the device", evidence);
        text_format(evidence, ", of %s on average",
                    units_bytes((double)place->bytes / (double)place->events).string);
    }
}

const diagnosis_rule tiny_copies_rule = {
    .id = "tiny-copies",
    .remedy =
        "Replace the loop of copies with one kernel: a broadcast, a gather or a concatenation.",
    .suite = "patch-embed",
    .look = look,
    .describe = describe,
};
