/* The spool: one file, PID-XXXXXX.spool, for each traced process. It is private to one release and
 * one machine, so its fields are in the machine's byte order.
 *
 *     spool_header, spool_record..., zeros
 *
 * The writer appends through a shared mapping, so whatever it has written outlives _exit, exec and
 * SIGKILL. It stores a record's type last and keeps at least one record of zeros ahead: a type of 0
 * ends the data, and a file that ends any other way was cut short. Only two fields of the header
 * ever change. A SPOOL_NAME is followed by `bytes` bytes of text, padded to a multiple of 8.
 */
#ifndef KGATE_COLLECT_SPOOL_FORMAT_H
#define KGATE_COLLECT_SPOOL_FORMAT_H

#include <stdbool.h>

#include "trace/event.h"

/* Where an injected collector puts its spool. */
#define SPOOL_FOLDER_VARIABLE "KGATE_SPOOL"
#define SPOOL_SUFFIX ".spool"
#define SPOOL_MAGIC "kgspool1"
#define SPOOL_FOR_EVER INT64_MAX

enum { SPOOL_ALIGNMENT = 8, SPOOL_LONGEST_NAME = 64 * 1024 };

typedef struct {
    char magic[8];
    int32_t process;
    int32_t error; /* the errno that stopped the writer, or 0 */
    /* Should the process die now, only events from this time on could be missing. */
    int64_t whole_until_ns;
} spool_header;

typedef enum {
    SPOOL_NOTHING,
    SPOOL_NAME, /* gives `name` its text. Ids count up from 1, and may start again */
    SPOOL_EVENT,
    SPOOL_RUNTIME_CALL, /* an event that may hold driver calls, which the reader drops */
    SPOOL_DRIVER_CALL,
    SPOOL_RANGE_BEGIN, /* an end closes the latest open range with the same `correlation` */
    SPOOL_RANGE_END,
    SPOOL_SUITE,           /* this is a suite's traced pass */
    SPOOL_CUPTI,           /* CUPTI started; `name` says which */
    SPOOL_VISIBLE_DEVICES, /* `name` is the process's CUDA_VISIBLE_DEVICES */
    SPOOL_DEVICE_NAME,
    SPOOL_WARNING,
    SPOOL_LOSS, /* between `start_ns` and `end_ns`: "`bytes` `name`", or only `name` for 0 bytes */
    SPOOL_DETAILED_EVENT, /* `bytes` is the id of a second name, the event's detail */
    SPOOL_SEES,           /* `bytes` holds TRACE_SEES_* bits */
    SPOOL_DRY,            /* the dry run's stand-in started, as the GPU `name` */
    SPOOL_PYTORCH,        /* in a dry run, PyTorch gave the device work, so it needs the observer */
    SPOOL_END,            /* a clean exit, with everything flushed. Late ranges may still follow */
} spool_type;

typedef struct {
    uint8_t type;
    uint8_t kind; /* an event_kind */
    uint16_t flags;
    uint32_t name;   /* 0 for none */
    uint32_t thread; /* or the stream of device work */
    uint16_t device;
    uint16_t copies;
    int64_t start_ns, end_ns; /* clock_now_ns() */
    uint64_t correlation;
    int64_t bytes;
} spool_record;

static inline bool spool_is_device_work(unsigned kind) {
    return kind == EVENT_KERNEL || kind == EVENT_COPY || kind == EVENT_MEMSET;
}

static inline uint64_t spool_padded(uint64_t bytes) {
    return (bytes + SPOOL_ALIGNMENT - 1) / SPOOL_ALIGNMENT * SPOOL_ALIGNMENT;
}

#endif
