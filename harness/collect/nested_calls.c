/* A runtime call may leave a record for each driver call that it makes. Counting both would double
 * every launch and wait. */
#include "collect/spool.h"

/* A kind that no event has. */
enum { DROPPED = UINT8_MAX };

typedef struct {
    uint64_t driver, runtime;
} id_pair;

typedef ARRAY(trace_event *) call_array;
typedef ARRAY(id_pair) id_pairs;

static int by_track_then_outermost(const void *left, const void *right) {
    const trace_event *a = *(trace_event *const *)left;
    const trace_event *b = *(trace_event *const *)right;
    if (a->track != b->track) {
        return a->track < b->track ? -1 : 1;
    }
    if (a->start_ns != b->start_ns) {
        return a->start_ns < b->start_ns ? -1 : 1;
    }
    return (b->flags & SPOOL_FROM_RUNTIME) - (a->flags & SPOOL_FROM_RUNTIME);
}

static int by_driver_id(const void *left, const void *right) {
    uint64_t a = ((const id_pair *)left)->driver;
    uint64_t b = ((const id_pair *)right)->driver;
    return (a > b) - (a < b);
}

static bool mark_nested(const call_array *calls, id_pairs *renamed) {
    const trace_event *outer = NULL;
    for (size_t i = 0; i < calls->count; i++) {
        trace_event *call = calls->items[i];
        bool inside = outer && outer->track == call->track && call->end_ns <= outer->end_ns;
        if (call->flags & SPOOL_FROM_RUNTIME) {
            outer = inside ? outer : call;
        } else if (inside) {
            call->kind = DROPPED;
            id_pair pair = {call->correlation, outer->correlation};
            if (pair.driver != 0 && pair.driver != pair.runtime && !ARRAY_APPEND(renamed, pair)) {
                return false;
            }
        }
    }
    return true;
}

static void compact(event_trace *trace, size_t first, const id_pairs *renamed) {
    size_t kept = first;
    for (size_t i = first; i < trace->events.count; i++) {
        trace_event event = trace->events.items[i];
        if (renamed->count > 0 && spool_is_device_work(event.kind)) {
            id_pair key = {event.correlation};
            const id_pair *pair =
                bsearch(&key, renamed->items, renamed->count, sizeof key, by_driver_id);
            event.correlation = pair ? pair->runtime : event.correlation;
        }
        event.flags &= (uint16_t) ~(SPOOL_FROM_RUNTIME | SPOOL_FROM_DRIVER);
        if (event.kind != DROPPED) {
            trace->events.items[kept++] = event;
        }
    }
    trace->events.count = kept;
}

status spool_drop_nested_calls(event_trace *trace, size_t first, failure *why) {
    call_array calls = {0};
    id_pairs renamed = {0};
    bool fits = true;
    for (size_t i = first; i < trace->events.count && fits; i++) {
        trace_event *event = &trace->events.items[i];
        if (event->flags & (SPOOL_FROM_RUNTIME | SPOOL_FROM_DRIVER)) {
            fits = ARRAY_APPEND(&calls, event);
        }
    }
    if (fits && calls.count > 0) {
        ARRAY_SORT(&calls, by_track_then_outermost);
        fits = mark_nested(&calls, &renamed);
        ARRAY_SORT(&renamed, by_driver_id);
        compact(trace, first, &renamed);
    }
    ARRAY_FREE(&calls);
    ARRAY_FREE(&renamed);
    return fits ? STATUS_OK : FAIL_MEMORY(why);
}
