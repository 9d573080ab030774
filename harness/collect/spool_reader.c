#include "base/units.h"
#include "collect/spool.h"

/* Linux's process ids stay below this. */
#define PROCESS_ID_LIMIT (1LL << 22)
/* 36 years of uptime. Beyond these two, sums could overflow. */
#define LATEST_NS (1LL << 60)
#define MOST_BYTES (1LL << 48)

enum { BLOCK_BYTES = 4 * SPOOL_LONGEST_NAME };
enum {
    OBSERVER_SEES = TRACE_SEES_HOST_OPS | TRACE_SEES_NODES | TRACE_SEES_READS | TRACE_SEES_COMPILER
};

typedef struct {
    name_id what;
    double count;
} counted_loss;

/* A table of 64-bit keys, each with a value that starts as 0. */
typedef struct {
    name_table keys;
    ARRAY(size_t) values;
} key_table;

typedef struct {
    FILE *stream;
    unsigned char *block;
    size_t taken, filled;

    const char *label;
    const spool_options *options;
    event_trace *trace;
    spool_summary *summary;
    spool_header header;
    int64_t process, latest_ns;
    size_t first_event;

    ARRAY(name_id) names; /* the trace's id for each of the spool's */
    key_table tracks;     /* one more than each track's index */
    /* One more than the index of the key's latest open range. Until a range closes, its
     * `correlation` holds the same for the one before it. */
    key_table open_ranges;
    ARRAY(counted_loss) losses;
    name_id visible_devices;
    bool damaged, ended, suite, cupti, saw_device, pytorch, observed;
} spool_reader;

/* NULL when the file ends first. Valid until the next call. */
static const unsigned char *take(spool_reader *reader, size_t bytes) {
    if (reader->filled - reader->taken < bytes) {
        reader->filled -= reader->taken;
        memmove(reader->block, reader->block + reader->taken, reader->filled);
        reader->taken = 0;
        reader->filled +=
            fread(reader->block + reader->filled, 1, BLOCK_BYTES - reader->filled, reader->stream);
        if (reader->filled < bytes) {
            return NULL;
        }
    }
    reader->taken += bytes;
    return reader->block + reader->taken - bytes;
}

/* NULL when out of memory. Valid until the next call. */
static size_t *value_of(key_table *table, uint64_t key) {
    name_id id = names_intern(&table->keys, (const char *)&key, sizeof key);
    if (id == NO_NAME || (id > table->values.count && !ARRAY_PUSH(&table->values))) {
        return NULL;
    }
    return &table->values.items[id - 1];
}

static void key_table_free(key_table *table) {
    names_free(&table->keys);
    ARRAY_FREE(&table->values);
}

static status read_name(spool_reader *reader, const spool_record *record, failure *why) {
    bool sound = record->bytes >= 0 && record->bytes <= SPOOL_LONGEST_NAME && record->name > 0 &&
                 record->name <= reader->names.count + 1;
    const char *bytes =
        sound ? (const char *)take(reader, spool_padded((uint64_t)record->bytes)) : NULL;
    if (!bytes) {
        reader->damaged = true;
        return STATUS_OK;
    }
    name_id id = names_intern(&reader->trace->names, bytes, strnlen(bytes, (size_t)record->bytes));
    reader->names.count = record->name - 1;
    return id != NO_NAME && ARRAY_APPEND(&reader->names, id) ? STATUS_OK : FAIL_MEMORY(why);
}

static status find_track(spool_reader *reader, const spool_record *record, uint32_t *index,
                         failure *why) {
    bool on_device = spool_is_device_work(record->kind);
    uint64_t device_key = on_device ? record->device + 1U : 0;
    size_t *known = value_of(&reader->tracks, device_key << 32 | record->thread);
    if (known && *known == 0) {
        trace_track track = {reader->process, record->thread, -1};
        if (on_device) {
            const char *own = names_string(&reader->trace->names, reader->visible_devices);
            track.device =
                spool_device_index(record->device, own, reader->options->visible_devices);
            reader->saw_device = true;
        }
        *known = ARRAY_APPEND(&reader->trace->tracks, track) ? reader->trace->tracks.count : 0;
    }
    if (!known || *known == 0) {
        return FAIL_MEMORY(why);
    }
    *index = (uint32_t)(*known - 1);
    return STATUS_OK;
}

