/* The front of a device: the kg_ calls of kgate.h, checked and passed to a back end. */
#ifndef KGATE_DEVICE_DEVICE_H
#define KGATE_DEVICE_DEVICE_H

#include "device/arena.h"

typedef struct {
    bool cuda;
    int index;
    bool strict;
} device_choice;

typedef struct {
    const device_backend *backend;
    backend_context *context;
    backend_info info;
    const collector_api *collector; /* NULL when untraced */
    device_arena arena;
    /* Fills fresh memory with NaNs, so that an earlier variant's answer is never found in it. */
    bool poisoning;
    /* Checks that each copy and fill lies within one allocation. Too slow for timed iterations. */
    bool checking_bounds;
    int open_ranges, open_library_calls;
    live_event library_call, node;
} open_device;

struct kg_case {
    open_device *device; /* NULL in a dry run, which the first use of the device ends */
    status outcome;      /* the first failure */
    bool declined;       /* the failure is a skip, or the end of a dry run */
    failure why;
    struct case_data *data; /* parameters and tensors: see measure/case.h */
};

/* `collector` is optional. The caller closes the device only after success. */
status device_open(device_choice choice, const collector_api *collector, open_device *device,
                   failure *why);
void device_close(open_device *device);

/* Records the case's first failure. */
void case_fail(kg_case *c, status outcome, const char *format, ...) KG_PRINTF(3, 4);
/* Whether the case can use its device: it has one, and nothing has failed. */
bool case_proceeds(kg_case *c);
/* Bytes of an array; fails the case and gives false when that is negative or absurd. */
bool case_array_bytes(kg_case *c, int64_t count, size_t item_bytes, size_t *bytes);

/* What lies between these counts as one library call. They nest; `name` must outlive the call. */
void device_library_begin(kg_case *c, const char *name);
void device_library_end(kg_case *c);
/* Puts the arena's present level into the trace. */
void device_note_memory(const open_device *device);
/* Fails the case if an iteration left a range or a node open. */
void device_check_balance(kg_case *c);

#endif
