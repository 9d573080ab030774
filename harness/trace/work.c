#include "trace/work.h"

#include "base/pages.h"
#include "trace/order.h"

enum {
    MOST_RANGE_NAMES = 250000,
    /* Counting takes time in proportion to the work times the ranges around it. */
    MOST_MEAN_DEPTH = 1000,
    SMALL_EFFORT = 50 * 1000 * 1000,
};

static inline work_scope *scope_of(const trace_work *work, event_id event) {
    const trace_index *index = work->index;
    event_id anchor = index_anchor(index, event);
    return &work->scopes.items[anchor == NO_EVENT ? work->scopes.count - index->process_count +
                                                        index_process(index, event)
                                                  : index_scope(index, anchor)];
}

/* Where it was launched or, if the trace does not say, where it ran. */
static event_id place_of(const trace_index *index, event_id event) {
    event_id anchor = index_anchor(index, event);
    return anchor == NO_EVENT ? event : anchor;
}

static status make_scopes(trace_work *work, failure *why) {
    const trace_index *index = work->index;
    bool by_thread = index->options->same_thread;
    uint32_t placed = by_thread ? (uint32_t)index->trace->tracks.count : index->process_count;
    for (uint32_t i = 0; i < placed + index->process_count; i++) {
        uint32_t process = i >= placed ? i - placed : by_thread ? index->process_of_track[i] : i;
        work_scope scope = {.process = process, .unrecorded_ns = INT64_MAX};
        if (!ARRAY_APPEND(&work->scopes, scope)) {
            return FAIL_MEMORY(why);
        }
    }
    return STATUS_OK;
}

typedef ARRAY(uint64_t) key_array;

/* Host events are in the order of their places already, so only device work gets keys to sort. Each
 * holds a place over a position among the index's `work`. `behind` is by that position too. */
static status sort_device_work(const trace_index *index, key_array *keys, event_id *behind,
                               failure *why) {
    event_id *latest = calloc(index->trace->tracks.count + 1, sizeof *latest); /* plus one */
    if (!latest || !ARRAY_RESERVE(keys, index->work.count)) {
        free(latest);
        return FAIL_MEMORY(why);
    }
    for (size_t at = 0; at < index->work.count; at++) {
        event_id id = index_listed(index, &index->work, at);
        behind[at] =
            index_runs_on_device(index, id) ? latest[index->events[id].track] - 1 : NO_EVENT;
        latest[index->events[id].track] = id + 1;
        if (!(index->facts[id].flags & FACT_OUTSIDE)) {
            keys->items[keys->count++] = (uint64_t)place_of(index, id) << 32 | at;
        }
    }
    free(latest);
    return sort_by_upper_half(keys->items, keys->count, why);
}

static inline metric_set metrics_of_host_event(const trace_work *work, event_id id) {
    const trace_index *index = work->index;
    bool counts =
        !event_is_device_work(&index->events[id]) && !(index->facts[id].flags & FACT_OUTSIDE);
    return counts ? amounts_of_event(index, id) & work->known_of_whole : 0;
}

/* Gives each scope room for as many items as it could have, and leaves `end` at the start of that
 * room. What stays unused is never touched. */
static status reserve_items(trace_work *work, const key_array *keys, failure *why) {
    const trace_index *index = work->index;
    for (size_t i = 0; i < keys->count; i++) {
        scope_of(work, index->work.items[(uint32_t)keys->items[i]])->end++;
    }
    for (uint32_t track = 0; track < index->trace->tracks.count; track++) {
        uint32_t scope = index->options->same_thread ? track : index->process_of_track[track];
        work->scopes.items[scope].end += index->host_events_of_track[track];
    }
    uint32_t room = 0;
    for (size_t i = 0; i < work->scopes.count; i++) {
        work_scope *scope = &work->scopes.items[i];
        scope->first = room;
        room += scope->end;
        scope->end = scope->first;
    }
    if (!ARRAY_RESERVE(&work->items, (size_t)room + 1)) {
        return FAIL_MEMORY(why);
    }
    pages_prefer_huge(work->items.items);
    return STATUS_OK;
}

