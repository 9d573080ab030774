#include "trace/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/files.h"
#include "base/interrupt.h"
#include "base/json.h"
#include "trace/scratch.h"

enum { FLUSH_BYTES = 1 << 16 };

struct trace_writer {
    const char *path;
    int draft;
    gzFile stream;
    text pending;
    size_t parts, tracks, processes; /* written so far */
};

typedef struct {
    trace_writer *writer;
    const event_trace *trace;
    int64_t origin_ns;
    size_t *pid_of_track;
    char **quoted_names; /* by name id, made on first use */
} part_writer;

const char *event_kind_category(event_kind kind) {
    static const char *const categories[EVENT_KINDS] = {
        [EVENT_API] = "cuda_runtime",      [EVENT_KERNEL] = "kernel",
        [EVENT_COPY] = "gpu_memcpy",       [EVENT_MEMSET] = "gpu_memset",
        [EVENT_MEMORY] = "arena",          [EVENT_HOST_OP] = "cpu_op",
        [EVENT_NODE] = "graph_node",       [EVENT_LIBRARY] = "library_call",
        [EVENT_RANGE] = "user_annotation", [EVENT_FRAME] = "python_function",
        [EVENT_READ] = "unknown_read",     [EVENT_GUESS] = "guess"};
    return categories[kind];
}