static status add_event(spool_reader *reader, const spool_record *record, uint16_t origin,
                        failure *why) {
    if (record->kind >= EVENT_KINDS || record->end_ns < record->start_ns ||
        (origin != 0 && record->kind != EVENT_API)) {
        reader->damaged = true;
        return STATUS_OK;
    }
    trace_event event = {
        .start_ns = record->start_ns,
        .end_ns = record->end_ns,
        .correlation = record->correlation,
        .bytes = record->bytes,
        .name = record->name,
        .copies = record->copies,
        .flags = (uint16_t)(record->flags & (SPOOL_FROM_RUNTIME - 1)) | origin,
        .kind = record->kind,
    };
    if (record->type == SPOOL_DETAILED_EVENT) {
        event.detail = reader->names.items[record->bytes - 1];
        event.bytes = 0;
    }
    TRY(find_track(reader, record, &event.track, why));
    reader->latest_ns = event.end_ns > reader->latest_ns ? event.end_ns : reader->latest_ns;
    return ARRAY_APPEND(&reader->trace->events, event) ? STATUS_OK : FAIL_MEMORY(why);
}

static status begin_range(spool_reader *reader, const spool_record *record, failure *why) {
    size_t *latest = value_of(&reader->open_ranges, record->correlation);
    if (!latest) {
        return FAIL_MEMORY(why);
    }
    spool_record range = {
        .kind = EVENT_RANGE,
        .flags = EVENT_CUT,
        .name = record->name,
        .thread = record->thread,
        .start_ns = record->start_ns,
        .end_ns = record->start_ns,
        .correlation = *latest,
    };
    TRY(add_event(reader, &range, 0, why));
    *latest = reader->trace->events.count;
    return STATUS_OK;
}

static void close_range(spool_reader *reader, size_t *latest, int64_t end_ns, uint16_t flags) {
    trace_event *range = &reader->trace->events.items[*latest - 1];
    *latest = range->correlation;
    range->correlation = 0;
    range->flags = flags;
    range->end_ns = end_ns > range->start_ns ? end_ns : range->start_ns;
    reader->latest_ns = end_ns > reader->latest_ns ? end_ns : reader->latest_ns;
}

/* An end with no beginning is a stray pop, or closes a range from before a fork. */
static status end_range(spool_reader *reader, const spool_record *record, failure *why) {
    size_t *latest = value_of(&reader->open_ranges, record->correlation);
    if (latest && *latest > 0) {
        close_range(reader, latest, record->end_ns, 0);
    }
    return latest ? STATUS_OK : FAIL_MEMORY(why);
}

static status add_loss(spool_reader *reader, const spool_record *record, failure *why) {
    enum { MOST_CAUSES = 32 };
    if (record->end_ns < reader->options->from_ns || record->start_ns > reader->options->until_ns) {
        return STATUS_OK;
    }
    for (size_t i = 0; i < reader->losses.count; i++) {
        if (reader->losses.items[i].what == record->name) {
            reader->losses.items[i].count += (double)record->bytes;
            return STATUS_OK;
        }
    }
    counted_loss loss = {record->name, (double)record->bytes};
    return reader->losses.count == MOST_CAUSES || ARRAY_APPEND(&reader->losses, loss)
               ? STATUS_OK
               : FAIL_MEMORY(why);
}

static status add_warning(spool_reader *reader, name_id warning, failure *why) {
    enum { MOST_WARNINGS = 32 };
    event_trace *trace = reader->trace;
    /* Every worker says the same. */
    for (size_t i = 0; i < trace->warnings.count; i++) {
        if (trace->warnings.items[i] == warning) {
            return STATUS_OK;
        }
    }
    return trace->warnings.count >= MOST_WARNINGS
               ? STATUS_OK
               : trace_warn(trace, why, "%s", names_string(&trace->names, warning));
}