static void close_gaps(trace_work *work) {
    for (size_t i = 0; i < work->scopes.count; i++) {
        work_scope *scope = &work->scopes.items[i];
        uint32_t count = scope->end - scope->first;
        if (scope->first != work->items.count) {
            memmove(&work->items.items[work->items.count], &work->items.items[scope->first],
                    count * sizeof(work_item));
        }
        scope->first = (uint32_t)work->items.count;
        scope->end = scope->first + count;
        work->items.count = scope->end;
    }
}

static status list_memory(trace_work *work, failure *why) {
    const trace_index *index = work->index;
    for (event_id id = 0; index->kinds >> EVENT_MEMORY & 1 && id < index->count; id++) {
        if (index->events[id].kind == EVENT_MEMORY &&
            !ARRAY_APPEND(&work->memory, (uint64_t)index_process(index, id) << 32 | id)) {
            return FAIL_MEMORY(why);
        }
    }
    return sort_by_upper_half(work->memory.items, work->memory.count, why);
}

static void place_item(trace_work *work, event_id event, metric_set metrics, event_id behind) {
    const trace_index *index = work->index;
    event_id range = index->events[event].kind == EVENT_RANGE ? event : index->facts[event].range;
    work->items.items[scope_of(work, event)->end++] = (work_item){
        .metrics = metrics,
        .event = event,
        .ignored_by = NO_EVENT,
        .behind = behind,
        .label = range == NO_EVENT ? NO_NAME : index_label(index, range),
    };
}

/* Device work follows the call that launched it. */
static void place_items(trace_work *work, const key_array *keys, const event_id *behind) {
    const trace_index *index = work->index;
    const uint64_t *key = keys->items;
    size_t left = keys->count;
    for (event_id id = 0; id < index->count; id++) {
        metric_set metrics = metrics_of_host_event(work, id);
        if (metrics) {
            place_item(work, id, metrics, NO_EVENT);
        }
        for (; left > 0 && *key >> 32 == id; key++, left--) {
            event_id event = index->work.items[(uint32_t)*key];
            place_item(work, event, amounts_of_event(index, event) & work->known_of_whole,
                       behind[(uint32_t)*key]);
        }
    }
}

static status make_items(trace_work *work, failure *why) {
    key_array keys = {0};
    event_id *behind = calloc(work->index->work.count + 1, sizeof *behind);
    status outcome = behind ? sort_device_work(work->index, &keys, behind, why) : FAIL_MEMORY(why);
    if (outcome == STATUS_OK) {
        outcome = reserve_items(work, &keys, why);
    }
    if (outcome == STATUS_OK) {
        place_items(work, &keys, behind);
        close_gaps(work);
    }
    ARRAY_FREE(&keys);
    free(behind);
    return outcome;
}

/* A trace that stops while the device is still busy ends with launches that have no record. */
static void find_unrecorded_tails(trace_work *work) {
    const trace_index *index = work->index;
    bool can_stop_early = index->has_kernels && !(index->trace->sees & TRACE_SEES_DRY_RUN);
    for (size_t at = 0; can_stop_early && at < index->calls.count; at++) {
        event_id id = index_listed(index, &index->calls, at);
        const event_facts *facts = &index->facts[id];
        /* After a wait the device has caught up: launches with no record were only captured. */
        if (facts->flags & FACT_LAUNCHED || facts->classes & CLASS_WAIT) {
            scope_of(work, id)->unrecorded_ns = INT64_MAX;
        } else if (facts->classes & CLASS_LAUNCH &&
                   !(facts->flags & (FACT_ENQUEUED | FACT_REPEAT))) {
            int64_t *first_ns = &scope_of(work, id)->unrecorded_ns;
            *first_ns = *first_ns == INT64_MAX ? index->events[id].start_ns : *first_ns;
        }
    }
}

