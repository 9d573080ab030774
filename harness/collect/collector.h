/* The collector: one shared library that appends a process's events to a spool file. `record`
 * injects it; a suite's traced pass loads it and uses this table. */
#ifndef KGATE_COLLECT_COLLECTOR_H
#define KGATE_COLLECT_COLLECTOR_H

#include "base/status.h"
#include "trace/event.h"
#include "trace/trace.h"

#define COLLECTOR_LIBRARY "lib/kgate/libkgate-collect.so"
#define COLLECTOR_SYMBOL "kgate_collector"
#define COLLECTOR_VERSION 1
/* Each holds the path of the one library that the driver, or NVTX, loads into a process. */
#define COLLECTOR_CUDA_VARIABLE "CUDA_INJECTION64_PATH"
#define COLLECTOR_NVTX_VARIABLE "NVTX_INJECTION64_PATH"

typedef struct collector_api {
    int version;
    /* Once per process. With `cuda` it takes CUPTI's records and receives NVTX: call it when a
     * driver is known to be there, and before the first NVTX call. Without, device work comes
     * through `emit`. Either way the trace sees the device, nodes and the suite. */
    status (*start)(const char *spool_folder, bool cuda, failure *why);
    /* Thread-safe. Device work is put on stream 0 of device 0. */
    void (*emit)(const live_event *event);
    void (*range_push)(const char *name);
    void (*range_pop)(void);
    /* After the device's last wait: flushes everything and marks the spool as whole. */
    void (*finish)(void);
} collector_api;

/* In the harness: loads the library, which stays loaded. */
status collector_load(const collector_api **collector, failure *why);
/* In the harness: adds every spool file of a folder to `trace`. What was lost, dropped or cut off
 * is noted in the trace, and is no error. */
status spool_read_folder(const char *spool_folder, event_trace *trace, failure *why);

#endif
