#include "trace/instance.h"

static int64_t later(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static int64_t earlier(int64_t a, int64_t b) {
    return a < b ? a : b;
}

work_instance instance_of_whole(const work_share *share) {
    const trace_index *index = share->work->index;
    work_instance whole = {.range = NO_EVENT, .end = (uint32_t)share->work->items.count};
    if (index->variant != NO_EVENT) {
        whole.end_ns = index->events[index->variant].end_ns;
        whole.start_ns =
            earlier(index->windows[index_process(index, index->variant)].from_ns, whole.end_ns);
        return whole;
    }
    int64_t first_ns = INT64_MAX;
    int64_t last_ns = INT64_MIN;
    for (uint32_t process = 0; process < index->process_count; process++) {
        if (share_has_process(share, process)) {
            first_ns = earlier(first_ns, index->spans[process].from_ns);
            last_ns = later(last_ns, index->spans[process].to_ns);
        }
    }
    whole.start_ns = first_ns == INT64_MAX ? 0 : first_ns;
    whole.end_ns = later(last_ns, whole.start_ns);
    return whole;
}

instance_times instance_times_of(const work_share *share, const work_instance *instance) {
    const trace_index *index = share->work->index;
    instance_times times = {instance->end_ns, instance->start_ns};
    for (uint32_t i = instance->first; i < instance->end; i++) {
        const work_item *item = &share->work->items.items[i];
        const trace_event *event = &index->events[item->event];
        if (instance->end - i > PREFETCH_ITEMS && item[PREFETCH_ITEMS].behind != NO_EVENT) {
            __builtin_prefetch(&index->events[item[PREFETCH_ITEMS].event].end_ns);
            __builtin_prefetch(&index->events[item[PREFETCH_ITEMS].event].kind);
        }
        bool surely_on_host =
            item_is_plain_operator(item) || item->metrics & METRIC_BIT(METRIC_LAUNCH_CALLS);
        if (surely_on_host || !event_is_device_work(event) ||
            !share_has_event(share, item->event)) {
            continue;
        }
        times.finish_ns = later(times.finish_ns, event->end_ns);
        if (item->behind == NO_EVENT || instance->range == NO_EVENT) {
            continue;
        }
        event_id launch = index_anchor(index, item->behind);
        if (launch == NO_EVENT ? index->facts[item->behind].flags & FACT_UNPLACED
                               : launch < instance->range) {
            int64_t end_ns = earlier(index->events[item->behind].end_ns, event->start_ns);
            times.queued_until_ns = later(times.queued_until_ns, end_ns);
        }
    }
    return times;
}

/* The place among the memory events of the process's first at that time or later. */
static size_t first_memory_from(const trace_work *work, uint32_t process, int64_t time_ns) {
    size_t low = 0;
    for (size_t high = work->memory.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        uint64_t key = work->memory.items[middle];
        if (key >> 32 < process ||
            (key >> 32 == process && work->index->events[(event_id)key].start_ns < time_ns)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static int64_t peak_of_process(const trace_work *work, uint32_t process, time_window during,
                               bool with_ignored) {
    const trace_index *index = work->index;
    size_t at = first_memory_from(work, process, during.from_ns);
    /* A suite's arena reports its level as an iteration begins. */
    bool inherits = index->trace->sees & TRACE_SEES_DRY_RUN && at > 0 &&
                    work->memory.items[at - 1] >> 32 == process;
    int64_t peak = inherits ? index->events[(event_id)work->memory.items[at - 1]].bytes : 0;
    for (size_t end = first_memory_from(work, process, during.to_ns); at < end; at++) {
        event_id id = (event_id)work->memory.items[at];
        if (with_ignored || !(index->facts[id].flags & FACT_IGNORED)) {
            peak = later(peak, index->events[id].bytes);
        }
    }
    return peak;
}

int64_t instance_peak_memory(const work_share *share, const work_instance *instance) {
    const trace_index *index = share->work->index;
    if (instance->range != NO_EVENT) {
        return peak_of_process(share->work, index_process(index, instance->range),
                               (time_window){instance->start_ns, instance->end_ns},
                               index->facts[instance->range].flags & FACT_IGNORED);
    }
    int64_t peak = 0;
    for (uint32_t process = 0; process < index->process_count; process++) {
        if (share_has_process(share, process)) {
            peak =
                later(peak, peak_of_process(share->work, process, index->windows[process], false));
        }
    }
    return peak;
}
