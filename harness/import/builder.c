#include "import/builder.h"

#include "base/pages.h"
#include "base/text.h"
#include "base/units.h"
#include "import/bounds.h"
#include "trace/classes.h"

status builder_name(trace_builder *builder, const char *bytes, size_t length, name_id *name,
                    failure *why) {
    if (length > MOST_NAME_BYTES) {
        return FAIL(why, STATUS_BAD_INPUT, "it has a name of more than %d MiB: %.40s...",
                    MOST_NAME_BYTES >> 20, bytes);
    }
    *name = names_intern(&builder->trace.names, length > 0 ? bytes : "", length);
    if (*name > MOST_NAMES) {
        return FAIL(why, STATUS_BAD_INPUT, "it has more than %s different names",
                    units_count(MOST_NAMES).string);
    }
    return *name != NO_NAME ? STATUS_OK : FAIL_MEMORY(why);
}

status builder_grow(trace_builder *builder, failure *why) {
    event_trace *trace = &builder->trace;
    if (!ARRAY_RESERVE(&trace->events, trace->events.count + 1)) {
        return FAIL_MEMORY(why);
    }
    pages_prefer_huge(trace->events.items);
    return STATUS_OK;
}

status builder_shapes(trace_builder *builder, const char *bytes, size_t length, name_id *name,
                      failure *why) {
    enum { LONGEST_SHAPES = 160 };
    char shapes[LONGEST_SHAPES + sizeof " ..."];
    size_t used = 0;
    bool has_size = false;
    const char *end = bytes + length;
    *name = NO_NAME;
    for (; bytes < end && used < LONGEST_SHAPES; bytes++) {
        if ((unsigned char)*bytes <= ' ') {
            continue;
        }
        bool is_digit = *bytes >= '0' && *bytes <= '9';
        if (!is_digit && *bytes != ',' && *bytes != '[' && *bytes != ']' && *bytes != '-') {
            return STATUS_OK;
        }
        has_size |= is_digit;
        shapes[used++] = *bytes;
        shapes[used] = ' ';
        used += *bytes == ',';
    }
    if (bytes < end) {
        memset(shapes + used, '.', strlen("..."));
        used += strlen("...");
    }
    return has_size ? builder_name(builder, shapes, used, name, why) : STATUS_OK;
}

status builder_track(trace_builder *builder, trace_track track, uint32_t *index, failure *why) {
    event_trace *trace = &builder->trace;
    uint32_t *recent = &builder->recent_tracks[(uint64_t)track.thread % RECENT_TRACKS];
    const trace_track *known = *recent < trace->tracks.count ? &trace->tracks.items[*recent] : NULL;
    if (!known || known->thread != track.thread || known->process != track.process ||
        known->device != track.device) {
        int64_t key[] = {track.process, track.thread, track.device};
        name_id id = names_intern(&builder->track_keys, (const char *)key, sizeof key);
        if (id > MOST_TRACKS) {
            return FAIL(why, STATUS_BAD_INPUT, "it has more than %s threads and streams",
                        units_count(MOST_TRACKS).string);
        }
        if (id == NO_NAME || (id > trace->tracks.count && !ARRAY_APPEND(&trace->tracks, track))) {
            return FAIL_MEMORY(why);
        }
        *recent = id - 1;
    }
    *index = *recent;
    return STATUS_OK;
}

typedef struct {
    uint64_t correlation;
    int64_t start_ns, process;
} launch_key;

typedef ARRAY(launch_key) launch_keys;

static int compare_launches(const void *left, const void *right) {
    const launch_key *a = left;
    const launch_key *b = right;
    if (a->correlation != b->correlation) {
        return a->correlation < b->correlation ? -1 : 1;
    }
    if (a->start_ns != b->start_ns) {
        return a->start_ns < b->start_ns ? -1 : 1;
    }
    return (a->process > b->process) - (a->process < b->process);
}