static void take_fact(spool_reader *reader, const spool_record *record) {
    switch (record->type) {
    case SPOOL_SUITE:
        reader->suite = true;
        break;
    case SPOOL_CUPTI:
        reader->cupti = true;
        reader->summary->cupti = record->name;
        break;
    case SPOOL_VISIBLE_DEVICES:
        reader->summary->used_cuda = true;
        reader->visible_devices = record->name;
        break;
    case SPOOL_SEES:
        reader->trace->sees |= (uint32_t)record->bytes & OBSERVER_SEES;
        reader->observed |= (record->bytes & TRACE_SEES_HOST_OPS) != 0;
        break;
    case SPOOL_PYTORCH:
        reader->pytorch = true;
        break;
    case SPOOL_DRY:
        reader->summary->dry = true;
        reader->trace->device_name = record->name;
        break;
    case SPOOL_DEVICE_NAME:
        reader->saw_device = true;
        if (reader->trace->device_name == NO_NAME) {
            reader->trace->device_name = record->name;
        }
        break;
    case SPOOL_END:
        reader->ended = true;
        break;
    default:
        reader->damaged = true;
    }
}

static bool is_sound(const spool_reader *reader, const spool_record *record) {
    /* A library call's `bytes` are its FLOPs, which are summed as reals. */
    bool is_arithmetic = record->type == SPOOL_EVENT && record->kind == EVENT_KERNEL &&
                         record->flags & EVENT_VENDOR_CALL;
    bool has_detail = record->bytes > 0 && (uint64_t)record->bytes <= reader->names.count;
    return (record->type != SPOOL_DETAILED_EVENT || has_detail) &&
           record->name <= reader->names.count && record->bytes >= 0 &&
           (record->bytes <= MOST_BYTES || is_arithmetic) && record->start_ns >= 0 &&
           record->start_ns <= LATEST_NS && record->end_ns >= 0 &&
           (record->end_ns <= LATEST_NS || record->type == SPOOL_LOSS);
}

static status read_record(spool_reader *reader, spool_record *record, failure *why) {
    if (record->type == SPOOL_NAME) {
        return read_name(reader, record, why);
    }
    if (!is_sound(reader, record)) {
        reader->damaged = true;
        return STATUS_OK;
    }
    record->name = record->name > 0 ? reader->names.items[record->name - 1] : NO_NAME;
    switch (record->type) {
    case SPOOL_EVENT:
    case SPOOL_DETAILED_EVENT:
        return add_event(reader, record, 0, why);
    case SPOOL_RUNTIME_CALL:
        return add_event(reader, record, SPOOL_FROM_RUNTIME, why);
    case SPOOL_DRIVER_CALL:
        return add_event(reader, record, SPOOL_FROM_DRIVER, why);
    case SPOOL_RANGE_BEGIN:
        return begin_range(reader, record, why);
    case SPOOL_RANGE_END:
        return end_range(reader, record, why);
    case SPOOL_LOSS:
        return add_loss(reader, record, why);
    case SPOOL_WARNING:
        return add_warning(reader, record->name, why);
    default:
        take_fact(reader, record);
        return STATUS_OK;
    }
}

static status read_records(spool_reader *reader, failure *why) {
    while (!reader->damaged) {
        const unsigned char *bytes = take(reader, sizeof(spool_record));
        if (!bytes) {
            reader->damaged = true;
        } else if (bytes[0] == SPOOL_NOTHING) {
            break;
        } else {
            spool_record record;
            memcpy(&record, bytes, sizeof record);
            TRY(read_record(reader, &record, why));
        }
    }
    return STATUS_OK;
}

