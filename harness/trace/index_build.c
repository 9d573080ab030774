/* Builds the index, one pass at a time. */
#include "base/pages.h"
#include "trace/join.h"
#include "trace/launches.h"
#include "trace/order.h"
#include "trace/origins.h"
#include "trace/selection.h"

static int64_t clamp(int64_t value, int64_t low, int64_t high) {
    return value < low ? low : value > high ? high : value;
}

/* The operator that a range's name stands for, or the name itself. NO_NAME when out of memory. */
static name_id operator_name(event_trace *trace, name_id range, bool *is_operator) {
    const char *name = names_string(&trace->names, range);
    *is_operator = name[0] == 'a' && range_is_operator(name);
    return *is_operator ? names_intern(&trace->names, name, range_stem_length(name)) : range;
}

/* Makes every event safe to compute with, and turns emit_nvtx's ranges into host ops. */
static status normalise(event_trace *trace, failure *why) {
    for (size_t i = 0; i < trace->events.count; i++) {
        trace_event *event = &trace->events.items[i];
        event->start_ns = clamp(event->start_ns, -TRACE_TIME_LIMIT_NS, TRACE_TIME_LIMIT_NS);
        event->end_ns = clamp(event->end_ns, event->start_ns, TRACE_TIME_LIMIT_NS);
        event->bytes = event->bytes < 0 ? 0 : event->bytes;
        bool is_operator = false;
        if (event->kind == EVENT_RANGE) {
            event->name = operator_name(trace, event->name, &is_operator);
        }
        if (is_operator) {
            if (event->name == NO_NAME) {
                return FAIL_MEMORY(why);
            }
            event->kind = EVENT_HOST_OP;
            trace->sees |= TRACE_SEES_HOST_OPS;
        }
    }
    return STATUS_OK;
}

static status number_processes(trace_index *index, failure *why) {
    const event_trace *trace = index->trace;
    index->process_of_track = calloc(trace->tracks.count + 1, sizeof *index->process_of_track);
    name_table known = {0};
    bool fits = index->process_of_track != NULL;
    for (size_t i = 0; fits && i < trace->tracks.count; i++) {
        const int64_t *process = &trace->tracks.items[i].process;
        name_id number = names_intern(&known, (const char *)process, sizeof *process);
        index->process_of_track[i] = number - 1;
        fits = number != NO_NAME;
    }
    index->process_count = (uint32_t)known.entries.count;
    names_free(&known);
    return fits ? STATUS_OK : FAIL_MEMORY(why);
}

/* Each name is matched once for each kind of event that bears it. */
static status classify(trace_index *index, failure *why) {
    enum { KNOWN = 1 << 15 };
    uint16_t(*known)[EVENT_KINDS] = calloc(names_limit(&index->trace->names), sizeof *known);
    index->facts = pages_prefer_huge(malloc(((size_t)index->count + 1) * sizeof *index->facts));
    index->host_events_of_track = calloc(index->trace->tracks.count + 1, sizeof(uint32_t));
    if (!known || !index->facts || !index->host_events_of_track) {
        free(known);
        return FAIL_MEMORY(why);
    }
    event_ids *const lists[EVENT_KINDS] = {[EVENT_API] = &index->calls,
                                           [EVENT_KERNEL] = &index->work,
                                           [EVENT_COPY] = &index->work,
                                           [EVENT_MEMSET] = &index->work,
                                           [EVENT_RANGE] = &index->ranges};
    bool fits = true;
    for (event_id id = 0; fits && id < index->count; id++) {
        const trace_event *event = &index->events[id];
        uint16_t *classes = &known[event->name][event->kind];
        if (*classes == 0) {
            *classes = KNOWN | name_classes(event->kind, index_name(index, id));
        }
        index->facts[id] = (event_facts){NO_EVENT, NO_EVENT, *classes & (KNOWN - 1), 0};
        index->host_events_of_track[event->track] += !event_is_device_work(event);
        index->kinds |= 1U << event->kind;
        fits = !lists[event->kind] || ARRAY_APPEND(lists[event->kind], id);
    }
    index->has_kernels = index->kinds >> EVENT_KERNEL & 1;
    free(known);
    return fits ? STATUS_OK : FAIL_MEMORY(why);
}

