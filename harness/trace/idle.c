/* A gap is cut where the work that ended it had been launched:
 *
 *     GPU    ####|      the host was late      |  the work was queued  |####
 *     host      wait |   loader   |   | launch |
 *
 * The first part goes to what the launching thread was doing. A wait is charged no more than it
 * held the host back, since only that much could have been queued ahead. */
#include "trace/idle.h"

#include "base/text.h"

enum {
    /* The host's and the device's clocks agree only to within microseconds. */
    CLOCK_SLACK_NS = 5000,
    /* Launched work that takes longer than this to start was held up by something. */
    LAUNCH_LATENCY_NS = 50000,
};

/* A host event that can explain idle time. Those of one thread do not overlap. */
typedef struct {
    event_id event;
    time_part part;
} host_mark;

typedef ARRAY(host_mark) host_marks;

typedef struct {
    const trace_index *index;
    idle_stretches *stretches;
    host_marks *marks;      /* by track */
    uint32_t *main_threads; /* by process: 1 + the track that launched most, or 0 */
    bool exhausted;
} idle_search;

static bool is_data_loader(event_kind kind, const char *name) {
    return kind == EVENT_FRAME ? glob_match("*torch/utils/data/dataloader.py(*): __next__", name)
                               : string_starts_with(name, "enumerate(DataLoader)#");
}

/* TIME_UNKNOWN for an event that explains nothing. */
static time_part part_by_name(const trace_index *index, event_id id) {
    unsigned classes = index->facts[id].classes;
    const char *name = index_name(index, id);
    if (index->events[id].kind != EVENT_API) {
        return is_data_loader(index->events[id].kind, name) ? TIME_DATA_LOADER
               : classes & CLASS_COMPILATION                ? TIME_COMPILING
                                                            : TIME_UNKNOWN;
    }
    /* The stream-ordered calls are served from a pool. */
    bool allocates = classes & (CLASS_ALLOCATION | CLASS_FREE) && !strstr(name, "Async");
    return classes & CLASS_HOST_SYNC     ? TIME_AFTER_WAIT
           : classes & CLASS_MODULE_LOAD ? TIME_COMPILING
           : allocates                   ? TIME_ALLOCATING
                                         : TIME_UNKNOWN;
}

static void add_mark(idle_search *search, event_id id, time_part part) {
    const trace_event *events = search->index->events;
    host_marks *marks = &search->marks[events[id].track];
    if (marks->count == 0 ||
        events[marks->items[marks->count - 1].event].end_ns <= events[id].start_ns) {
        search->exhausted |= !ARRAY_APPEND(marks, ((host_mark){id, part}));
    }
}

/* A copy with a pageable end holds its caller as a wait does. */
static void find_blocking_calls(const trace_index *index, bool *blocks) {
    for (size_t at = 0; at < index->work.count; at++) {
        event_id id = index_listed(index, &index->work, at);
        if (index->events[id].flags & EVENT_PAGEABLE && index_anchor(index, id) != NO_EVENT) {
            blocks[index_anchor(index, id)] = true;
        }
    }
}

static void find_marks(idle_search *search) {
    const trace_index *index = search->index;
    uint8_t(*parts)[2] = calloc(names_limit(&index->trace->names), sizeof *parts);
    bool *blocks = calloc(index->count, sizeof *blocks);
    size_t *launches = calloc(index->trace->tracks.count, sizeof *launches);
    search->exhausted |= !parts || !blocks || !launches;
    if (!search->exhausted) {
        find_blocking_calls(index, blocks);
    }
    for (event_id id = 0; !search->exhausted && id < index->count; id++) {
        const trace_event *event = &index->events[id];
        if (event_is_device_work(event)) {
            continue;
        }
        uint8_t *part = &parts[event->name][event->kind == EVENT_API];
        *part = *part ? *part : (uint8_t)part_by_name(index, id);
        if (blocks[id] || *part != TIME_UNKNOWN) {
            add_mark(search, id, blocks[id] ? TIME_AFTER_WAIT : *part);
        }
        if (index->facts[id].flags & FACT_ENQUEUED) {
            uint32_t *busiest = &search->main_threads[index_process(index, id)];
            launches[event->track]++;
            if (*busiest == 0 || launches[event->track] > launches[*busiest - 1]) {
                *busiest = event->track + 1;
            }
        }
    }
    free(parts);
    free(blocks);
    free(launches);
}

/* Gives the start of `gap`, up to `until_ns`, to one part. */
static void charge(idle_search *search, idle_stretch *gap, int64_t until_ns, time_part part,
                   event_id cause) {
    until_ns = until_ns < gap->to_ns ? until_ns : gap->to_ns;
    if (until_ns > gap->from_ns) {
        idle_stretch stretch = {gap->from_ns, until_ns, gap->next, cause, part};
        search->exhausted |= !ARRAY_APPEND(search->stretches, stretch);
        gap->from_ns = until_ns;
    }
}

/* What the waits of a gap have still to answer for. */
typedef struct {
    event_id wait;
    int64_t left_ns;
} wait_debt;

static void charge_plain(idle_search *search, idle_stretch *gap, int64_t until_ns,
                         wait_debt *debt) {
    int64_t from_ns = gap->from_ns;
    bool covered = until_ns - from_ns <= debt->left_ns;
    charge(search, gap, covered ? until_ns : from_ns + debt->left_ns, TIME_AFTER_WAIT, debt->wait);
    debt->left_ns -= gap->from_ns - from_ns;
    charge(search, gap, until_ns, gap->part, NO_EVENT);
}

