/* An upload that waits for the whole queue, as torch.tensor(..., device="cuda") does. */
#include "diagnose/diagnosis.h"

/* The wait is the upload's own when one operator made both calls. */
static bool waits_for(const diagnosis *d, event_id wait, event_id upload) {
    event_id op = index_enclosing(d->index, upload, EVENT_HOST_OP);
    return op == index_enclosing(d->index, wait, EVENT_HOST_OP) &&
           (op != NO_EVENT || d->index->events[upload].flags & EVENT_PAGEABLE);
}

static const char *look(diagnosis *d) {
    if (!trace_sees(d, TRACE_SEES_TRANSFERS | TRACE_SEES_CALLS)) {
        return "the trace lacks copies, or the calls that made them";
    }
    for (size_t i = 0; i < d->copies.count; i++) {
        event_id copy = d->copies.items[i];
        bool wanted = d->index->events[copy].flags & EVENT_H2D && !d->event_claimed[copy] &&
                      !phase_is_dry_setup(d, copy);
        event_id wait = wanted ? wait_after_copy(d, copy) : NO_EVENT;
        event_id call = index_anchor(d->index, copy);
        if (wait != NO_EVENT && (wait == call || waits_for(d, wait, copy))) {
            observe(d, copy, claim_caused(d, call) + claim_caused(d, wait));
        }
    }
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    if (trace_sees(d, TRACE_SEES_DRY_RUN) || place->cost_ns > 0) {
        describe_count(place, "upload with a wait", "uploads with a wait", evidence);
        text_format(evidence, " for all queued work, of %s on average",
                    units_bytes((double)place->bytes / (double)place->events).string);
    }
}

const diagnosis_rule blocking_upload_rule = {
    .id = "blocking-upload",
    .remedy = "Make the tensor on the device (torch.full, torch.arange) or once, before the loop. "
              "Otherwise upload from pinned memory with non_blocking=True.",
    .look = look,
    .describe = describe,
};
