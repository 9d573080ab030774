#include "trace/launches.h"

#include "base/units.h"

/* A stream's first and last work that has its launch. */
typedef struct {
    event_id first, last;
} stream_ends;

typedef struct {
    event_id first_placed;
    event_id last_launch; /* that has a record */
    int captures;         /* those that are open */
    bool capture_began;
    int64_t backlog_until_ns; /* the end of the last record of a stream that gets no more */
    size_t lost;
    size_t unseen;  /* launches without a record that a later wait would prove lost */
    size_t waiting; /* the same, but only a wait that outlasts the backlog would */
} process_state;

typedef struct {
    trace_index *index;
    stream_ends *streams; /* by track */
    process_state *processes;
} launch_check;

static void find_ends(launch_check *check) {
    const trace_index *index = check->index;
    for (size_t i = 0; i < index->trace->tracks.count; i++) {
        check->streams[i] = (stream_ends){NO_EVENT, NO_EVENT};
    }
    for (uint32_t i = 0; i < index->process_count; i++) {
        check->processes[i] =
            (process_state){.first_placed = NO_EVENT, .backlog_until_ns = INT64_MIN};
    }
    for (size_t at = 0; at < index->work.count; at++) {
        event_id id = index_listed(index, &index->work, at);
        event_id call = index->facts[id].parent;
        if (!index_runs_on_device(index, id) || call == NO_EVENT) {
            continue;
        }
        stream_ends *stream = &check->streams[index->events[id].track];
        *stream = (stream_ends){stream->first == NO_EVENT ? id : stream->first, id};
        process_state *process = &check->processes[index_process(index, id)];
        process->first_placed = process->first_placed == NO_EVENT ? id : process->first_placed;
        process->last_launch = call > process->last_launch ? call : process->last_launch;
    }
}

/* A stream runs its work in order, so what was queued before tracing began comes first. Later work
 * without a launch is the program's all the same: the source missed the call. */
static void mark_unplaced(const launch_check *check) {
    trace_index *index = check->index;
    for (size_t at = 0; at < index->work.count; at++) {
        event_id id = index_listed(index, &index->work, at);
        if (!index_runs_on_device(index, id) || index->facts[id].parent != NO_EVENT) {
            continue;
        }
        event_id first = check->streams[index->events[id].track].first;
        first = first != NO_EVENT ? first : check->processes[index_process(index, id)].first_placed;
        if (first != NO_EVENT && id < first) {
            index->facts[id].flags |= FACT_UNPLACED;
        }
    }
}

/* The runtime's launch holds the driver's, and only one of the two gets the record. */
static bool has_record(const trace_index *index, event_id call) {
    event_id outer = index->facts[call].parent;
    if (index->facts[call].flags & (FACT_ENQUEUED | FACT_REPEAT) ||
        (outer != NO_EVENT && index->facts[outer].classes & CLASS_LAUNCH)) {
        return true;
    }
    const trace_event *event = &index->events[call];
    enum { NEARBY_EVENTS = 64 };
    for (event_id id = call + 1; id < index->count && id - call < NEARBY_EVENTS &&
                                 index->events[id].start_ns < event->end_ns;
         id++) {
        if (index->events[id].track == event->track && index->facts[id].flags & FACT_ENQUEUED) {
            return true;
        }
    }
    return false;
}

static void follow_captures(process_state *process, const char *call) {
    if (!strstr(call, "Capture")) {
        return;
    }
    if (strstr(call, "StreamBeginCapture")) {
        process->captures++;
    } else if (!strstr(call, "StreamEndCapture")) {
        return;
    } else if (process->captures > 0) {
        process->captures--;
    } else if (!process->capture_began) {
        /* Tracing began within a capture. */
        process->lost = process->unseen = process->waiting = 0;
    }
    process->capture_began = true;
}

static void follow_call(const trace_index *index, event_id id, process_state *process) {
    const event_facts *facts = &index->facts[id];
    const char *name = index_name(index, id);
    if (facts->classes & CLASS_WAIT) {
        bool whole_device = !strstr(name, "Stream") && !strstr(name, "Event");
        bool drained = whole_device || index->events[id].end_ns > process->backlog_until_ns;
        process->lost += process->unseen + (drained ? process->waiting : 0);
        process->unseen = 0;
        process->waiting = drained ? 0 : process->waiting;
    } else if (!(facts->classes & CLASS_LAUNCH)) {
        follow_captures(process, name);
    } else if (process->captures > 0 || facts->flags & FACT_OUTSIDE ||
               index->events[id].correlation == 0 || has_record(index, id)) {
        return;
    } else if (index->events[id].start_ns < process->backlog_until_ns) {
        process->waiting++;
    } else if (id < process->last_launch) {
        process->lost++;
    } else {
        process->unseen++;
    }
}

static int by_last_launch(const void *left, const void *right, void *context) {
    const trace_index *index = context;
    event_id a = ((const stream_ends *)left)->last;
    event_id b = ((const stream_ends *)right)->last;
    a = a == NO_EVENT ? a : index->facts[a].parent;
    b = b == NO_EVENT ? b : index->facts[b].parent;
    return (a > b) - (a < b);
}

/* A launch has no record if a graph captured it, or if it had not run when tracing stopped: then no
 * later launch has one either, except on a stream with a shorter queue. */
static size_t count_lost(launch_check *check) {
    trace_index *index = check->index;
    size_t tracks = index->trace->tracks.count;
    qsort_r(check->streams, tracks, sizeof *check->streams, by_last_launch, index);
    const stream_ends *ending = check->streams;
    for (size_t at = 0; at < index->calls.count; at++) {
        event_id id = index_listed(index, &index->calls, at);
        process_state *process = &check->processes[index_process(index, id)];
        follow_call(index, id, process);
        for (; ending < check->streams + tracks && ending->last != NO_EVENT &&
               index->facts[ending->last].parent == id;
             ending++) {
            int64_t end_ns = index->events[ending->last].end_ns;
            process->backlog_until_ns =
                end_ns > process->backlog_until_ns ? end_ns : process->backlog_until_ns;
        }
    }
    size_t lost = 0;
    for (uint32_t i = 0; i < index->process_count; i++) {
        lost += check->processes[i].lost;
    }
    return lost;
}

status launches_check(event_trace *trace, trace_index *index, failure *why) {
    if (!(trace->sees & TRACE_SEES_CALLS)) {
        return STATUS_OK;
    }
    launch_check check = {index, calloc(trace->tracks.count + 1, sizeof *check.streams),
                          calloc(index->process_count + 1, sizeof *check.processes)};
    status outcome = check.streams && check.processes ? STATUS_OK : FAIL_MEMORY(why);
    size_t lost = 0;
    if (outcome == STATUS_OK) {
        find_ends(&check);
        mark_unplaced(&check);
        bool can_tell = trace->sees & TRACE_SEES_KERNELS && !(trace->sees & TRACE_SEES_DRY_RUN);
        lost = can_tell && trace->losses.count == 0 ? count_lost(&check) : 0;
    }
    free(check.streams);
    free(check.processes);
    if (lost == 0) {
        return outcome;
    }
    return trace_note_loss(trace, why,
                           "%s %s no kernel record: the profiler dropped records, so trace fewer "
                           "steps or give it larger buffers",
                           units_count((double)lost).string,
                           lost == 1 ? "launch has" : "launches have");
}
