/* When the device had nothing to do. */
#include "diagnose/rule.h"

static int by_process_and_time(const void *left, const void *right) {
    const idle_gap *a = left;
    const idle_gap *b = right;
    if (a->process != b->process) {
        return a->process < b->process ? -1 : 1;
    }
    return (a->from_ns > b->from_ns) - (a->from_ns < b->from_ns);
}

typedef struct {
    bool started;
    int64_t until_ns;
} busy_time;

void idle_find_gaps(diagnosis *d) {
    const trace_index *index = d->index;
    busy_time *busy = diagnosis_scratch(d, index->process_count, sizeof *busy);
    for (event_id id = 0; busy && id < index->count; id++) {
        const trace_event *event = &index->events[id];
        /* Ignored work keeps the device busy all the same. */
        if (!event_is_device_work(event) || index->facts[id].flags & FACT_OUTSIDE) {
            continue;
        }
        uint32_t process = index_process(index, id);
        busy_time *own = &busy[process];
        if (own->started && event->start_ns > own->until_ns) {
            idle_gap gap = {own->until_ns, event->start_ns, process, id, false};
            d->exhausted |= !ARRAY_APPEND(&d->gaps, gap);
        }
        if (!own->started || event->end_ns > own->until_ns) {
            *own = (busy_time){true, event->end_ns};
        }
    }
    free(busy);
    if (index->process_count > 1) {
        ARRAY_SORT(&d->gaps, by_process_and_time);
    }
}

double idle_claim(diagnosis *d, event_id event, int64_t at_ns, int64_t most_ns) {
    /* The host's and the device's clocks agree only to within microseconds. */
    enum { CLOCK_SLACK_NS = 5000 };
    uint32_t process = index_process(d->index, event);
    size_t low = 0;
    for (size_t high = d->gaps.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const idle_gap *gap = &d->gaps.items[middle];
        if (gap->process < process || (gap->process == process && gap->to_ns < at_ns)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    idle_gap *gap = low < d->gaps.count ? &d->gaps.items[low] : NULL;
    if (!gap || gap->process != process || gap->claimed || gap->from_ns > at_ns + CLOCK_SLACK_NS ||
        gap->to_ns - gap->from_ns > most_ns) {
        return 0;
    }
    gap->claimed = true;
    return (double)(gap->to_ns - gap->from_ns);
}
