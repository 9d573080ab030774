#include "import/chrome/reader.h"

#include <inttypes.h>

#include "base/units.h"
#include "import/chrome/document.h"

bool reader_times(chrome_reader *reader, const event_fields *fields, trace_event *event) {
    int64_t duration_ns;
    bool sound = field(fields, FIELD_NAME).start &&
                 json_slice_microseconds(field(fields, FIELD_TS), &event->start_ns) &&
                 json_slice_microseconds(field(fields, FIELD_DUR), &duration_ns) &&
                 event->start_ns >= -TRACE_TIME_LIMIT_NS &&
                 event->start_ns <= TRACE_TIME_LIMIT_NS &&
                 duration_ns <= TRACE_TIME_LIMIT_NS - event->start_ns;
    if (!sound) {
        reader->unreadable++;
        return false;
    }
    /* A profiler gives a negative duration to what had not ended when it stopped. */
    event->end_ns = event->start_ns + (duration_ns > 0 ? duration_ns : 0);
    event->flags |= duration_ns < 0 ? EVENT_CUT : 0;
    return true;
}

static recent_name *recent_slot(chrome_reader *reader, json_slice string) {
    size_t third = string.length / 3;
    size_t last = string.length > sizeof(uint64_t) ? string.length - sizeof(uint64_t) : 0;
    uint64_t key = string.length +
                   json_slice_word((json_slice){string.start + last, string.length - last}) +
                   3 * json_slice_word((json_slice){string.start + third, string.length - third});
    return &reader->recent_names[key * 0x9e3779b97f4a7c15 >> (64 - RECENT_NAME_BITS)];
}

status reader_name(chrome_reader *reader, json_slice string, name_id *name, failure *why) {
    /* A written trace's parts each have names of their own. */
    recent_name *recent =
        string.length > 0 && !reader->native.open ? recent_slot(reader, string) : NULL;
    if (recent && recent->length == string.length &&
        memcmp(recent->string, string.start, string.length) == 0) {
        *name = recent->name;
        return STATUS_OK;
    }
    if (string.length == 0 || json_find_string_stop(string.start) >= string.start + string.length) {
        TRY(builder_name(&reader->builder, string.start, string.length, name, why));
        if (recent) {
            *recent = (recent_name){names_string(&reader->builder.trace.names, *name),
                                    (uint32_t)string.length, *name};
        }
        return STATUS_OK;
    }
    text_clear(&reader->scratch);
    json_slice_decode(string, &reader->scratch);
    if (reader->scratch.exhausted) {
        return FAIL_MEMORY(why);
    }
    return builder_name(&reader->builder, reader->scratch.bytes, reader->scratch.length, name, why);
}

const char *reader_copy(chrome_reader *reader, json_slice string) {
    text_clear(&reader->scratch);
    json_slice_decode(string, &reader->scratch);
    reader->strings.exhausted |= reader->scratch.exhausted;
    return pool_copy(&reader->strings, text_string(&reader->scratch));
}

int64_t reader_identity(json_slice value) {
    static const char stream[] = "stream ";
    int64_t number = 0;
    if (value.length > strlen(stream) && memcmp(value.start, stream, strlen(stream)) == 0) {
        value = (json_slice){value.start + strlen(stream), value.length - strlen(stream)};
    }
    if (value.length == 0 || json_slice_integer(value, &number)) {
        return number;
    }
    return (int64_t)(hash_bytes(value.start, value.length) >> 11);
}

static status find_thread(chrome_reader *reader, json_slice pid, json_slice tid, uint32_t *track,
                          failure *why) {
    last_thread now = {json_slice_word(pid), json_slice_word(tid), 0};
    bool is_short = pid.length <= sizeof now.pid && tid.length <= sizeof now.tid && now.pid != 0;
    if (is_short && now.pid == reader->last.pid && now.tid == reader->last.tid) {
        *track = reader->last.track;
        return STATUS_OK;
    }
    trace_track thread = {reader_identity(pid), reader_identity(tid), -1};
    TRY(builder_track(&reader->builder, thread, &now.track, why));
    *track = now.track;
    reader->last = is_short ? now : reader->last;
    return STATUS_OK;
}

status reader_add_host(chrome_reader *reader, const event_fields *fields, json_slice name,
                       trace_event *event, failure *why) {
    TRY(find_thread(reader, field(fields, FIELD_PID), field(fields, FIELD_TID), &event->track,
                    why));
    TRY(reader_name(reader, name, &event->name, why));
    return builder_add(&reader->builder, event, why);
}

