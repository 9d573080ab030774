#include "trace/join.h"

#include "base/random.h"

typedef struct {
    event_id call; /* plus one */
    uint32_t tag;  /* part of its correlation id, which spares most looks at the event */
} call_slot;

/* The earliest call for each key. */
typedef struct {
    const trace_index *index;
    call_slot *slots;
    size_t mask;
    bool by_name; /* the key includes the name's stem */
} call_table;

/* Only these can be counted twice. */
enum { COUNTED_CALLS = CLASS_HOST_SYNC | CLASS_LAUNCH | CLASS_ALLOCATION | CLASS_MODULE_LOAD };

static status table_create(const trace_index *index, size_t calls, bool by_name, call_table *table,
                           failure *why) {
    size_t slot_count = 16;
    while (slot_count < calls * 2) {
        slot_count *= 2;
    }
    *table = (call_table){index, calloc(slot_count, sizeof *table->slots), slot_count - 1, by_name};
    return table->slots ? STATUS_OK : FAIL_MEMORY(why);
}

static bool same_stem(const char *a, const char *b) {
    size_t length = api_stem_length(a);
    return length == api_stem_length(b) && memcmp(a, b, length) == 0;
}

static bool same_key(const call_table *table, event_id a, event_id b) {
    const trace_index *index = table->index;
    return index->events[a].correlation == index->events[b].correlation &&
           index_process(index, a) == index_process(index, b) &&
           (!table->by_name || same_stem(index_name(index, a), index_name(index, b)));
}

static bool is_place_for(const call_table *table, call_slot slot, event_id event) {
    return slot.call == 0 || (slot.tag == (uint32_t)table->index->events[event].correlation &&
                              same_key(table, slot.call - 1, event));
}

static call_slot slot_of(const trace_index *index, event_id call) {
    return (call_slot){call + 1, (uint32_t)index->events[call].correlation};
}

/* Ids mostly count up, so the first probe keeps neighbours together, which the cache rewards. */
static call_slot *table_slot(const call_table *table, event_id event) {
    const trace_index *index = table->index;
    uint64_t key = index->events[event].correlation +
                   index_process(index, event) * UINT64_C(0x9e3779b97f4a7c15);
    size_t at = key & table->mask;
    if (is_place_for(table, table->slots[at], event)) {
        return &table->slots[at];
    }
    if (table->by_name) {
        const char *name = index_name(index, event);
        key ^= hash_bytes(name, api_stem_length(name));
    }
    size_t step = random_next(&key) | 1;
    do {
        at = (at + step) & table->mask;
    } while (!is_place_for(table, table->slots[at], event));
    return &table->slots[at];
}

/* `later` takes the calls whose id an earlier call has already. */
static void enter_call(trace_index *index, call_table *earliest, call_table *later, event_id call) {
    call_slot *first = table_slot(earliest, call);
    if (first->call == 0) {
        *first = slot_of(index, call);
        return;
    }
    if (!(index->facts[call].classes & COUNTED_CALLS)) {
        return;
    }
    /* A graph launch may be recorded by the runtime and again by the driver. */
    bool relaunch =
        index->facts[call].classes & index->facts[first->call - 1].classes & CLASS_LAUNCH;
    call_slot *same = table_slot(later, call);
    if (same->call != 0 || relaunch || same_key(later, first->call - 1, call)) {
        index->facts[call].flags |= FACT_REPEAT;
    } else {
        *same = slot_of(index, call);
    }
}

static void join_events(trace_index *index, call_table *earliest, call_table *later) {
    for (size_t at = 0; at < index->calls.count; at++) {
        event_id id = index_listed(index, &index->calls, at);
        if (index->events[id].correlation != 0) {
            enter_call(index, earliest, later, id);
        }
    }
    for (size_t at = 0; at < index->work.count; at++) {
        event_id id = index_listed(index, &index->work, at);
        const trace_event *event = &index->events[id];
        event_id slot = event->correlation != 0 ? table_slot(earliest, id)->call : 0;
        index->facts[id].parent = slot != 0 ? slot - 1 : NO_EVENT;
        if (slot != 0) {
            index->facts[slot - 1].flags |=
                event->kind == EVENT_KERNEL ? FACT_ENQUEUED | FACT_LAUNCHED : FACT_ENQUEUED;
        }
    }
}

status index_join(trace_index *index, failure *why) {
    size_t calls = index->calls.count;
    call_table earliest = {0};
    call_table later = {0};
    status outcome = table_create(index, calls, false, &earliest, why);
    if (outcome == STATUS_OK) {
        outcome = table_create(index, calls, true, &later, why);
    }
    if (outcome == STATUS_OK) {
        join_events(index, &earliest, &later);
    }
    free(earliest.slots);
    free(later.slots);
    return outcome;
}
