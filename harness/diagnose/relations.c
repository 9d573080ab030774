/* Questions about events that several rules ask. */
#include "diagnose/diagnosis.h"

bool name_has_part(const diagnosis *d, event_id event, const char *const *parts, uint8_t *known) {
    enum { UNASKED, LACKS, HAS };
    uint8_t *answer = &known[d->index->events[event].name];
    if (*answer == UNASKED) {
        while (*parts && !strstr(index_name(d->index, event), *parts)) {
            parts++;
        }
        *answer = *parts ? HAS : LACKS;
    }
    return *answer == HAS;
}

event_id wait_after_copy(const diagnosis *d, event_id copy) {
    enum { MOST_EVENTS_BETWEEN = 256 };
    const trace_index *index = d->index;
    event_id call = index_anchor(index, copy);
    for (event_id id = call; id < index->count && id - call < MOST_EVENTS_BETWEEN; id++) {
        if (index->events[id].kind != EVENT_API ||
            index->events[id].track != index->events[call].track) {
            continue;
        }
        if (id != call && index->facts[id].flags & FACT_ENQUEUED) {
            break;
        }
        if (has_class(d, id, CLASS_HOST_SYNC)) {
            return id;
        }
    }
    return NO_EVENT;
}

/* The two have the same times, so either may have been sorted first. */
event_id copy_node(const diagnosis *d, event_id copy) {
    const trace_index *index = d->index;
    for (event_id id = copy - (copy > 0); id <= copy + 1 && id < index->count; id++) {
        if (index->events[id].kind == EVENT_NODE &&
            index->events[id].track == index->events[copy].track &&
            index->events[id].start_ns == index->events[copy].start_ns &&
            index->events[id].end_ns == index->events[copy].end_ns) {
            return id;
        }
    }
    return NO_EVENT;
}

bool device_is_the_host(const diagnosis *d) {
    return d->calls.count > 0 && string_starts_with(index_name(d->index, d->calls.items[0]), "cpu");
}
