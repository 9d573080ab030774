/* Each kind of span has a lane with a budget. A lane with more events than that is divided into as
 * many equal periods, and the events that start in one period become one span. */
#include "trace/timeline.h"

#include <math.h>

#include "trace/instance.h"

enum { RANGES_WITH_TIMELINES = 6 };
enum { LANES = SPAN_MEMSET + 1, NO_LANE = LANES, WIDEST_LANE = 160 };

static const uint32_t lane_budgets[LANES] = {
    [SPAN_RANGE] = 48,           [SPAN_LAUNCH] = 64, [SPAN_SYNC] = 48, [SPAN_HOST_OP] = 32,
    [SPAN_KERNEL] = WIDEST_LANE, [SPAN_D2H] = 48,    [SPAN_H2D] = 24,  [SPAN_D2D] = 24,
    [SPAN_MEMSET] = 16};

typedef struct {
    int64_t start_ns, end_ns, events;
    event_id longest; /* gives the span its name */
} merged_span;

typedef struct {
    event_id first_events[WIDEST_LANE];
    merged_span periods[WIDEST_LANE];
    double periods_per_ns;
    uint64_t events;
    int64_t covered_until_ns;
} span_lane;

typedef struct {
    const trace_index *index;
    const work_instance *instance;
    int64_t length_ns;
    span_lane lanes[LANES];
} drawing;

static int host_lane(const trace_event *event, const event_facts *facts) {
    switch (event->kind) {
    case EVENT_RANGE:
        return SPAN_RANGE;
    case EVENT_HOST_OP:
    case EVENT_NODE:
    case EVENT_LIBRARY:
        return SPAN_HOST_OP;
    case EVENT_API:
        return facts->classes & CLASS_HOST_SYNC ? SPAN_SYNC
               : facts->flags & FACT_ENQUEUED   ? SPAN_LAUNCH
                                                : NO_LANE;
    default:
        return NO_LANE;
    }
}

static int device_lane(const trace_event *event) {
    switch (event->kind) {
    case EVENT_KERNEL:
        return SPAN_KERNEL;
    case EVENT_MEMSET:
        return SPAN_MEMSET;
    case EVENT_COPY:
        return event->flags & EVENT_D2H   ? SPAN_D2H
               : event->flags & EVENT_H2D ? SPAN_H2D
               : event->flags & EVENT_D2D ? SPAN_D2D
                                          : NO_LANE;
    default:
        return NO_LANE;
    }
}

static merged_span span_of(const drawing *picture, event_id id) {
    const trace_event *event = &picture->index->events[id];
    int64_t length_ns = picture->length_ns;
    int64_t times[] = {event->start_ns - picture->instance->start_ns,
                       event->end_ns - picture->instance->start_ns};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        times[i] = times[i] < 0 ? 0 : times[i] > length_ns ? length_ns : times[i];
    }
    return (merged_span){times[0], times[1], 1, id};
}

static int64_t duration_ns(const drawing *picture, event_id id) {
    return picture->index->events[id].end_ns - picture->index->events[id].start_ns;
}

static void add_event(drawing *picture, int kind, event_id id) {
    span_lane *lane = &picture->lanes[kind];
    if (lane->events < lane_budgets[kind]) {
        lane->first_events[lane->events] = id;
    }
    lane->events++;
    merged_span span = span_of(picture, id);
    uint32_t period = (uint32_t)((double)span.start_ns * lane->periods_per_ns);
    merged_span *merged = &lane->periods[period < lane_budgets[kind] ? period : period - 1];
    if (merged->events == 0) {
        *merged = span;
        return;
    }
    merged->events++;
    merged->start_ns = span.start_ns < merged->start_ns ? span.start_ns : merged->start_ns;
    merged->end_ns = span.end_ns > merged->end_ns ? span.end_ns : merged->end_ns;
    if (duration_ns(picture, id) > duration_ns(picture, merged->longest)) {
        merged->longest = id;
    }
}

/* Of nested ranges and operators only the outermost are drawn. */
static void add_host_events(drawing *picture) {
    const trace_index *index = picture->index;
    const work_instance *instance = picture->instance;
    bool whole = instance->range == NO_EVENT;
    for (event_id id = whole ? 0 : instance->range + 1;
         id < index->count && index->events[id].start_ns < instance->end_ns; id++) {
        const trace_event *event = &index->events[id];
        int kind = host_lane(event, &index->facts[id]);
        if (kind == NO_LANE || index->facts[id].flags & (FACT_OUTSIDE | FACT_REPEAT) ||
            (!whole && index_scope(index, id) != index_scope(index, instance->range))) {
            continue;
        }
        span_lane *lane = &picture->lanes[kind];
        if (kind == SPAN_RANGE || kind == SPAN_HOST_OP) {
            if (event->end_ns <= lane->covered_until_ns) {
                continue;
            }
            lane->covered_until_ns = event->end_ns;
        }
        add_event(picture, kind, id);
    }
}

