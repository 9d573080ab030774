/* The device waits for the host, and no other rule knows why. */
#include "diagnose/diagnosis.h"

enum { LONG_GAP_NS = 1000000, MOST_EVENTS_SEARCHED = 100000 };

/* How much of the gap a host event fills; none if it went on to launch the work that ended it. */
static int64_t share_of_gap(const diagnosis *d, const idle_stretch *gap, event_id id) {
    const trace_event *event = &d->index->events[id];
    int64_t start_ns = event->start_ns > gap->from_ns ? event->start_ns : gap->from_ns;
    return event->end_ns <= gap->to_ns ? event->end_ns - start_ns : 0;
}

/* The host event that fills most of the gap, and at least a quarter, on the thread that ended it.
 */
static event_id busiest_within(const diagnosis *d, const idle_stretch *gap) {
    const trace_index *index = d->index;
    event_id call = index_anchor(index, gap->next);
    event_id busiest = gap->next;
    int64_t most_ns = (gap->to_ns - gap->from_ns) / 4;
    event_id id = call;
    for (int searched = 0; id != NO_EVENT && searched < MOST_EVENTS_SEARCHED; searched++) {
        bool on_thread = index->events[id].track == index->events[call].track;
        if (on_thread && share_of_gap(d, gap, id) > most_ns) {
            busiest = id;
            most_ns = share_of_gap(d, gap, id);
        }
        /* Of what began before the gap, only this event's parents can still be open. */
        bool before = on_thread && index->events[id].start_ns < gap->from_ns;
        id = before ? index->facts[id].parent : id - 1;
    }
    return busiest;
}

static const char *look(diagnosis *d) {
    if (!d->index->has_kernels) {
        return "the trace has no kernels";
    }
    if (device_is_the_host(d)) {
        return "the CPU device works on the host's own threads, so it has no idle time of its own";
    }
    if (trace_sees(d, TRACE_SEES_NODES) && !trace_sees(d, TRACE_SEES_CALLS)) {
        return "the profile does not say which node launched a kernel";
    }
    for (size_t i = 0; i < d->idle->count; i++) {
        const idle_stretch *gap = &d->idle->items[i];
        if (!d->idle_claimed[i] && gap->to_ns - gap->from_ns >= LONG_GAP_NS) {
            observe(d, gap->cause != NO_EVENT ? gap->cause : busiest_within(d, gap),
                    claim_stretch(d, i));
        }
    }
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    describe_count(place, "gap", "gaps", evidence);
    text_format(evidence, " with the device idle for %s or more; the longest is %s",
                units_duration(LONG_GAP_NS).string, units_duration(place->example_cost_ns).string);
    if (!event_is_device_work(&d->index->events[place->example])) {
        text_format(evidence, ", while the host was in %s", index_name(d->index, place->example));
    } else if (place->op != NO_NAME) {
        text_append(evidence, ", just before this operator");
    }
}

const diagnosis_rule idle_gap_rule = {
    .id = "idle-gap",
    .remedy =
        "Overlap the host's work with the device's: prefetch inputs, and prepare the next step "
        "while this one runs.",
    .needs_time = true,
    .look = look,
    .describe = describe,
};