/* The last call with the record's id that began before it, or else the first after. */
static const launch_key *find_launch(const launch_keys *calls, const trace_event *record) {
    launch_key wanted = {record->correlation, record->start_ns, INT64_MAX};
    size_t low = 0;
    size_t high = calls->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_launches(&calls->items[middle], &wanted) <= 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low > 0 && calls->items[low - 1].correlation == record->correlation) {
        return &calls->items[low - 1];
    }
    return low < calls->count && calls->items[low].correlation == record->correlation
               ? &calls->items[low]
               : NULL;
}

/* Only traces that were merged from several processes need this. */
static status follow_launches(trace_builder *builder, launch_keys *calls, failure *why) {
    event_trace *trace = &builder->trace;
    for (size_t i = 0; i < trace->events.count; i++) {
        const trace_event *event = &trace->events.items[i];
        launch_key key = {event->correlation, event->start_ns,
                          trace->tracks.items[event->track].process};
        if (event->kind == EVENT_API && key.correlation != 0 && !ARRAY_APPEND(calls, key)) {
            return FAIL_MEMORY(why);
        }
    }
    ARRAY_SORT(calls, compare_launches);
    /* Work without a launch goes to the first process that launched on its stream: its track,
     * plus one. */
    size_t tracks = trace->tracks.count;
    uint32_t *first_user = calloc(tracks, sizeof *first_user);
    status outcome = first_user ? STATUS_OK : FAIL_MEMORY(why);
    for (size_t i = 0; outcome == STATUS_OK && i < trace->events.count; i++) {
        trace_event *event = &trace->events.items[i];
        uint32_t stream = event->track;
        trace_track track = trace->tracks.items[stream];
        const launch_key *launch =
            track.process == UNKNOWN_PROCESS ? find_launch(calls, event) : NULL;
        if (launch) {
            track.process = launch->process;
            outcome = builder_track(builder, track, &event->track, why);
            first_user[stream] = first_user[stream] ? first_user[stream] : event->track + 1;
        }
    }
    for (size_t i = 0; outcome == STATUS_OK && i < trace->events.count; i++) {
        uint32_t *track = &trace->events.items[i].track;
        *track = *track < tracks && first_user[*track] ? first_user[*track] - 1 : *track;
    }
    free(first_user);
    return outcome;
}

static bool has_several_processes(const event_trace *trace) {
    const trace_track *first = NULL;
    for (size_t i = 0; i < trace->tracks.count; i++) {
        const trace_track *track = &trace->tracks.items[i];
        first = first || track->device >= 0 ? first : track;
        if (track->device < 0 && track->process != first->process) {
            return true;
        }
    }
    return false;
}

/* The process that made the most calls or, in a trace without calls, the lowest. */
static status find_main_process(const event_trace *trace, int64_t *chosen, bool *several,
                                failure *why) {
    bool in_doubt = has_several_processes(trace);
    size_t *calls = calloc(trace->tracks.count + 1, sizeof *calls);
    if (!calls) {
        return FAIL_MEMORY(why);
    }
    for (size_t i = 0; in_doubt && i < trace->events.count; i++) {
        calls[trace->events.items[i].track] += trace->events.items[i].kind == EVENT_API;
    }
    size_t most = 0;
    *chosen = UNKNOWN_PROCESS;
    for (size_t i = 0; i < trace->tracks.count; i++) {
        const trace_track *track = &trace->tracks.items[i];
        *several |= calls[i] > 0 && most > 0 && track->process != *chosen;
        bool lower = *chosen == UNKNOWN_PROCESS || track->process < *chosen;
        if (track->device < 0 && (calls[i] > most || (most == 0 && lower))) {
            *chosen = track->process;
            most = calls[i];
        }
    }
    free(calls);
    *chosen = *chosen == UNKNOWN_PROCESS ? 0 : *chosen;
    return STATUS_OK;
}