/* What is open on a thread, or in a process, as the sweep passes. */
typedef struct {
    event_id newest;  /* its parents are the rest of the stack */
    event_id sync_op; /* the latest */
    event_ids ranges;
    int64_t library_until_ns, unfold_until_ns, slow_conv_until_ns, ignored_until_ns;
} open_events;

static event_id innermost_open(const trace_index *index, event_ids *stack, int64_t now_ns) {
    while (stack->count > 0 && index->events[stack->items[stack->count - 1]].end_ns <= now_ns) {
        stack->count--;
    }
    return stack->count > 0 ? stack->items[stack->count - 1] : NO_EVENT;
}

/* Gives `flag` if the event lies inside an earlier one that `opens`. */
static unsigned inside(int64_t *until_ns, const trace_event *event, bool opens, unsigned flag) {
    bool is_inside = event->start_ns < *until_ns;
    if (opens && event->end_ns > *until_ns) {
        *until_ns = event->end_ns;
    }
    return is_inside ? flag : 0;
}

static bool is_outside(const trace_index *index, event_id id) {
    const trace_event *event = &index->events[id];
    const time_window *window = &index->windows[index_process(index, id)];
    if (event->kind == EVENT_RANGE && index->variant != NO_EVENT && id <= index->variant) {
        return true;
    }
    bool reaches_in = event->kind == EVENT_RANGE && event->end_ns > window->from_ns &&
                      window->from_ns < window->to_ns;
    return event->start_ns >= window->to_ns || (event->start_ns < window->from_ns && !reaches_in);
}

/* One value is read once, however many operators wrap the read: the innermost counts. */
static void note_sync_op(trace_index *index, event_id id, open_events *thread) {
    event_id outer = thread->sync_op;
    if (outer != NO_EVENT && index->events[outer].end_ns > index->events[id].start_ns) {
        index->facts[outer].classes &= (uint16_t)~CLASS_SYNC_OP;
    }
    thread->sync_op = id;
}

static void widen_span(trace_index *index, event_id id) {
    const trace_event *event = &index->events[id];
    const time_window *window = &index->windows[index_process(index, id)];
    time_window *span = &index->spans[index_process(index, id)];
    int64_t from_ns = event->start_ns > window->from_ns ? event->start_ns : window->from_ns;
    int64_t to_ns = event->end_ns < window->to_ns ? event->end_ns : window->to_ns;
    if (!(index->facts[id].flags & FACT_OUTSIDE)) {
        span->from_ns = from_ns < span->from_ns ? from_ns : span->from_ns;
        span->to_ns = to_ns > span->to_ns && !event_is_device_work(event) ? to_ns : span->to_ns;
    }
}

static bool place_host_event(trace_index *index, event_id id, open_events *thread,
                             open_events *process) {
    const trace_event *event = &index->events[id];
    event_facts *facts = &index->facts[id];
    while (thread->newest != NO_EVENT && index->events[thread->newest].end_ns <= event->start_ns) {
        thread->newest = index->facts[thread->newest].parent;
    }
    facts->parent = thread->newest;
    thread->newest = id;
    if (facts->classes & CLASS_SYNC_OP) {
        note_sync_op(index, id, thread);
    }

    open_events *scope = index->options->same_thread ? thread : process;
    facts->range = innermost_open(index, &thread->ranges, event->start_ns);
    if (facts->range == NO_EVENT) {
        facts->range = innermost_open(index, &scope->ranges, event->start_ns);
    }
    bool ignored = event->kind == EVENT_RANGE && index->name_is_ignored[event->name];
    unsigned flags =
        inside(&thread->library_until_ns, event, event->kind == EVENT_LIBRARY, FACT_IN_LIBRARY) |
        inside(&thread->unfold_until_ns, event, facts->classes & CLASS_UNFOLD_OP, FACT_IN_UNFOLD) |
        inside(&thread->slow_conv_until_ns, event, facts->classes & CLASS_SLOW_CONV_OP,
               FACT_IN_SLOW_CONV) |
        inside(&scope->ignored_until_ns, event, ignored, FACT_IGNORED);
    flags |= (ignored ? FACT_IGNORED : 0) | (is_outside(index, id) ? FACT_OUTSIDE : 0);
    if (facts->classes & CLASS_SLOW_CONV_OP && !(flags & FACT_IN_SLOW_CONV) &&
        !index->has_kernels) {
        flags |= FACT_FALLBACK;
    }
    facts->flags |= (uint16_t)flags;
    widen_span(index, id);
    if (event->kind != EVENT_RANGE || flags & FACT_OUTSIDE) {
        return true;
    }
    return ARRAY_APPEND(&thread->ranges, id) &&
           (scope == thread || ARRAY_APPEND(&scope->ranges, id));
}

