/* A large copy that the driver must stage through its own pinned buffer. */
#include "diagnose/diagnosis.h"

enum { LARGE_BYTES = 64 * 1024 };

static const char *look(diagnosis *d) {
    if (!trace_sees(d, TRACE_SEES_TRANSFERS | TRACE_SEES_PAGING)) {
        return "the trace does not say which copies are pageable";
    }
    for (size_t i = 0; i < d->copies.count; i++) {
        event_id copy = d->copies.items[i];
        const trace_event *event = &d->index->events[copy];
        if (event->flags & EVENT_PAGEABLE && event->bytes > LARGE_BYTES &&
            !phase_is_dry_setup(d, copy)) {
            event_id wait = wait_after_copy(d, copy);
            observe(d, copy,
                    claim_with_launch(d, copy) + claim_caused(d, index_anchor(d->index, copy)) +
                        (wait != NO_EVENT ? claim_caused(d, wait) : 0));
        }
    }
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    (void)d;
    describe_count(place, "copy", "copies", evidence);
    text_format(evidence, " to or from pageable memory, %s in all",
                units_bytes((double)place->bytes).string);
}

const diagnosis_rule pageable_copy_rule = {
    .id = "pageable-copy",
    .remedy = "Use pinned host memory and an asynchronous copy: pin_memory=True and "
              "non_blocking=True. See examples/pinned-upload.",
    .look = look,
    .describe = describe,
};
