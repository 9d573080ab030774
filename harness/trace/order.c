#include "trace/order.h"

#include "base/pages.h"

enum { DIGIT_BITS = 11, DIGIT_VALUES = 1 << DIGIT_BITS, DIGITS = 3 };

static size_t digit_of(uint64_t key, int digit) {
    return key >> (32 + digit * DIGIT_BITS) & (DIGIT_VALUES - 1);
}

status sort_by_upper_half(uint64_t *keys, size_t count, failure *why) {
    if (count < 2) {
        return STATUS_OK;
    }
    uint64_t *spare = pages_prefer_huge(malloc(count * sizeof *spare));
    if (!spare) {
        return FAIL_MEMORY(why);
    }
    uint32_t places[DIGITS][DIGIT_VALUES] = {{0}};
    for (size_t i = 0; i < count; i++) {
        for (int digit = 0; digit < DIGITS; digit++) {
            places[digit][digit_of(keys[i], digit)]++;
        }
    }
    uint64_t *from = keys;
    for (int digit = 0; digit < DIGITS; digit++) {
        if (places[digit][digit_of(keys[0], digit)] == count) {
            continue;
        }
        uint32_t before = 0;
        for (size_t value = 0; value < DIGIT_VALUES; value++) {
            uint32_t these = places[digit][value];
            places[digit][value] = before;
            before += these;
        }
        uint64_t *to = from == keys ? spare : keys;
        for (size_t i = 0; i < count; i++) {
            to[places[digit][digit_of(from[i], digit)]++] = from[i];
        }
        from = to;
    }
    if (from != keys) {
        memcpy(keys, from, count * sizeof *keys);
    }
    free(spare);
    return STATUS_OK;
}

#define RETURN_IF_DIFFERENT(a, b)                                                                  \
    do {                                                                                           \
        if ((a) != (b)) {                                                                          \
            return (a) < (b) ? -1 : 1;                                                             \
        }                                                                                          \
    } while (0)

static int compare_events(const void *left, const void *right, void *context) {
    /* Of two events with the same times, the one that can enclose the other comes first. */
    static const int depth[EVENT_KINDS] = {
        [EVENT_RANGE] = 0,   [EVENT_FRAME] = 1,  [EVENT_NODE] = 2,   [EVENT_HOST_OP] = 3,
        [EVENT_LIBRARY] = 4, [EVENT_API] = 5,    [EVENT_MEMORY] = 6, [EVENT_KERNEL] = 7,
        [EVENT_COPY] = 8,    [EVENT_MEMSET] = 9, [EVENT_READ] = 10,  [EVENT_GUESS] = 11};
    const event_trace *trace = context;
    const trace_event *a = left;
    const trace_event *b = right;
    RETURN_IF_DIFFERENT(a->start_ns, b->start_ns);
    RETURN_IF_DIFFERENT(a->kind != EVENT_RANGE, b->kind != EVENT_RANGE);
    RETURN_IF_DIFFERENT(b->end_ns, a->end_ns);
    RETURN_IF_DIFFERENT(depth[a->kind], depth[b->kind]);
    const trace_track *a_track = &trace->tracks.items[a->track];
    const trace_track *b_track = &trace->tracks.items[b->track];
    RETURN_IF_DIFFERENT(a_track->process, b_track->process);
    RETURN_IF_DIFFERENT(a_track->device, b_track->device);
    RETURN_IF_DIFFERENT(a_track->thread, b_track->thread);
    RETURN_IF_DIFFERENT(a->correlation, b->correlation);
    RETURN_IF_DIFFERENT(a->bytes, b->bytes);
    RETURN_IF_DIFFERENT(a->flags, b->flags);
    RETURN_IF_DIFFERENT(a->copies, b->copies);
    return strcmp(names_string(&trace->names, a->name), names_string(&trace->names, b->name));
}

static bool is_sorted(event_trace *trace, size_t first, size_t end) {
    const trace_event *events = trace->events.items;
    for (size_t i = first + 1; i < end; i++) {
        if (events[i - 1].start_ns >= events[i].start_ns &&
            compare_events(&events[i - 1], &events[i], trace) > 0) {
            return false;
        }
    }
    return true;
}

/* Each key holds the top 32 bits of a start time over the event's position. */
static void fill_keys(const event_trace *trace, uint64_t *keys) {
    const trace_event *events = trace->events.items;
    int64_t earliest = events[0].start_ns;
    int64_t latest = earliest;
    for (size_t i = 1; i < trace->events.count; i++) {
        earliest = events[i].start_ns < earliest ? events[i].start_ns : earliest;
        latest = events[i].start_ns > latest ? events[i].start_ns : latest;
    }
    int shift = 0;
    while ((latest - earliest) >> shift > UINT32_MAX) {
        shift++;
    }
    for (size_t i = 0; i < trace->events.count; i++) {
        keys[i] = (uint64_t)((events[i].start_ns - earliest) >> shift) << 32 | i;
    }
}

#define PLACED UINT32_MAX

/* Moves the events along the cycles of the permutation, so that no second array is needed. Each
 * step of a cycle waits for memory, so several stretches are walked at once: each starts at a place
 * whose event is set aside, and ends where it needs such an event. */
static void permute(trace_event *events, uint64_t *keys, size_t count) {
    enum { WALKERS = 16 };
    struct {
        size_t place;
        trace_event event;
    } aside[WALKERS] = {{0}};
    size_t heads[WALKERS];
    size_t walking = 0;
    for (size_t next = 0; walking > 0 || next < count;) {
        for (; walking < WALKERS && next < count; next++) {
            bool taken = (uint32_t)keys[next] == next || (uint32_t)keys[next] == PLACED;
            for (size_t i = 0; !taken && i < walking; i++) {
                taken = heads[i] == next;
            }
            if (!taken) {
                aside[walking].place = heads[walking] = next;
                aside[walking++].event = events[next];
            }
        }
        for (size_t i = 0; i < walking; i++) {
            size_t to = heads[i];
            size_t from = (uint32_t)keys[to];
            keys[to] |= PLACED;
            if (from >= next) {
                events[to] = events[from];
                heads[i] = from;
                __builtin_prefetch(&keys[from]);
                continue;
            }
            /* Every unplaced event before `next` was set aside. */
            size_t held = 0;
            while (held + 1 < walking && aside[held].place != from) {
                held++;
            }
            events[to] = aside[held].event;
            aside[held] = aside[--walking];
            heads[i] = heads[walking];
        }
    }
}

static void settle_ties(event_trace *trace, const uint64_t *keys) {
    size_t count = trace->events.count;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && keys[end] >> 32 == keys[first] >> 32) {
            end++;
        }
        if (!is_sorted(trace, first, end)) {
            qsort_r(&trace->events.items[first], end - first, sizeof(trace_event), compare_events,
                    trace);
        }
    }
}

status trace_sort(event_trace *trace, failure *why) {
    size_t count = trace->events.count;
    if (count < 2 || is_sorted(trace, 0, count)) {
        return STATUS_OK;
    }
    uint64_t *keys = pages_prefer_huge(malloc(count * sizeof *keys));
    if (!keys) {
        return FAIL_MEMORY(why);
    }
    fill_keys(trace, keys);
    status outcome = sort_by_upper_half(keys, count, why);
    if (outcome == STATUS_OK) {
        permute(trace->events.items, keys, count);
        settle_ties(trace, keys);
    }
    free(keys);
    return outcome;
}