static status visit_event(void *context, const event_fields *fields, failure *why) {
    chrome_reader *reader = context;
    if (SLICE_IS(field(fields, FIELD_PH), "M")) {
        TRY(reader->native.open ? STATUS_OK : foreign_check_metadata(fields, why));
        return native_metadata(reader, fields, why);
    }
    reader->spans++;
    return reader->native.open ? native_event(reader, fields, why)
           : onnx_owns(fields) ? onnx_event(reader, fields, why)
                               : kineto_event(reader, fields, why);
}

static status visit_member(void *context, json_slice key, json_slice value, failure *why) {
    return kineto_member(context, key, value, why);
}

static status note_damage(chrome_reader *reader, const document_report *report, failure *why) {
    event_trace *trace = &reader->builder.trace;
    const char *title = reader->job->title;
    const char *damage = reader->job->input->damage;
    uint64_t lost = report->lost_events + reader->unreadable;
    if (damage || report->cut_off) {
        TRY(trace_note_loss(trace, why, "%s %s, so its counts are lower bounds", title,
                            damage ? damage : "is cut off"));
    }
    if (lost > 0) {
        TRY(trace_note_loss(trace, why, "%s: %s %s lost to damaged text or missing fields", title,
                            units_count((double)lost).string,
                            lost == 1 ? "event was" : "events were"));
    }
    if (report->has_more) {
        TRY(trace_note_loss(trace, why, "%s goes on after the trace's end, and that was not read",
                            title));
    }
    if (report->salvaged_events > 0) {
        TRY(trace_warn(trace, why, "%s is not valid JSON; %s of its events needed repair", title,
                       units_count((double)report->salvaged_events).string));
    }
    return STATUS_OK;
}

static status refuse_empty(chrome_reader *reader, const document_report *report, failure *why) {
    const char *damage = reader->job->input->damage;
    if (damage || report->cut_off) {
        reader->job->foreign = false;
        return FAIL(why, STATUS_BAD_INPUT, "it %s before its first event",
                    damage ? damage : "is cut off");
    }
    if (!report->has_events) {
        reader->job->foreign = report->lost_events == 0;
        return import_refuse_unknown("it is JSON without traceEvents, and", why);
    }
    if (report->lost_events + reader->unreadable > 0) {
        return import_refuse_unknown("none of its items can be read as a trace event, and it is",
                                     why);
    }
    if (reader->spans > 0) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "none of its %" PRIu64 " events has a category of PyTorch or ONNX Runtime",
                    reader->spans);
    }
    return FAIL(why, STATUS_BAD_INPUT,
                "the trace has no events; did the profiler reach an active step?");
}

static status read_document(chrome_reader *reader, failure *why) {
    document_visitor visitor = {reader, visit_event, visit_member};
    document_report report;
    TRY(document_walk(reader->job->input, &visitor, &report, why));
    if (!reader->native.open && reader->builder.trace.events.count == 0) {
        return refuse_empty(reader, &report, why);
    }
    TRY(note_damage(reader, &report, why));
    if (reader->native.open) {
        return native_finish(reader, why);
    }
    TRY(builder_find_processes(&reader->builder, why));
    TRY(reader->onnx.seen ? onnx_finish(reader, why) : kineto_finish(reader, why));
    return import_deliver(reader->job, NULL, &reader->builder.trace, why);
}

static status read_chrome(import_job *job, failure *why) {
    chrome_reader reader = {.job = job};
    status outcome = read_document(&reader, why);
    builder_free(&reader.builder);
    native_free(&reader.native);
    ARRAY_FREE(&reader.kineto.devices);
    ARRAY_FREE(&reader.kineto.loads);
    pool_free(&reader.strings);
    text_free(&reader.scratch);
    return outcome;
}

/* Logs and Markdown may start with a bracket too, but no object follows it. */
static bool is_chrome(json_slice head) {
    const char *first = json_skip_space(head.start);
    const char *second = *first == '[' ? json_skip_space(first + 1) : first;
    return *second == '{' || (*first == '[' && (*second == ']' || *second == '\0'));
}

const importer chrome_importer = {"PyTorch's profiler, ONNX Runtime", read_chrome, is_chrome};
