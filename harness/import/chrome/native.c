/* Traces that kgate wrote. trace/writer.h describes them. */
#include <inttypes.h>
#include <limits.h>

#include "import/chrome/reader.h"
#include "trace/writer.h"

void native_free(native_state *native) {
    ARRAY_FREE(&native->part.counting.skips);
    ARRAY_FREE(&native->part.counting.folds);
    ARRAY_FREE(&native->part.counting.ignores);
    ARRAY_FREE(&native->part.params);
    ARRAY_FREE(&native->tracks);
    *native = (native_state){0};
}

status native_finish(chrome_reader *reader, failure *why) {
    event_trace *trace = &reader->builder.trace;
    native_state *native = &reader->native;
    if (trace->losses.count == 0 && (int64_t)trace->events.count != native->events_promised) {
        TRY(trace_note_loss(trace, why, "%s has %zu events of %s, where kgate wrote %" PRId64,
                            reader->job->title, trace->events.count, native->part.counting.subject,
                            native->events_promised));
    }
    TRY(import_deliver(reader->job, &native->part, trace, why));
    builder_free(&reader->builder);
    native_free(native);
    return STATUS_OK;
}

static void read_strings(chrome_reader *reader, json_slice list, string_array *strings) {
    json_slice item;
    for (bool first = true; json_slice_next(&list, first, NULL, &item); first = false) {
        const char *copy = reader_copy(reader, item);
        reader->strings.exhausted |= copy && !ARRAY_APPEND(strings, copy);
    }
}

static status read_notes(chrome_reader *reader, json_slice list, bool losses, failure *why) {
    event_trace *trace = &reader->builder.trace;
    json_slice item;
    for (bool first = true; json_slice_next(&list, first, NULL, &item); first = false) {
        const char *note = reader_copy(reader, item);
        if (!note) {
            return FAIL_MEMORY(why);
        }
        TRY((losses ? trace_note_loss : trace_warn)(trace, why, "%s", note));
    }
    return STATUS_OK;
}

static void read_counting(chrome_reader *reader, json_slice args, tally_options *counting) {
    counting->subject = reader_copy(reader, json_slice_member(args, "subject"));
    counting->same_thread = SLICE_IS(json_slice_member(args, "same_thread"), "true");
    counting->ranks_by_device = SLICE_IS(json_slice_member(args, "ranks_by_device"), "true");
    counting->block = SLICE_IS(json_slice_member(args, "block"), "true");
    read_strings(reader, json_slice_member(args, "skip"), &counting->skips);
    read_strings(reader, json_slice_member(args, "fold"), &counting->folds);
    read_strings(reader, json_slice_member(args, "ignore"), &counting->ignores);
    json_slice window = json_slice_member(args, "window_ns");
    json_slice from;
    json_slice to;
    counting->windowed =
        json_slice_next(&window, true, NULL, &from) && json_slice_next(&window, false, NULL, &to) &&
        json_slice_integer(from, &counting->from_ns) && json_slice_integer(to, &counting->to_ns);
}

static void read_suite(chrome_reader *reader, json_slice suite, trace_part *part) {
    json_slice size = json_slice_member(suite, "size");
    json_slice params = json_slice_member(suite, "params");
    part->is_suite = true;
    part->size = SLICE_IS(size, "null") ? NULL : reader_copy(reader, size);
    part->custom_params = SLICE_IS(json_slice_member(suite, "custom_params"), "true");
    json_slice key;
    json_slice value;
    for (bool first = true; json_slice_next(&params, first, &key, &value); first = false) {
        key_value param = {reader_copy(reader, key), reader_copy(reader, value)};
        reader->strings.exhausted |= !ARRAY_APPEND(&part->params, param);
    }
}

static int64_t read_integer(json_slice object, const char *key, int64_t low, int64_t high) {
    int64_t value;
    bool sound = json_slice_integer(json_slice_member(object, key), &value);
    return sound && value >= low && value <= high ? value : low;
}

/* One name would add up the two sides of an `ab`. */
static status check_renaming(chrome_reader *reader, failure *why) {
    const trace_part *part = &reader->native.part;
    if (part->is_suite || !reader->job->request->name) {
        return STATUS_OK;
    }
    if (reader->earlier_workload &&
        !string_equal(reader->earlier_workload, part->counting.subject)) {
        return FAIL(why, STATUS_BAD_INPUT, "it holds both %s and %s; leave out --name",
                    reader->earlier_workload, part->counting.subject);
    }
    reader->earlier_workload = part->counting.subject;
    return STATUS_OK;
}