static status check_writable(const char *path, failure *why) {
    struct stat found;
    bool exists = stat(path, &found) == 0;
    if ((exists && S_ISDIR(found.st_mode)) || string_ends_with(path, "/")) {
        return FAIL(why, STATUS_BAD_INPUT, "cannot write %s: it is a folder", path);
    }
    TRY(folder_create_parent(path, why));
    const char *slash = strrchr(path, '/');
    file_path folder;
    TRY(path_format(&folder, why, "%.*s.", slash ? (int)(slash - path + 1) : 0, path));
    if (access(exists && !S_ISREG(found.st_mode) ? path : folder.string, W_OK) != 0) {
        return FAIL(why, STATUS_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
    }
    return STATUS_OK;
}

status trace_writer_open(const char *path, trace_writer **writer, failure *why) {
    *writer = NULL;
    TRY(check_writable(path, why));
    *writer = calloc(1, sizeof **writer);
    if (!*writer) {
        return FAIL_MEMORY(why);
    }
    **writer = (trace_writer){.path = path, .draft = -1};
    TRY(scratch_open(&(*writer)->draft, why));
    int copy = fcntl((*writer)->draft, F_DUPFD_CLOEXEC, 0);
    (*writer)->stream =
        copy < 0 ? NULL : gzdopen(copy, string_ends_with(path, ".gz") ? "w3" : "wT");
    if (!(*writer)->stream) {
        close(copy);
        return FAIL_MEMORY(why);
    }
    text_append(&(*writer)->pending, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    return STATUS_OK;
}

static status cannot_draft(const trace_writer *writer, failure *why) {
    return FAIL(why, STATUS_UNAVAILABLE, "cannot draft %s in the temporary folder: %s",
                writer->path, strerror(errno));
}

static status flush(trace_writer *writer, failure *why) {
    text *pending = &writer->pending;
    if (pending->exhausted) {
        return FAIL_MEMORY(why);
    }
    if (gzfwrite(pending->bytes, 1, pending->length, writer->stream) != pending->length) {
        return cannot_draft(writer, why);
    }
    text_clear(pending);
    return interrupt_check(why);
}

/* Releases `value`. NULL when out of memory. */
static char *dump(json_t *value) {
    char *dumped = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    json_decref(value);
    return dumped;
}

static void write_metadata(trace_writer *writer, const char *name, size_t pid, size_t tid,
                           json_t *args) {
    char *dumped = dump(args);
    bool first = writer->parts == 0;
    text_format(&writer->pending,
                "%s\n{\"ph\":\"M\",\"name\":\"%s\",\"pid\":%zu,\"tid\":%zu,\"args\":%s}",
                first ? "" : ",", name, pid, tid, dumped ? dumped : "");
    writer->pending.exhausted |= !dumped;
    free(dumped);
}

static json_t *json_strings(const string_array *strings) {
    json_t *array = json_array();
    for (size_t i = 0; i < strings->count; i++) {
        json_array_append_new(array, json_from_string(strings->items[i]));
    }
    return array;
}

static json_t *json_names(const event_trace *trace, const name_id *names, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(array, json_from_string(names_string(&trace->names, names[i])));
    }
    return array;
}

static json_int_t since_origin(const part_writer *part, int64_t time_ns) {
    int64_t limit = TRACE_TIME_LIMIT_NS;
    return (time_ns < -limit ? -limit : time_ns > limit ? limit : time_ns) - part->origin_ns;
}

static json_t *describe_part(const part_writer *out, const trace_part *part) {
    const event_trace *trace = out->trace;
    const tally_options *counting = &part->counting;
    json_t *args =
        json_pack("{si so so so so so so so so si sI}", "version", TRACE_FILE_VERSION, "subject",
                  json_from_string(counting->subject), "device_kind",
                  json_from_string(names_string(&trace->names, trace->device_kind)), "device_name",
                  json_from_string(names_string(&trace->names, trace->device_name)), "losses",
                  json_names(trace, trace->losses.items, trace->losses.count), "warnings",
                  json_names(trace, trace->warnings.items, trace->warnings.count), "skip",
                  json_strings(&counting->skips), "fold", json_strings(&counting->folds), "ignore",
                  json_strings(&counting->ignores), "sees", (int)trace->sees, "events",
                  (json_int_t)trace->events.count);
    json_put(args, "same_thread", json_boolean(counting->same_thread));
    json_put(args, "ranks_by_device", json_boolean(counting->ranks_by_device));
    if (part->rank != NO_RANK) {
        json_put(args, "rank", json_integer(part->rank));
    }
    if (trace->ranked) {
        json_put(args, "stated_rank", json_integer(trace->rank));
    }
    json_put(args, "ranks", json_integer(trace->ranks));
    if (counting->windowed) {
        json_put(args, "block", json_boolean(counting->block));
        json_put(args, "window_ns",
                 json_pack("[II]", since_origin(out, counting->from_ns),
                           since_origin(out, counting->to_ns)));
    }
    if (part->is_suite) {
        json_t *params = json_object();
        for (size_t i = 0; i < part->params.count; i++) {
            json_put(params, part->params.items[i].key,
                     json_from_string(part->params.items[i].value));
        }
        json_put(args, "suite",
                 json_pack("{so so sb}", "size", json_from_string(part->size), "params", params,
                           "custom_params", part->custom_params));
    }
    return args;
}

static void write_process_name(trace_writer *writer, const trace_part *part,
                               const trace_track *track, size_t pid) {
    text title = {0};
    text_append(&title, part->counting.subject);
    for (size_t i = 0; i < part->params.count; i++) {
        text_format(&title, " %s=%s", part->params.items[i].key, part->params.items[i].value);
    }
    if (part->rank != NO_RANK) {
        text_format(&title, " rank %d", part->rank);
    }
    text_format(&title, ": process %" PRId64, track->process);
    if (track->device >= 0) {
        text_format(&title, ", device %d", track->device);
    }
    write_metadata(writer, "process_name", pid, 0,
                   json_pack("{so}", "name", json_from_string(text_string(&title))));
    text_free(&title);
}

/* A viewer gets one process for each host process, and one for each device that it used. */
static status write_tracks(part_writer *out, const trace_part *part, failure *why) {
    trace_writer *writer = out->writer;
    name_table groups = {0};
    for (size_t i = 0; i < out->trace->tracks.count; i++) {
        const trace_track *track = &out->trace->tracks.items[i];
        int64_t key[] = {track->process, track->device};
        size_t known = groups.entries.count;
        name_id group = names_intern(&groups, (const char *)key, sizeof key);
        writer->pending.exhausted |= group == NO_NAME;
        out->pid_of_track[i] = writer->processes + group;
        if (group > known) {
            write_process_name(writer, part, track, out->pid_of_track[i]);
        }
        char title[48];
        snprintf(title, sizeof title, "%s %" PRId64, track->device < 0 ? "thread" : "stream",
                 track->thread);
        write_metadata(writer, "thread_name", out->pid_of_track[i], writer->tracks + i + 1,
                       json_pack("{ss sI sI si}", "name", title, "process",
                                 (json_int_t)track->process, "thread", (json_int_t)track->thread,
                                 "device", track->device));
    }
    writer->processes += groups.entries.count;
    names_free(&groups);
    return flush(writer, why);
}

/* NULL when out of memory. */
static const char *quoted_name(part_writer *out, name_id name) {
    char **quoted = &out->quoted_names[name];
    *quoted = *quoted ? *quoted : dump(json_from_string(names_string(&out->trace->names, name)));
    return *quoted;
}

static void write_arguments(part_writer *out, const trace_event *event) {
    text *line = &out->writer->pending;
    const struct {
        const char *key;
        int64_t value;
    } arguments[] = {{"correlation", (int64_t)event->correlation},
                     {"bytes", event->bytes},
                     {"flags", event->flags},
                     {"copies", event->kind == EVENT_COPY ? event->copies : 0}};
    size_t written = 0;
    for (size_t i = 0; i < COUNT_OF(arguments); i++) {
        if (arguments[i].value != 0) {
            text_format(line, "%s\"%s\":%" PRId64, written++ ? "," : ",\"args\":{",
                        arguments[i].key, arguments[i].value);
        }
    }
    if (event->kind != EVENT_COPY && event->detail != NO_NAME) {
        const char *detail = quoted_name(out, event->detail);
        text_format(line, "%s\"detail\":%s", written++ ? "," : ",\"args\":{", detail ? detail : "");
        line->exhausted |= !detail;
    }
    text_append(line, written ? "}}" : "}");
}

static status write_events(part_writer *out, failure *why) {
    trace_writer *writer = out->writer;
    const event_trace *trace = out->trace;
    for (size_t i = 0; i < trace->events.count; i++) {
        const trace_event *event = &trace->events.items[i];
        const char *name = quoted_name(out, event->name);
        if (!name) {
            return FAIL_MEMORY(why);
        }
        int64_t start_ns = event->start_ns - out->origin_ns;
        int64_t duration_ns = event->end_ns - event->start_ns;
        text_format(&writer->pending,
                    ",\n{\"ph\":\"X\",\"cat\":\"%s\",\"name\":%s,\"pid\":%zu,\"tid\":%zu,"
                    "\"ts\":%" PRId64 ".%03d,\"dur\":%" PRId64 ".%03d",
                    event_kind_category(event->kind), name, out->pid_of_track[event->track],
                    writer->tracks + event->track + 1, start_ns / 1000, (int)(start_ns % 1000),
                    duration_ns / 1000, (int)(duration_ns % 1000));
        write_arguments(out, event);
        if (writer->pending.length > FLUSH_BYTES) {
            TRY(flush(writer, why));
        }
    }
    return flush(writer, why);
}

static status write_part(part_writer *out, const trace_part *part, failure *why) {
    write_metadata(out->writer, "kgate_part", out->writer->processes + 1, 0,
                   describe_part(out, part));
    out->writer->parts++;
    TRY(write_tracks(out, part, why));
    TRY(write_events(out, why));
    out->writer->tracks += out->trace->tracks.count;
    return STATUS_OK;
}

status trace_writer_add(trace_writer *writer, const event_trace *trace, const trace_part *part,
                        failure *why) {
    size_t name_limit = names_limit(&trace->names);
    part_writer out = {
        .writer = writer,
        .trace = trace,
        .origin_ns = trace->events.count > 0 ? trace->events.items[0].start_ns : 0,
        .pid_of_track = calloc(trace->tracks.count + 1, sizeof *out.pid_of_track),
        .quoted_names = calloc(name_limit, sizeof *out.quoted_names),
    };
    for (size_t i = 0; i < trace->events.count; i++) {
        int64_t start_ns = trace->events.items[i].start_ns;
        out.origin_ns = start_ns < out.origin_ns ? start_ns : out.origin_ns;
    }
    status outcome =
        out.pid_of_track && out.quoted_names ? write_part(&out, part, why) : FAIL_MEMORY(why);
    for (size_t i = 0; out.quoted_names && i < name_limit; i++) {
        free(out.quoted_names[i]);
    }
    free(out.quoted_names);
    free(out.pid_of_track);
    return outcome;
}

status trace_writer_commit(trace_writer *writer, failure *why) {
    text_append(&writer->pending, "\n]}\n");
    TRY(flush(writer, why));
    int closed = gzclose(writer->stream);
    writer->stream = NULL;
    off_t length = closed == Z_OK ? lseek(writer->draft, 0, SEEK_END) : -1;
    void *bytes = length > 0 ? mmap(NULL, (size_t)length, PROT_READ, MAP_SHARED, writer->draft, 0)
                             : MAP_FAILED;
    if (bytes == MAP_FAILED) {
        return cannot_draft(writer, why);
    }
    status outcome = file_write(writer->path, bytes, (size_t)length, why);
    munmap(bytes, (size_t)length);
    return outcome;
}

void trace_writer_free(trace_writer *writer) {
    if (!writer) {
        return;
    }
    if (writer->stream) {
        gzclose(writer->stream);
    }
    if (writer->draft >= 0) {
        close(writer->draft);
    }
    text_free(&writer->pending);
    free(writer);
}
