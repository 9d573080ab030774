/* Builds a trace within the limits, and works out what its source could see. */
#ifndef KGATE_IMPORT_BUILDER_H
#define KGATE_IMPORT_BUILDER_H

#include "trace/trace.h"

/* For device work whose record does not name its host process. */
#define UNKNOWN_PROCESS INT64_MIN

enum { RECENT_TRACKS = 16 };

/* A zeroed builder is empty. */
typedef struct {
    event_trace trace;
    name_table track_keys;
    uint32_t recent_tracks[RECENT_TRACKS];
    bool paging_unstated;    /* some upload or download does not say what host memory it used */
    bool direction_unstated; /* some copy does not say which way it went */
    int busiest_device;      /* set by builder_infer(): the one with the most records, or -1 */
} trace_builder;

status builder_name(trace_builder *builder, const char *bytes, size_t length, name_id *name,
                    failure *why);
/* Spells a list of shapes as "[[8, 64], [64]]", cut short if long. Anything else gives NO_NAME. */
status builder_shapes(trace_builder *builder, const char *bytes, size_t length, name_id *name,
                      failure *why);
status builder_track(trace_builder *builder, trace_track track, uint32_t *index, failure *why);

status builder_grow(trace_builder *builder, failure *why);

static inline status builder_add(trace_builder *builder, const trace_event *event, failure *why) {
    if (builder->trace.events.count == builder->trace.events.capacity) {
        TRY(builder_grow(builder, why));
    }
    builder->trace.events.items[builder->trace.events.count++] = *event;
    return STATUS_OK;
}

/* Gives device work of UNKNOWN_PROCESS the process of its launch. */
status builder_find_processes(trace_builder *builder, failure *why);
/* Adds to `sees` what the events prove, notes a loss where launches have no records at all, and
 * sets the device's kind from the API calls. */
status builder_infer(trace_builder *builder, failure *why);
status builder_set_device(trace_builder *builder, const char *kind, const char *name, failure *why);
void builder_free(trace_builder *builder);

#endif