static status place_host_events(trace_index *index, failure *why) {
    size_t tracks = index->trace->tracks.count;
    size_t count = tracks + index->process_count;
    open_events *open = calloc(count + 1, sizeof *open);
    index->spans = calloc(index->process_count + 1, sizeof *index->spans);
    if (!open || !index->spans) {
        free(open);
        return FAIL_MEMORY(why);
    }
    for (uint32_t i = 0; i < index->process_count; i++) {
        index->spans[i] = (time_window){INT64_MAX, INT64_MIN};
    }
    for (size_t i = 0; i < count; i++) {
        open[i] =
            (open_events){NO_EVENT, NO_EVENT, {0}, INT64_MIN, INT64_MIN, INT64_MIN, INT64_MIN};
    }
    bool fits = true;
    for (event_id id = 0; fits && id < index->count; id++) {
        fits = index_runs_on_device(index, id) ||
               place_host_event(index, id, &open[index->events[id].track],
                                &open[tracks + index_process(index, id)]);
    }
    for (size_t i = 0; i < count; i++) {
        ARRAY_FREE(&open[i].ranges);
    }
    free(open);
    return fits ? STATUS_OK : FAIL_MEMORY(why);
}

static void place_device_work(trace_index *index) {
    enum {
        INHERITED =
            FACT_OUTSIDE | FACT_IGNORED | FACT_IN_LIBRARY | FACT_IN_UNFOLD | FACT_IN_SLOW_CONV
    };
    for (size_t at = 0; at < index->work.count; at++) {
        event_id id = index_listed(index, &index->work, at);
        if (!index_runs_on_device(index, id)) {
            continue;
        }
        event_facts *facts = &index->facts[id];
        if (facts->parent != NO_EVENT) {
            facts->range = index->facts[facts->parent].range;
            facts->flags |= index->facts[facts->parent].flags & INHERITED;
        } else if (is_outside(index, id)) {
            facts->flags |= FACT_OUTSIDE;
        }
        widen_span(index, id);
        if (facts->classes & CLASS_COLUMN_KERNEL && !(facts->flags & FACT_IN_UNFOLD)) {
            facts->flags |= FACT_FALLBACK;
        }
    }
}

status index_build(event_trace *trace, const tally_options *options, trace_index *index,
                   failure *why) {
    *index = (trace_index){
        .trace = trace, .options = options, .variant = NO_EVENT, .whole_result = NO_RESULT};
    if (trace->events.count >= NO_EVENT) {
        return FAIL(why, STATUS_BAD_INPUT, "the trace has more than %u events", NO_EVENT - 1);
    }
    TRY(normalise(trace, why));
    TRY(trace_sort(trace, why));
    index->events = trace->events.items;
    index->count = (event_id)trace->events.count;
    TRY(number_processes(index, why));
    TRY(classify(index, why));
    TRY(index_select(trace, index, why));
    TRY(index_join(index, why));
    TRY(place_host_events(index, why));
    place_device_work(index);
    TRY(launches_check(trace, index, why));
    TRY(origins_find(trace, index, why));
    index->result_of_label = calloc(names_limit(&index->labels), sizeof *index->result_of_label);
    return index->result_of_label ? STATUS_OK : FAIL_MEMORY(why);
}