static status judge_ending(spool_reader *reader, failure *why) {
    event_trace *trace = reader->trace;
    const char *label = reader->label;
    bool covered = reader->header.whole_until_ns >= reader->options->until_ns;
    if (reader->damaged) {
        return trace_note_loss(trace, why, "the spool of %s is cut short or damaged", label);
    }
    if (reader->header.error != 0 && !covered) {
        return trace_note_loss(trace, why, "%s could not extend its spool: %s", label,
                               strerror(reader->header.error));
    }
    if (!reader->ended && (reader->suite || !covered)) {
        return trace_note_loss(trace, why, "%s ended before its last %s were written", label,
                               reader->cupti ? "GPU records" : "events");
    }
    reader->summary->unmarked += !reader->ended;
    return STATUS_OK;
}

static status conclude(spool_reader *reader, failure *why) {
    event_trace *trace = reader->trace;
    for (size_t i = 0; i < reader->open_ranges.values.count; i++) {
        size_t *latest = &reader->open_ranges.values.items[i];
        while (*latest > 0) {
            close_range(reader, latest, reader->latest_ns, EVENT_CUT);
        }
    }
    if (reader->suite) {
        trace->sees |= TRACE_SEES_DEVICE | TRACE_SEES_NODES | TRACE_SEES_SUITE;
    }
    /* A driver with no GPU starts CUPTI too, and there a count of 0 would mean nothing. */
    if (reader->cupti && reader->saw_device) {
        trace->sees |= TRACE_SEES_DEVICE;
        trace->device_kind = names_intern(&trace->names, "cuda", strlen("cuda"));
    }
    if (reader->summary->dry) {
        trace->sees |= TRACE_SEES_DEVICE | TRACE_SEES_DRY_RUN;
        trace->device_kind = names_intern(&trace->names, "dry", strlen("dry"));
    }
    for (size_t i = 0; i < reader->losses.count; i++) {
        counted_loss loss = reader->losses.items[i];
        TRY(trace_note_loss(trace, why, "%s: %s%s%s", reader->label,
                            loss.count > 0 ? units_count(loss.count).string : "",
                            loss.count > 0 ? " " : "", names_string(&trace->names, loss.what)));
    }
    if (reader->pytorch && !reader->observed) {
        TRY(trace_note_loss(trace, why,
                            "%s ran PyTorch without kgate's observer, so it had no values; it "
                            "needs Python 3.10 or newer, no -I, -E or -S, and kgate's PYTHONPATH",
                            reader->label));
    }
    TRY(judge_ending(reader, why));
    return spool_drop_nested_calls(trace, reader->first_event, why);
}

/* An exec, a container or a reused id gives two spools one process id, but not one set of
 * correlation ids. */
static int64_t unused_process_id(const event_trace *trace, int64_t process) {
    int64_t unused = process;
    for (size_t i = 0; i < trace->tracks.count; i++) {
        int64_t taken = trace->tracks.items[i].process;
        if (taken >= unused && (taken - process) % PROCESS_ID_LIMIT == 0) {
            unused = taken + PROCESS_ID_LIMIT;
        }
    }
    return unused;
}

static status read_spool(spool_reader *reader, failure *why) {
    const unsigned char *header = take(reader, sizeof reader->header);
    if (header && memcmp(header, SPOOL_MAGIC, sizeof reader->header.magic) == 0) {
        memcpy(&reader->header, header, sizeof reader->header);
        reader->process = unused_process_id(reader->trace, reader->header.process);
    } else {
        reader->damaged = true;
    }
    reader->summary->processes++;
    TRY(read_records(reader, why));
    return conclude(reader, why);
}

status spool_read_stream(FILE *stream, const char *label, const spool_options *options,
                         event_trace *trace, spool_summary *summary, failure *why) {
    spool_reader reader = {
        .stream = stream,
        .block = malloc(BLOCK_BYTES),
        .label = label,
        .options = options,
        .trace = trace,
        .summary = summary,
        .first_event = trace->events.count,
    };
    status outcome = reader.block ? read_spool(&reader, why) : FAIL_MEMORY(why);
    free(reader.block);
    ARRAY_FREE(&reader.names);
    ARRAY_FREE(&reader.losses);
    key_table_free(&reader.tracks);
    key_table_free(&reader.open_ranges);
    return outcome;
}