static int earliest_first(const void *left, const void *right) {
    const result_span *a = left;
    const result_span *b = right;
    if (a->start_ns != b->start_ns) {
        return a->start_ns < b->start_ns ? -1 : 1;
    }
    if (a->kind != b->kind) {
        return a->kind < b->kind ? -1 : 1;
    }
    return a->end_ns != b->end_ns ? (a->end_ns > b->end_ns ? -1 : 1) : strcmp(a->name, b->name);
}

static void write_lane(const drawing *picture, span_kind kind, run_record *run,
                       run_result *result) {
    const trace_index *index = picture->index;
    const span_lane *lane = &picture->lanes[kind];
    bool merged = lane->events > lane_budgets[kind];
    for (uint32_t i = 0; i < (merged ? lane_budgets[kind] : lane->events); i++) {
        merged_span from = merged ? lane->periods[i] : span_of(picture, lane->first_events[i]);
        if (from.events == 0) {
            continue;
        }
        const char *name = kind == SPAN_RANGE
                               ? names_string(&index->labels, index_label(index, from.longest))
                               : index_name(index, from.longest);
        result_span span = {kind, run_copy(run, name), from.start_ns, from.end_ns, from.events};
        if (!span.name || !ARRAY_APPEND(&result->timeline, span)) {
            run->strings.exhausted = true;
        }
    }
}

static int64_t latency_ns(const work_share *all, const work_instance *instance) {
    return instance_times_of(all, instance).finish_ns - instance->start_ns;
}

static void draw(const work_share *all, const work_instance *instance, run_record *run,
                 run_result *result) {
    const trace_work *work = all->work;
    drawing picture = {work->index, instance, latency_ns(all, instance)};
    for (int kind = 0; kind < LANES; kind++) {
        picture.lanes[kind].covered_until_ns = INT64_MIN;
        picture.lanes[kind].periods_per_ns = lane_budgets[kind] / ((double)picture.length_ns + 1);
    }
    add_host_events(&picture);
    for (uint32_t i = instance->first; i < instance->end; i++) {
        event_id id = work->items.items[i].event;
        int kind = device_lane(&work->index->events[id]);
        if (kind != NO_LANE) {
            add_event(&picture, kind, id);
        }
    }
    for (int kind = 0; kind < LANES; kind++) {
        write_lane(&picture, (span_kind)kind, run, result);
    }
    ARRAY_SORT(&result->timeline, earliest_first);
}

static void draw_median(const work_share *all, const work_group *group, run_record *run) {
    const trace_work *work = all->work;
    run_result *result = &run->results.items[work->index->result_of_label[group->label]];
    const result_metric *latency = result_find_metric(result, metric_table[METRIC_LATENCY].name);
    work_instance nearest = {0};
    double least_ns = INFINITY;
    for (uint32_t i = 0; latency && least_ns > 0 && i < group->count; i++) {
        work_instance instance = work_instance_of(work, work->ranges.items[group->first + i]);
        double off_ns = fabs((double)latency_ns(all, &instance) - latency->median);
        if (!instance.cut && off_ns < least_ns) {
            nearest = instance;
            least_ns = off_ns;
        }
    }
    if (isfinite(least_ns)) {
        draw(all, &nearest, run, result);
    }
}

void timeline_draw(trace_work *work, run_record *run) {
    work_share all = {work, NULL, NO_RANK};
    work_instance whole = instance_of_whole(&all);
    draw(&all, &whole, run, &run->results.items[work->index->whole_result]);
    for (int drawn = 0; work->index->variant == NO_EVENT && drawn < RANGES_WITH_TIMELINES;
         drawn++) {
        work_group *longest = NULL;
        for (size_t i = 0; i < work->groups.count; i++) {
            work_group *group = &work->groups.items[i];
            longest = group->drawn_ns > (longest ? longest->drawn_ns : 0) ? group : longest;
        }
        if (longest) {
            draw_median(&all, longest, run);
            longest->drawn_ns = 0;
        }
    }
}
