/* Reading spools into a trace. Any bytes are safe to read: damage is a loss, not an error. */
#ifndef KGATE_COLLECT_SPOOL_H
#define KGATE_COLLECT_SPOOL_H

#include <stdio.h>

#include "collect/spool_format.h"
#include "trace/trace.h"

typedef struct {
    /* Only losses that touch this span count. */
    int64_t from_ns, until_ns;
    /* Optional: kgate's own CUDA_VISIBLE_DEVICES. Devices are numbered as under this list. */
    const char *visible_devices;
} spool_options;

typedef struct {
    size_t processes;
    size_t unmarked; /* those that ended with no end marker, yet lost nothing */
    bool used_cuda;
    bool dry;      /* it was the stand-in that they used */
    name_id cupti; /* its version and path, in the trace's names; NO_NAME if it never started */
} spool_summary;

/* Both add to `trace` and `summary`. `label` names the spool in messages. */
status spool_read_stream(FILE *stream, const char *label, const spool_options *options,
                         event_trace *trace, spool_summary *summary, failure *why);
status spool_read_all(const char *folder, const spool_options *options, event_trace *trace,
                      spool_summary *summary, failure *why);

bool spool_has_process(const char *folder, int process);
/* Whether every process has written all that it did before `time_ns`. */
bool spool_is_whole_until(const char *folder, int64_t time_ns);

/* Marks a call until spool_drop_nested_calls has seen it. No event flag is as high. */
enum { SPOOL_FROM_RUNTIME = 1 << 14, SPOOL_FROM_DRIVER = 1 << 15 };
/* Among the events from `first` on, which are one process's, removes each driver call that lies
 * inside a runtime call of its thread, and gives its device work to that runtime call. */
status spool_drop_nested_calls(event_trace *trace, size_t first, failure *why);

/* The index of a process's device `ordinal` under `outer`. Both lists are optional values of
 * CUDA_VISIBLE_DEVICES: workers that each see one GPU all call it device 0. */
int spool_device_index(int ordinal, const char *own, const char *outer);

#endif