status builder_find_processes(trace_builder *builder, failure *why) {
    event_trace *trace = &builder->trace;
    int64_t chosen;
    bool several = false;
    TRY(find_main_process(trace, &chosen, &several, why));
    if (several) {
        launch_keys calls = {0};
        status outcome = follow_launches(builder, &calls, why);
        ARRAY_FREE(&calls);
        TRY(outcome);
    }
    for (size_t i = 0; i < trace->tracks.count; i++) {
        if (trace->tracks.items[i].process == UNKNOWN_PROCESS) {
            trace->tracks.items[i].process = chosen;
        }
    }
    return STATUS_OK;
}

status builder_set_device(trace_builder *builder, const char *kind, const char *name,
                          failure *why) {
    if (kind && *kind) {
        TRY(builder_name(builder, kind, strlen(kind), &builder->trace.device_kind, why));
    }
    if (name && *name) {
        TRY(builder_name(builder, name, strlen(name), &builder->trace.device_name, why));
    }
    return STATUS_OK;
}

enum { MOST_DEVICES = 256 };

typedef struct {
    size_t events_of_kind[EVENT_KINDS];
    size_t records_of_device[MOST_DEVICES];
    bool calls_hip, calls_cuda, calls_launch;
} trace_census;

static status take_census(const event_trace *trace, trace_census *census, failure *why) {
    bool *seen = calloc(names_limit(&trace->names), sizeof *seen);
    if (!seen) {
        return FAIL_MEMORY(why);
    }
    for (size_t i = 0; i < trace->events.count; i++) {
        const trace_event *event = &trace->events.items[i];
        census->events_of_kind[event->kind]++;
        if (event_is_device_work(event)) {
            census->records_of_device[(unsigned)trace->tracks.items[event->track].device %
                                      MOST_DEVICES]++;
        } else if (event->kind == EVENT_API && !seen[event->name]) {
            const char *name = names_string(&trace->names, event->name);
            seen[event->name] = true;
            census->calls_hip |= string_starts_with(name, "hip");
            census->calls_cuda |= string_starts_with(name, "cu");
            census->calls_launch |= (name_classes(EVENT_API, name) & CLASS_LAUNCH) != 0;
        }
    }
    free(seen);
    return STATUS_OK;
}

status builder_infer(trace_builder *builder, failure *why) {
    event_trace *trace = &builder->trace;
    trace_census census = {0};
    TRY(take_census(trace, &census, why));
    const size_t *records = census.records_of_device;
    int busiest = 0;
    for (int device = 1; device < MOST_DEVICES; device++) {
        busiest = records[device] > records[busiest] ? device : busiest;
    }
    builder->busiest_device = records[busiest] > 0 ? busiest : -1;
    const size_t *events = census.events_of_kind;
    bool has_records = events[EVENT_KERNEL] + events[EVENT_COPY] + events[EVENT_MEMSET] > 0;
    uint32_t device = events[EVENT_API] > 0 ? TRACE_SEES_DEVICE
                      : has_records         ? TRACE_SEES_DEVICE & ~TRACE_SEES_CALLS
                                            : 0;
    if (census.calls_launch && !has_records) {
        device = TRACE_SEES_CALLS;
    }
    if (census.calls_launch && events[EVENT_KERNEL] == 0) {
        TRY(trace_note_loss(trace, why,
                            "the trace has kernel launches but no record of any kernel; the "
                            "profiler could not trace the GPU, or stopped too early"));
    }
    if (builder->direction_unstated) {
        device &= ~(uint32_t)(TRACE_SEES_TRANSFERS | TRACE_SEES_PAGING);
    }
    trace->sees |= builder->paging_unstated ? device & ~(uint32_t)TRACE_SEES_PAGING : device;
    trace->sees |= events[EVENT_HOST_OP] > 0 ? TRACE_SEES_HOST_OPS : 0;
    return builder_set_device(builder,
                              census.calls_hip    ? "rocm"
                              : census.calls_cuda ? "cuda"
                                                  : NULL,
                              NULL, why);
}

void builder_free(trace_builder *builder) {
    trace_free(&builder->trace);
    names_free(&builder->track_keys);
    *builder = (trace_builder){0};
}