uint32_t work_first_from(const trace_work *work, const work_scope *scope, int64_t time_ns) {
    const trace_index *index = work->index;
    uint32_t low = scope->first;
    for (uint32_t high = scope->end; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (index->events[place_of(index, work->items.items[middle].event)].start_ns < time_ns) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

work_instance work_instance_of(const trace_work *work, event_id range) {
    const trace_index *index = work->index;
    const trace_event *event = &index->events[range];
    const work_scope *scope = &work->scopes.items[index_scope(index, range)];
    const time_window *window = &index->windows[scope->process];
    work_instance instance = {
        .range = range,
        .first = work_first_from(work, scope, event->start_ns),
        .end = work_first_from(work, scope, event->end_ns),
        .start_ns = event->start_ns > window->from_ns ? event->start_ns : window->from_ns,
        .end_ns = event->end_ns < window->to_ns ? event->end_ns : window->to_ns,
    };
    instance.cut = event->flags & EVENT_CUT || instance.start_ns != event->start_ns ||
                   instance.end_ns != event->end_ns || event->end_ns > scope->unrecorded_ns;
    return instance;
}

static bool is_instance(const trace_index *index, event_id id) {
    return !(index->facts[id].flags & FACT_OUTSIDE);
}

/* `group_of_label` gets positions plus one. */
static status form_groups(trace_work *work, uint32_t *group_of_label, failure *why) {
    for (size_t at = 0; at < work->index->ranges.count; at++) {
        event_id id = work->index->ranges.items[at];
        if (!is_instance(work->index, id)) {
            continue;
        }
        work_group fresh = {.label = index_label(work->index, id)};
        uint32_t *number = &group_of_label[fresh.label];
        if (*number == 0) {
            if (!ARRAY_APPEND(&work->groups, fresh)) {
                return FAIL_MEMORY(why);
            }
            *number = (uint32_t)work->groups.count;
        }
        work->groups.items[*number - 1].count++;
    }
    if (work->groups.count > MOST_RANGE_NAMES) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "the trace has %zu range names and the limit is %d; join them with --fold",
                    work->groups.count, MOST_RANGE_NAMES);
    }
    uint32_t total = 0;
    for (size_t i = 0; i < work->groups.count; i++) {
        work_group *group = &work->groups.items[i];
        group->first = total;
        total += group->count;
        group->count = 0;
    }
    if (!ARRAY_RESERVE(&work->ranges, total)) {
        return FAIL_MEMORY(why);
    }
    work->ranges.count = total;
    return STATUS_OK;
}

static status fill_groups(trace_work *work, const uint32_t *group_of_label, failure *why) {
    const trace_index *index = work->index;
    uint64_t effort = 0;
    for (size_t at = 0; at < index->ranges.count; at++) {
        event_id id = index->ranges.items[at];
        if (!is_instance(index, id)) {
            continue;
        }
        work_group *group = &work->groups.items[group_of_label[index_label(index, id)] - 1];
        work->ranges.items[group->first + group->count++] = id;
        work_instance instance = work_instance_of(work, id);
        effort += instance.end - instance.first;
        if (effort > SMALL_EFFORT && effort / MOST_MEAN_DEPTH > work->items.count) {
            return FAIL(why, STATUS_BAD_INPUT, "the trace's work lies more than %d ranges deep",
                        MOST_MEAN_DEPTH);
        }
        bool ignored = index->name_is_ignored[index->events[id].name];
        for (uint32_t i = instance.first; ignored && i < instance.end; i++) {
            work->items.items[i].ignored_by = id;
        }
    }
    return STATUS_OK;
}

status work_build(const trace_index *index, trace_work *work, failure *why) {
    *work = (trace_work){.index = index,
                         .known_of_whole = amounts_known(index, false),
                         .known_of_range = amounts_known(index, true)};
    TRY(make_scopes(work, why));
    TRY(make_items(work, why));
    TRY(list_memory(work, why));
    if (work->memory.count == 0 && !(index->trace->sees & TRACE_SEES_DRY_RUN)) {
        work->known_of_whole &= ~METRIC_BIT(METRIC_PEAK_MEMORY);
    }
    find_unrecorded_tails(work);
    uint32_t *group_of_label = calloc(names_limit(&index->labels), sizeof *group_of_label);
    status outcome = group_of_label ? form_groups(work, group_of_label, why) : FAIL_MEMORY(why);
    if (outcome == STATUS_OK) {
        outcome = fill_groups(work, group_of_label, why);
    }
    free(group_of_label);
    return outcome;
}

void work_free(trace_work *work) {
    ARRAY_FREE(&work->items);
    ARRAY_FREE(&work->scopes);
    ARRAY_FREE(&work->ranges);
    ARRAY_FREE(&work->groups);
    ARRAY_FREE(&work->memory);
}