static size_t first_mark_after(const trace_index *index, const host_marks *marks, int64_t at_ns) {
    size_t low = 0;
    for (size_t high = marks->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (index->events[marks->items[middle].event].end_ns < at_ns) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* What no mark explains goes to the gap's own `part`. */
static void charge_to_thread(idle_search *search, idle_stretch gap, const host_marks *marks) {
    const trace_index *index = search->index;
    wait_debt debt = {NO_EVENT, 0};
    for (size_t i = first_mark_after(index, marks, gap.from_ns - CLOCK_SLACK_NS);
         i < marks->count && index->events[marks->items[i].event].start_ns < gap.to_ns; i++) {
        host_mark mark = marks->items[i];
        const trace_event *event = &index->events[mark.event];
        /* A just-in-time compiler leaves no event but the call that loads its output. */
        bool ends_compiling = mark.part == TIME_COMPILING && event->correlation != 0;
        if (!ends_compiling) {
            charge_plain(search, &gap, event->start_ns, &debt);
        }
        if (mark.part != TIME_AFTER_WAIT) {
            charge(search, &gap, event->end_ns, mark.part, mark.event);
        } else if (mark.event != index_anchor(index, gap.next)) {
            debt = (wait_debt){mark.event, debt.left_ns + (event->end_ns - event->start_ns)};
        }
    }
    charge_plain(search, &gap, gap.to_ns, &debt);
}

static void explain_gap(idle_search *search, idle_stretch gap) {
    const trace_index *index = search->index;
    event_id call = index_anchor(index, gap.next);
    bool brief = gap.to_ns - gap.from_ns <= LAUNCH_LATENCY_NS;
    if (call == NO_EVENT) {
        uint32_t thread = search->main_threads[index_process(index, gap.next)];
        gap.part = brief ? TIME_AWAITING_LAUNCH : TIME_UNKNOWN;
        charge_to_thread(search, gap, thread ? &search->marks[thread - 1] : &(host_marks){0});
        return;
    }
    int64_t launched_ns = index->events[call].end_ns;
    bool held_up = !brief && gap.to_ns - launched_ns > LAUNCH_LATENCY_NS;
    idle_stretch late = gap;
    late.to_ns = held_up ? launched_ns : gap.to_ns;
    if (launched_ns > gap.from_ns) {
        charge_to_thread(search, late, &search->marks[index->events[call].track]);
        gap.from_ns = late.to_ns;
    }
    charge(search, &gap, gap.to_ns, held_up ? TIME_ELSEWHERE : TIME_AWAITING_LAUNCH, NO_EVENT);
}

/* Each track gets the number of its GPU, from 1. */
static bool number_devices(const event_trace *trace, name_id *device_of_track) {
    name_table known = {0};
    bool fits = true;
    for (size_t i = 0; fits && i < trace->tracks.count; i++) {
        const int *device = &trace->tracks.items[i].device;
        device_of_track[i] = names_intern(&known, (const char *)device, sizeof *device);
        fits = device_of_track[i] != NO_NAME;
    }
    names_free(&known);
    return fits;
}

static void find_gaps(idle_search *search) {
    const trace_index *index = search->index;
    const event_trace *trace = index->trace;
    name_id *device_of_track = calloc(trace->tracks.count, sizeof *device_of_track);
    struct {
        bool started;
        int64_t until_ns;
    } *busy = calloc(trace->tracks.count + 1, sizeof *busy);
    search->exhausted |= !device_of_track || !busy || !number_devices(trace, device_of_track);
    for (size_t at = 0; !search->exhausted && at < index->work.count; at++) {
        event_id id = index_listed(index, &index->work, at);
        const trace_event *event = &index->events[id];
        /* Ignored work keeps the device busy all the same. */
        if (index->facts[id].flags & FACT_OUTSIDE || trace->tracks.items[event->track].device < 0) {
            continue;
        }
        name_id device = device_of_track[event->track];
        if (busy[device].started && event->start_ns > busy[device].until_ns) {
            explain_gap(search, (idle_stretch){busy[device].until_ns, event->start_ns, id, NO_EVENT,
                                               TIME_AWAITING_LAUNCH});
        }
        if (!busy[device].started || event->end_ns > busy[device].until_ns) {
            busy[device].started = true;
            busy[device].until_ns = event->end_ns;
        }
    }
    free(device_of_track);
    free(busy);
}

status idle_find(const trace_index *index, idle_stretches *stretches, failure *why) {
    *stretches = (idle_stretches){0};
    if (index->count == 0 || index->trace->sees & TRACE_SEES_DRY_RUN) {
        return STATUS_OK;
    }
    size_t tracks = index->trace->tracks.count;
    idle_search search = {index, stretches, calloc(tracks, sizeof *search.marks),
                          calloc(index->process_count, sizeof *search.main_threads)};
    search.exhausted = !search.marks || !search.main_threads;
    find_marks(&search);
    find_gaps(&search);
    for (size_t i = 0; search.marks && i < tracks; i++) {
        ARRAY_FREE(&search.marks[i]);
    }
    free(search.marks);
    free(search.main_threads);
    return search.exhausted ? FAIL_MEMORY(why) : STATUS_OK;
}