static status start_part(chrome_reader *reader, json_slice args, failure *why) {
    native_state *native = &reader->native;
    if (native->open) {
        TRY(native_finish(reader, why));
    }
    int64_t version = read_integer(args, "version", 0, INT_MAX);
    if (version > TRACE_FILE_VERSION) {
        return FAIL(why, STATUS_BAD_INPUT, "a newer release of kgate wrote it");
    }
    if (version == 0 || reader->builder.trace.events.count > 0) {
        return FAIL(why, STATUS_BAD_INPUT, "its kgate_part event is damaged or out of place");
    }
    native->open = true;
    native->events_promised = read_integer(args, "events", 0, INT64_MAX);
    native->part.rank = (int)read_integer(args, "rank", NO_RANK, INT_MAX);
    read_counting(reader, args, &native->part.counting);
    json_slice suite = json_slice_member(args, "suite");
    if (suite.start) {
        read_suite(reader, suite, &native->part);
    }
    const char *kind = reader_copy(reader, json_slice_member(args, "device_kind"));
    const char *name = reader_copy(reader, json_slice_member(args, "device_name"));
    if (reader->strings.exhausted) {
        return FAIL_MEMORY(why);
    }
    if (*native->part.counting.subject == '\0') {
        native->part.counting.subject = reader->job->workload;
    }
    TRY(check_renaming(reader, why));
    event_trace *trace = &reader->builder.trace;
    trace->sees = (uint32_t)read_integer(args, "sees", 0, TRACE_SEES_ALL);
    trace->ranks = (int)read_integer(args, "ranks", 0, INT_MAX);
    trace->rank = (int)read_integer(args, "stated_rank", NO_RANK, INT_MAX);
    trace->ranked = trace->rank != NO_RANK;
    TRY(builder_set_device(&reader->builder, kind, name, why));
    TRY(read_notes(reader, json_slice_member(args, "losses"), true, why));
    return read_notes(reader, json_slice_member(args, "warnings"), false, why);
}

static status add_track(chrome_reader *reader, const event_fields *fields, failure *why) {
    native_state *native = &reader->native;
    json_slice args = field(fields, FIELD_ARGS);
    int64_t tid = reader_identity(field(fields, FIELD_TID));
    native->first_tid = native->tracks.count == 0 ? tid : native->first_tid;
    if ((uint64_t)tid - (uint64_t)native->first_tid != native->tracks.count) {
        return STATUS_OK;
    }
    trace_track track = {read_integer(args, "process", INT64_MIN, INT64_MAX),
                         read_integer(args, "thread", INT64_MIN, INT64_MAX),
                         (int)read_integer(args, "device", -1, INT_MAX)};
    uint32_t index;
    TRY(builder_track(&reader->builder, track, &index, why));
    return ARRAY_APPEND(&native->tracks, index) ? STATUS_OK : FAIL_MEMORY(why);
}

status native_metadata(chrome_reader *reader, const event_fields *fields, failure *why) {
    json_slice name = field(fields, FIELD_NAME);
    if (SLICE_IS(name, "kgate_part")) {
        return start_part(reader, field(fields, FIELD_ARGS), why);
    }
    return reader->native.open && SLICE_IS(name, "thread_name") ? add_track(reader, fields, why)
                                                                : STATUS_OK;
}

static bool read_kind(json_slice category, uint8_t *kind) {
    for (event_kind known = 0; (int)known < EVENT_KINDS; known++) {
        const char *name = event_kind_category(known);
        if (category.start && category.length == strlen(name) &&
            memcmp(category.start, name, category.length) == 0) {
            *kind = (uint8_t)known;
            return true;
        }
    }
    return false;
}

static bool read_argument(const event_fields *fields, event_field which, int64_t low, int64_t high,
                          int64_t *value) {
    json_slice slice = field(fields, which);
    *value = 0;
    return !slice.start || (json_slice_integer(slice, value) && *value >= low && *value <= high);
}

status native_event(chrome_reader *reader, const event_fields *fields, failure *why) {
    const native_state *native = &reader->native;
    trace_event event = {0};
    if (!reader_times(reader, fields, &event)) {
        return STATUS_OK;
    }
    uint64_t track =
        (uint64_t)reader_identity(field(fields, FIELD_TID)) - (uint64_t)native->first_tid;
    int64_t correlation;
    int64_t flags;
    int64_t copies;
    if (fields->salvaged || track >= native->tracks.count ||
        !read_kind(field(fields, FIELD_CAT), &event.kind) ||
        !read_argument(fields, FIELD_CORRELATION, INT64_MIN, INT64_MAX, &correlation) ||
        !read_argument(fields, FIELD_BYTES, 0, INT64_MAX, &event.bytes) ||
        !read_argument(fields, FIELD_FLAGS, 0, UINT16_MAX, &flags) ||
        !read_argument(fields, FIELD_COPIES, 0, UINT32_MAX, &copies)) {
        reader->unreadable++;
        return STATUS_OK;
    }
    event.track = native->tracks.items[track];
    event.correlation = (uint64_t)correlation;
    event.flags = (uint16_t)flags;
    if (event.kind == EVENT_COPY) {
        event.copies = (uint32_t)copies;
    } else if (field(fields, FIELD_DETAIL).start) {
        TRY(reader_name(reader, field(fields, FIELD_DETAIL), &event.detail, why));
    }
    TRY(reader_name(reader, field(fields, FIELD_NAME), &event.name, why));
    return builder_add(&reader->builder, &event, why);
}
