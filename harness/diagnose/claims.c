/* Gives each nanosecond of a trace to at most one finding: the first that asks for it. */
#include <math.h>

#include "diagnose/diagnosis.h"

static int by_event(const void *left, const void *right) {
    const event_note *a = left;
    const event_note *b = right;
    return (a->event > b->event) - (a->event < b->event);
}

static size_t first_note(const event_notes *notes, event_id event) {
    size_t low = 0;
    for (size_t high = notes->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (notes->items[middle].event < event) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Time in which two streams ran is the earlier work's. No rule claims a collective, which may spin
 * beside a whole step. */
static void find_overlaps(diagnosis *d) {
    enum { MOST_DEVICES = 256 };
    const trace_index *index = d->index;
    int64_t until_ns[MOST_DEVICES];
    for (size_t i = 0; i < MOST_DEVICES; i++) {
        until_ns[i] = INT64_MIN;
    }
    for (size_t i = 0; i < index->work.count; i++) {
        event_id id = index_listed(index, &index->work, i);
        const trace_event *event = &index->events[id];
        int device = index->trace->tracks.items[event->track].device;
        if (device < 0 || index->facts[id].flags & FACT_OUTSIDE ||
            has_class(d, id, CLASS_COMMUNICATION)) {
            continue;
        }
        int64_t *busy_ns = &until_ns[device % MOST_DEVICES];
        int64_t hidden_ns = *busy_ns <= event->start_ns ? 0
                            : *busy_ns < event->end_ns  ? *busy_ns - event->start_ns
                                                        : event->end_ns - event->start_ns;
        d->exhausted |= hidden_ns > 0 && !ARRAY_APPEND(&d->hidden, ((event_note){id, hidden_ns}));
        d->length_ns += duration_ns(d, id) - (double)hidden_ns;
        *busy_ns = event->end_ns > *busy_ns ? event->end_ns : *busy_ns;
    }
}

void claims_begin(diagnosis *d) {
    d->event_claimed = diagnosis_scratch(d, d->index->count, sizeof *d->event_claimed);
    d->idle_claimed = diagnosis_scratch(d, d->idle->count, sizeof *d->idle_claimed);
    find_overlaps(d);
    for (size_t i = 0; i < d->idle->count; i++) {
        const idle_stretch *stretch = &d->idle->items[i];
        event_note note = {stretch->cause, (int64_t)i};
        d->exhausted |= note.event != NO_EVENT && !ARRAY_APPEND(&d->causes, note);
        d->length_ns += (double)(stretch->to_ns - stretch->from_ns);
    }
    ARRAY_SORT(&d->causes, by_event);
    for (size_t i = 0; !d->index->has_kernels && i < d->others.count; i++) {
        event_id event = d->others.items[i];
        d->length_ns += d->index->events[event].kind == EVENT_NODE ? duration_ns(d, event) : 0;
    }
}

static bool is_claimed_on_host(const diagnosis *d, event_id event) {
    while (event != NO_EVENT && !d->event_claimed[event]) {
        event = d->index->facts[event].parent;
    }
    return event != NO_EVENT;
}

double claim_work(diagnosis *d, event_id event, double most_ns) {
    const trace_index *index = d->index;
    bool on_device = index->trace->tracks.items[index->events[event].track].device >= 0;
    /* With launches to go by, the host's time costs only as far as the device idles. */
    bool host_only_launches = index->has_kernels && trace_sees(d, TRACE_SEES_CALLS);
    if (on_device ? d->event_claimed[event] : host_only_launches || is_claimed_on_host(d, event)) {
        return 0;
    }
    d->event_claimed[event] = true;
    size_t at = first_note(&d->hidden, event);
    bool overlaps = at < d->hidden.count && d->hidden.items[at].event == event;
    return fmin(duration_ns(d, event) - (overlaps ? (double)d->hidden.items[at].value : 0),
                most_ns);
}

double claim_stretch(diagnosis *d, size_t position) {
    const idle_stretch *stretch = &d->idle->items[position];
    bool taken = d->idle_claimed[position];
    d->idle_claimed[position] = true;
    return taken ? 0 : (double)(stretch->to_ns - stretch->from_ns);
}

double claim_caused(diagnosis *d, event_id event) {
    double cost_ns = 0;
    for (size_t at = first_note(&d->causes, event);
         at < d->causes.count && d->causes.items[at].event == event; at++) {
        cost_ns += claim_stretch(d, (size_t)d->causes.items[at].value);
    }
    return cost_ns;
}

double claim_launch(diagnosis *d, event_id work, double most_ns) {
    size_t at = 0;
    for (size_t high = d->idle->count; at < high;) {
        size_t middle = at + (high - at) / 2;
        if (d->idle->items[middle].next < work) {
            at = middle + 1;
        } else {
            high = middle;
        }
    }
    double cost_ns = 0;
    for (; at < d->idle->count && d->idle->items[at].next == work; at++) {
        const idle_stretch *stretch = &d->idle->items[at];
        if (stretch->part == TIME_AWAITING_LAUNCH &&
            (double)(stretch->to_ns - stretch->from_ns) <= most_ns) {
            cost_ns += claim_stretch(d, at);
        }
    }
    return cost_ns;
}
