#include "trace/trace.h"

status trace_track_index(event_trace *trace, trace_track track, uint32_t *index, failure *why) {
    for (size_t i = trace->tracks.count; i-- > 0;) {
        const trace_track *known = &trace->tracks.items[i];
        if (known->thread == track.thread && known->process == track.process &&
            known->device == track.device) {
            *index = (uint32_t)i;
            return STATUS_OK;
        }
    }
    *index = (uint32_t)trace->tracks.count;
    return ARRAY_APPEND(&trace->tracks, track) ? STATUS_OK : FAIL_MEMORY(why);
}

static KG_PRINTF(2, 0) name_id intern_line(event_trace *trace, const char *format, va_list values) {
    failure line;
    failure_set_list(&line, format, values);
    return names_intern(&trace->names, line.message, strlen(line.message));
}

status trace_note_loss(event_trace *trace, failure *why, const char *format, ...) {
    va_list values;
    va_start(values, format);
    name_id line = intern_line(trace, format, values);
    va_end(values);
    return line != NO_NAME && ARRAY_APPEND(&trace->losses, line) ? STATUS_OK : FAIL_MEMORY(why);
}

status trace_warn(event_trace *trace, failure *why, const char *format, ...) {
    va_list values;
    va_start(values, format);
    name_id line = intern_line(trace, format, values);
    va_end(values);
    return line != NO_NAME && ARRAY_APPEND(&trace->warnings, line) ? STATUS_OK : FAIL_MEMORY(why);
}

void trace_free(event_trace *trace) {
    names_free(&trace->names);
    ARRAY_FREE(&trace->tracks);
    ARRAY_FREE(&trace->events);
    ARRAY_FREE(&trace->losses);
    ARRAY_FREE(&trace->warnings);
    *trace = (event_trace){0};
}
