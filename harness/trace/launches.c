#include "trace/launches.h"

#include "base/text.h"
#include "base/units.h"

/* A stream's first and last work that has its launch. */
typedef struct {
    event_id first, last;
} stream_ends;

/* An empty copy or memset has no record, nor has a copy within the host, and no trace says which
 * calls those are. So only some copies are sure to have one. */
typedef enum { ASKS_KERNEL, ASKS_SURE_COPY, ASKS_COPY, ASKS_MEMSET, ASKS_NOTHING } call_request;

/* Calls without a record. */
typedef struct {
    size_t lost;
    size_t unseen;  /* those that a later wait would prove lost */
    size_t waiting; /* the same, but only a wait that outlasts the backlog would */
} missing_records;

typedef struct {
    event_id first_placed;
    event_id last_launch; /* that has a record */
    int captures;         /* those that are open */
    bool capture_began;
    int64_t backlog_until_ns; /* the end of the last record of a stream that gets no more */
    missing_records missing[ASKS_NOTHING];
} process_state;

typedef struct {
    trace_index *index;
    stream_ends *streams; /* by track */
    process_state *processes;
    size_t lost[ASKS_NOTHING];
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
        memset(process->missing, 0, sizeof process->missing);
    }
    process->capture_began = true;
}

static call_request request_of(const trace_index *index, event_id call,
                               const process_state *process) {
    const event_facts *facts = &index->facts[call];
    if (facts->classes & CLASS_LAUNCH) {
        return ASKS_KERNEL;
    }
    const char *name = index_name(index, call);
    const char *verb = facts->flags & FACT_ENQUEUED ? NULL : strstr(name, "Mem");
    /* Records of copies may begin later than those of calls. */
    if (!verb || process->first_placed == NO_EVENT ||
        call < index->facts[process->first_placed].parent || strstr(verb, "Node") ||
        index_enclosing(index, call, EVENT_API) != NO_EVENT) {
        return ASKS_NOTHING;
    }
    event_id op = index_enclosing(index, call, EVENT_HOST_OP);
    const char *op_name = op == NO_EVENT ? "" : index_name(index, op);
    if (string_starts_with(verb, "Memset")) {
        /* cuDNN clears empty workspaces. */
        return strstr(op_name, "conv") || strstr(op_name, "cudnn") ? ASKS_NOTHING : ASKS_MEMSET;
    }
    /* These skip what is empty or on the host. HIP may do a small copy on the host itself. */
    bool sure = op != NO_EVENT && string_starts_with(name, "cu") &&
                (string_equal(op_name, "aten::copy_") || index->facts[op].classes & CLASS_SYNC_OP);
    return !string_starts_with(verb, "Memcpy") ? ASKS_NOTHING : sure ? ASKS_SURE_COPY : ASKS_COPY;
}

static void follow_call(const trace_index *index, event_id id, process_state *process) {
    const event_facts *facts = &index->facts[id];
    const char *name = index_name(index, id);
    call_request request = request_of(index, id, process);
    if (facts->classes & CLASS_WAIT) {
        bool whole_device = !strstr(name, "Stream") && !strstr(name, "Event");
        bool drained = whole_device || index->events[id].end_ns > process->backlog_until_ns;
        for (size_t i = 0; i < ASKS_NOTHING; i++) {
            missing_records *missing = &process->missing[i];
            missing->lost += missing->unseen + (drained ? missing->waiting : 0);
            missing->unseen = 0;
            missing->waiting = drained ? 0 : missing->waiting;
        }
    } else if (request == ASKS_NOTHING) {
        follow_captures(process, name);
    } else if (process->captures > 0 || facts->flags & FACT_OUTSIDE ||
               index->events[id].correlation == 0 || has_record(index, id)) {
        return;
    } else if (index->events[id].start_ns < process->backlog_until_ns) {
        process->missing[request].waiting++;
    } else if (id < process->last_launch) {
        process->missing[request].lost++;
    } else {
        process->missing[request].unseen++;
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
static void count_lost(launch_check *check) {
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
    for (uint32_t i = 0; i < index->process_count; i++) {
        for (size_t request = 0; request < ASKS_NOTHING; request++) {
            check->lost[request] += check->processes[i].missing[request].lost;
        }
    }
}

static bool names_cudnn(const event_trace *trace) {
    bool found = false;
    for (name_id id = 1; !found && id < names_limit(&trace->names); id++) {
        found = strstr(names_string(&trace->names, id), "cudnn") != NULL;
    }
    return found;
}

/* Several calls, and not one record of their kind, are no chance. */
static size_t lost_of_kind(const trace_index *index, event_kind kind, size_t calls) {
    return calls > 1 && !(index->kinds >> kind & 1) ? calls : 0;
}

static status note_lost(event_trace *trace, const launch_check *check, failure *why) {
    const trace_index *index = check->index;
    bool may_be_empty = !(trace->sees & TRACE_SEES_HOST_OPS) && names_cudnn(trace);
    const struct {
        size_t count;
        const char *one, *many;
    } losses[] = {
        {check->lost[ASKS_KERNEL], "launch has no kernel", "launches have no kernel"},
        {check->lost[ASKS_SURE_COPY] + lost_of_kind(index, EVENT_COPY, check->lost[ASKS_COPY]),
         "copy has no", "copies have no"},
        {may_be_empty ? 0 : lost_of_kind(index, EVENT_MEMSET, check->lost[ASKS_MEMSET]),
         "memset has no", "memsets have no"},
    };
    for (size_t i = 0; i < COUNT_OF(losses); i++) {
        if (losses[i].count > 0) {
            return trace_note_loss(trace, why,
                                   "%s %s record: the profiler dropped records, so trace fewer "
                                   "steps or give it larger buffers",
                                   units_count((double)losses[i].count).string,
                                   losses[i].count == 1 ? losses[i].one : losses[i].many);
        }
    }
    return STATUS_OK;
}

status launches_check(event_trace *trace, trace_index *index, failure *why) {
    if (!(trace->sees & TRACE_SEES_CALLS)) {
        return STATUS_OK;
    }
    launch_check check = {index, calloc(trace->tracks.count + 1, sizeof *check.streams),
                          calloc(index->process_count + 1, sizeof *check.processes)};
    status outcome = check.streams && check.processes ? STATUS_OK : FAIL_MEMORY(why);
    if (outcome == STATUS_OK) {
        find_ends(&check);
        mark_unplaced(&check);
        bool can_tell = trace->sees & TRACE_SEES_KERNELS && !(trace->sees & TRACE_SEES_DRY_RUN);
        if (can_tell && trace->losses.count == 0) {
            count_lost(&check);
            outcome = note_lost(trace, &check, why);
        }
    }
    free(check.streams);
    free(check.processes);
    return outcome;
}
