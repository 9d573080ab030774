/* Work was launched in good time and still starts late. A faster host would gain nothing. */
#include "diagnose/diagnosis.h"

static const char *look(diagnosis *d) {
    if (!trace_sees(d, TRACE_SEES_KERNELS | TRACE_SEES_CALLS)) {
        return "the trace lacks kernels, or the calls that launched them";
    }
    for (size_t i = 0; i < d->idle->count; i++) {
        if (d->idle->items[i].part == TIME_ELSEWHERE) {
            observe(d, d->idle->items[i].next, claim_stretch(d, i));
        }
    }
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    if (place_matters(d, place)) {
        describe_count(place, "launch", "launches", evidence);
        text_format(evidence, " stayed queued for up to %s with nothing traced on the device",
                    units_duration(place->example_cost_ns).string);
        describe_kernel(d, place, evidence);
    }
}

const diagnosis_rule held_up_rule = {
    .id = "held-up",
    .remedy =
        "Find what the stream waits for: an event, a slower rank, or work that the trace lacks, "
        "of another process or from before it began.",
    .needs_time = true,
    .by_range = true,
    .look = look,
    .describe = describe,
};
