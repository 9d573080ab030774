/* The device waits for the host, and no other rule knows why. */
#include "diagnose/rule.h"

enum { LONG_GAP_NS = 1000000, MOST_EVENTS_SEARCHED = 100000 };

/* The longest host event that lies within the gap, on the thread that ended it. */
static event_id busiest_within(const diagnosis *d, const idle_gap *gap) {
    const trace_index *index = d->index;
    event_id call = index_anchor(index, gap->next);
    event_id busiest = gap->next;
    double longest_ns = (double)(gap->to_ns - gap->from_ns) / 4;
    for (event_id id = gap->next; call != NO_EVENT && id-- > 0;) {
        const trace_event *event = &index->events[id];
        if (event->start_ns < gap->from_ns || gap->next - id > MOST_EVENTS_SEARCHED) {
            break;
        }
        if (event->track == index->events[call].track && event->end_ns <= gap->to_ns &&
            duration_ns(d, id) > longest_ns) {
            busiest = id;
            longest_ns = duration_ns(d, id);
        }
    }
    return busiest;
}

static const char *look(diagnosis *d) {
    if (!d->index->has_kernels) {
        return "the trace has no kernels";
    }
    if (d->calls.count > 0 && string_starts_with(index_name(d->index, d->calls.items[0]), "cpu")) {
        return "the CPU device works on the host's own threads, so it has no idle time of its own";
    }
    for (size_t i = 0; i < d->gaps.count; i++) {
        const idle_gap *gap = &d->gaps.items[i];
        if (gap->claimed || gap->to_ns - gap->from_ns < LONG_GAP_NS) {
            continue;
        }
        event_id cause = busiest_within(d, gap);
        /* The work that ends a gap did not cause it, so its operator is not named. */
        (cause == gap->next ? observe_in_range : observe)(d, cause,
                                                          (double)(gap->to_ns - gap->from_ns));
    }
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    describe_count(d, place, "gap", "gaps", evidence);
    text_format(evidence, " with the device idle for %s or more; the longest is %s",
                units_duration(LONG_GAP_NS).string, units_duration(place->example_cost_ns).string);
    if (!event_is_device_work(&d->index->events[place->example])) {
        text_format(evidence, ", while the host was in %s", index_name(d->index, place->example));
    }
}

const diagnosis_rule idle_gap_rule = {
    .id = "idle-gap",
    .remedy =
        "Overlap the host's work with the device's: prefetch inputs, and prepare the next step "
        "while this one runs.",
    .look = look,
    .describe = describe,
};
