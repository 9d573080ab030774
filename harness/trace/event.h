/* The kinds of event that every source produces. */
#ifndef KGATE_TRACE_EVENT_H
#define KGATE_TRACE_EVENT_H

#include <stdint.h>

typedef enum {
    EVENT_API,    /* a runtime or driver call. The CPU device names its own cpuLaunchKernel,
                     cpuMemcpyAsync, cpuMemsetAsync, cpuStreamSynchronize and cpuMalloc */
    EVENT_KERNEL, /* these three ran on the device, and share their launch's correlation id */
    EVENT_COPY,
    EVENT_MEMSET,
    EVENT_MEMORY,  /* an instant: the process now holds `bytes` of device memory in all */
    EVENT_HOST_OP, /* a framework's operator */
    EVENT_NODE,    /* a graph node */
    EVENT_LIBRARY, /* a suite's GEMM, convolution or attention call, around what it launches */
    EVENT_RANGE,
    EVENT_FRAME, /* a source-level call, named as "model.py(88): forward" */
    EVENT_READ,  /* an instant in a dry run: the host read a value that was never computed */
    EVENT_GUESS, /* an instant: such a value served as a condition, a size or an index. It is named
                    as "model.py:88", and its detail is the text of that line */
} event_kind;

enum { EVENT_KINDS = EVENT_GUESS + 1 };

enum {
    EVENT_H2D = 1 << 0, /* a copy has at most one of these three directions */
    EVENT_D2H = 1 << 1,
    EVENT_D2D = 1 << 2,
    EVENT_PAGEABLE = 1 << 3, /* a copy with a pageable end */
    EVENT_ON_HOST = 1 << 4,  /* a node that was placed on the host */
    EVENT_CUT = 1 << 5,      /* a range that the trace's edge cut short */
    /* In a dry run, one kernel stands for each call that gives a vendor library work. */
    EVENT_VENDOR_CALL = 1 << 6,    /* of cuBLAS or cuDNN: `bytes` holds its FLOPs */
    EVENT_CHANNELS_FIRST = 1 << 7, /* among those, a convolution of a channels-first input */
    EVENT_COLLECTIVE = 1 << 8,     /* of NCCL: `bytes` is the size of the message */
    EVENT_WIDE_INPUTS = 1 << 9,    /* a vendor call whose operands are FP32 or FP64 */
};

/* An event on its way into the collector, from the thread that it happened on. */
typedef struct {
    event_kind kind;
    uint32_t flags;
    const char *name;         /* copied at once */
    int64_t start_ns, end_ns; /* clock_now_ns() */
    uint64_t correlation;     /* 0 for none */
    int64_t bytes;
} live_event;

#endif
