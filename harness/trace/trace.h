/* A trace: plain events, in any order. Every source produces this and nothing else. */
#ifndef KGATE_TRACE_TRACE_H
#define KGATE_TRACE_TRACE_H

#include "base/names.h"
#include "base/status.h"
#include "trace/event.h"

/* A host thread, or a device's stream. */
typedef struct {
    int64_t process; /* the host process, for a stream too: correlation ids are per process */
    int64_t thread;  /* or stream */
    int device;      /* -1 for a host thread */
} trace_track;

typedef struct {
    int64_t start_ns, end_ns;
    uint64_t correlation; /* 0 for none */
    int64_t bytes;
    name_id name;
    uint32_t track;
    union {
        uint32_t copies; /* of a copy: how many a batched record stands for; 0 means 1 */
        name_id detail;  /* of an operator, its input shapes; of a guess, its line. Or NO_NAME */
    };
    uint16_t flags;
    uint8_t kind;
} trace_event;

/* What the source would have recorded had it happened. A metric outside these is absent. */
enum {
    TRACE_SEES_CALLS = 1 << 0,    /* API calls, and so which range launched what */
    TRACE_SEES_HOST_OPS = 1 << 1, /* a framework's operators */
    TRACE_SEES_NODES = 1 << 2,
    TRACE_SEES_SUITE = 1 << 3,     /* library calls and the arena */
    TRACE_SEES_KERNELS = 1 << 4,   /* with copies within the device */
    TRACE_SEES_TRANSFERS = 1 << 5, /* uploads and downloads */
    TRACE_SEES_PAGING = 1 << 6,    /* whether a copy has a pageable end */
    TRACE_SEES_MEMSETS = 1 << 7,
    TRACE_SEES_DRY_RUN = 1 << 8,   /* vendor calls, collectives and memory. Times only give order */
    TRACE_SEES_READS = 1 << 9,     /* which values were never computed */
    TRACE_SEES_COMPILER = 1 << 10, /* entries into compiled code, and compilations */
    TRACE_SEES_ALL = TRACE_SEES_COMPILER * 2 - 1,
    TRACE_SEES_DEVICE = TRACE_SEES_CALLS | TRACE_SEES_KERNELS | TRACE_SEES_TRANSFERS |
                        TRACE_SEES_PAGING | TRACE_SEES_MEMSETS,
};

/* Times stay within this on either side of zero, so that any difference fits 64 bits. */
#define TRACE_TIME_LIMIT_NS (INT64_MAX / 2)

/* A zeroed trace is empty. */
typedef struct {
    name_table names;
    ARRAY(trace_track) tracks;
    ARRAY(trace_event) events;
    uint32_t sees;
    name_id device_kind, device_name; /* NO_NAME when unknown */
    bool ranked;
    int rank;
    int ranks;               /* how many the job had; 0 when the source does not say */
    ARRAY(name_id) losses;   /* each says how events went missing; any makes the trace incomplete */
    ARRAY(name_id) warnings; /* worth telling, but nothing was lost */
} event_trace;

/* Finds or adds a track. */
status trace_track_index(event_trace *trace, trace_track track, uint32_t *index, failure *why);
status trace_note_loss(event_trace *trace, failure *why, const char *format, ...) KG_PRINTF(3, 4);
status trace_warn(event_trace *trace, failure *why, const char *format, ...) KG_PRINTF(3, 4);
void trace_free(event_trace *trace);

static inline bool event_is_device_work(const trace_event *event) {
    return event->kind == EVENT_KERNEL || event->kind == EVENT_COPY || event->kind == EVENT_MEMSET;
}

#endif
