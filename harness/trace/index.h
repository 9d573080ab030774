/* The join: how a trace's events relate to each other, and which of them count.
 *
 * The events are in time order, outer before inner, and an event_id is a position in that order.
 * Tally builds the index, and it lives no longer than the trace. */
#ifndef KGATE_TRACE_INDEX_H
#define KGATE_TRACE_INDEX_H

#include "trace/classes.h"
#include "trace/options.h"
#include "trace/trace.h"

typedef uint32_t event_id;
typedef ARRAY(event_id) event_ids;
#define NO_EVENT UINT32_MAX
#define NO_RESULT SIZE_MAX

enum {
    FACT_OUTSIDE = 1 << 0,      /* not in the variant or the window, or skipped */
    FACT_IGNORED = 1 << 1,      /* an ignored range, or inside one */
    FACT_REPEAT = 1 << 2,       /* a second record of one API call */
    FACT_LAUNCHED = 1 << 3,     /* an API call that launched a kernel */
    FACT_ENQUEUED = 1 << 4,     /* an API call that has device work of any kind */
    FACT_IN_LIBRARY = 1 << 5,   /* these three: inside such an event, on the same thread */
    FACT_IN_UNFOLD = 1 << 6,    /* CLASS_UNFOLD_OP */
    FACT_IN_SLOW_CONV = 1 << 7, /* CLASS_SLOW_CONV_OP */
    FACT_FALLBACK = 1 << 8,     /* a kernel or host op that counts in slow_conv_fallbacks */
    FACT_UNPLACED = 1 << 9,     /* device work that was queued before tracing began */
};

/* Device work takes `range` and the flags that say where it lies from its launch. */
typedef struct {
    /* For device work, the API call that launched it; for the rest, the event on its thread that
     * began last and was still open. NO_EVENT when there is none. */
    event_id parent;
    /* The innermost range around it: on its thread or, unless `same_thread`, in its process. */
    event_id range;
    uint16_t classes; /* CLASS_* */
    uint16_t flags;   /* FACT_* */
} event_facts;

/* The innermost operator and the innermost frame of the user's code, the event itself included. */
typedef struct {
    event_id op, frame;
} event_origin;

/* Work counts when it began in [from_ns, to_ns). */
typedef struct {
    int64_t from_ns, to_ns;
} time_window;

typedef struct {
    const event_trace *trace;
    const tally_options *options;
    const trace_event *events;
    event_facts *facts;       /* by event */
    event_origin *origins;    /* by event; NULL in a trace with no operators or frames */
    name_id *source_of_frame; /* by the trace's name id: "model.py:88" */
    event_id count;
    event_ids calls, work, ranges; /* every API call; kernel, copy and memset; and range */
    uint32_t kinds;                /* bit N: some event is of kind N */
    bool has_kernels;
    event_id variant; /* the variant's own range, or NO_EVENT */

    uint32_t *process_of_track;     /* processes are numbered from 0 */
    uint32_t *host_events_of_track; /* how many are not device work */
    uint32_t process_count;
    time_window *windows; /* by process */
    time_window *spans;   /* by process: from its first event that counts to its last on the host */

    name_table labels;      /* range names, once folded */
    name_id *label_of_name; /* by the trace's name id; set for the names of ranges */
    bool *name_is_ignored;
    size_t name_limit;       /* the length of those two */
    size_t *result_of_label; /* positions in the run's results; tally fills these two */
    size_t whole_result;
} trace_index;

/* Sorts the trace, and may add names, a warning or a loss to it. The caller frees `index`, also
 * after a failure. */
status index_build(event_trace *trace, const tally_options *options, trace_index *index,
                   failure *why);
void index_free(trace_index *index);

/* The innermost event of `kind` that was open on the thread when `event`, or its launch, began.
 * Pass the answer back in for the next one out. NO_EVENT when there is none. */
event_id index_enclosing(const trace_index *index, event_id event, event_kind kind);
/* The result of a range itself, or of the innermost range around any other event, or else the
 * whole's. NO_RESULT for what is left out, ignored or a repeated record. */
size_t index_result(const trace_index *index, event_id event);

/* The innermost operator, node or library call around an event or its launch, or NO_EVENT. */
event_id index_operator(const trace_index *index, event_id event);
/* The innermost line of the user's code there, as "model.py:88" among the trace's names, or
 * NO_NAME. */
name_id index_source(const trace_index *index, event_id event);

/* Whether a name is a range's and matches, either as the trace spells it or by its label. */
bool index_range_is_named(const trace_index *index, name_id name, const char *pattern);

static inline const char *index_name(const trace_index *index, event_id event) {
    return names_string(&index->trace->names, index->events[event].name);
}

static inline bool index_runs_on_device(const trace_index *index, event_id id) {
    const trace_event *event = &index->events[id];
    return event_is_device_work(event) && index->trace->tracks.items[event->track].device >= 0;
}

/* Where an event is placed: device work at its launch, or NO_EVENT when that is not in the trace;
 * anything else at itself. */
static inline event_id index_anchor(const trace_index *index, event_id event) {
    return index_runs_on_device(index, event) ? index->facts[event].parent : event;
}

/* For a walk along a list, whose events lie too far apart for the processor to fetch them ahead. */
static inline event_id index_listed(const trace_index *index, const event_ids *list, size_t at) {
    enum { AHEAD = 16 };
    if (list->count - at > AHEAD) {
        const trace_event *coming = &index->events[list->items[at + AHEAD]];
        __builtin_prefetch(coming);
        __builtin_prefetch(&coming->kind);
        __builtin_prefetch(&index->facts[list->items[at + AHEAD]]);
    }
    return list->items[at];
}

static inline uint32_t index_process(const trace_index *index, event_id event) {
    return index->process_of_track[index->events[event].track];
}

/* Work belongs to the ranges of its scope: its thread under `same_thread`, or else its process. */
static inline uint32_t index_scope(const trace_index *index, event_id host_event) {
    return index->options->same_thread ? index->events[host_event].track
                                       : index_process(index, host_event);
}

static inline name_id index_label(const trace_index *index, event_id range) {
    return index->label_of_name[index->events[range].name];
}

#endif
