/* Work for a device. It is done, and noted in the spool, within the call that asks for it, so a
 * stream is always idle. */
#ifndef KGATE_DRY_CORE_WORK_H
#define KGATE_DRY_CORE_WORK_H

#include "dry/core/process.h"

typedef void host_function(void *argument);

typedef struct {
    event_kind kind; /* a kernel, a copy, a memset, or EVENT_API for a function of the host */
    uint32_t flags;
    const char *name;
    int64_t amount;
    /* A copy or a memset has `rows` of `row_bytes`, and a memset repeats `pattern`. */
    char *to;
    const char *from;
    size_t row_bytes, rows, to_pitch, from_pitch;
    uint32_t pattern;
    host_function *function; /* gets `to` */
} work_item;

typedef struct {
    uint32_t id;
    int device;
} work_place;

/* Notes a call that gives the device nothing to do. */
void work_note_call(const char *call);
void work_note_wait(const char *call);
void work_run(const char *call, work_place place, const work_item *items, size_t count);

#endif
