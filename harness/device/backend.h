/* What a device implements. The CPU's table is built in; CUDA's comes from a plug-in.
 *
 * A back end has one stream. It gets only calls that device.c has checked: sizes are positive,
 * strides are filled in and launch shapes are legal. Caching and the events that all devices share
 * are device.c's work too. */
#ifndef KGATE_DEVICE_BACKEND_H
#define KGATE_DEVICE_BACKEND_H

#include "base/status.h"
#include "collect/collector.h"
#include "kgate.h"

#define BACKEND_VERSION 1
#define CUDA_BACKEND_LIBRARY "lib/kgate/libkgate-cuda.so"
#define CUDA_BACKEND_SYMBOL "kgate_cuda_backend"

typedef struct backend_context backend_context;

typedef struct {
    int index;
    bool strict; /* the CPU's costly checks */
    /* NULL when untraced. The CPU device emits its own work here; CUDA's arrives through CUPTI. */
    const collector_api *collector;
} backend_request;

typedef struct {
    char name[256];
    int64_t free_bytes;
    int64_t cache_bytes;        /* the last-level cache */
    int64_t shared_limit_bytes; /* dynamic shared memory that one block may ask for */
    double rough_flops;
} backend_info;

typedef enum { COPY_H2D, COPY_D2H, COPY_D2D } copy_direction;

/* Receives one fact, such as "cudnn_version". Both strings are copied. */
typedef void fact_receiver(void *receiver, const char *key, const char *value);

/* Lends scratch memory from the arena until the library call returns. NULL when there is none. */
typedef struct {
    void *(*borrow)(void *lender, size_t bytes);
    void *lender;
} workspace_source;

typedef struct {
    int version;
    const char *kind;
    /* STATUS_UNAVAILABLE, with the reason, when there is no such device. */
    status (*open)(const backend_request *request, backend_context **context, backend_info *info,
                   failure *why);
    void (*close)(backend_context *context);
    /* Versions of the driver and libraries, and the choices made so far, such as cuDNN engines. */
    void (*describe)(backend_context *context, fact_receiver *receive, void *receiver);

    /* 256-byte aligned device memory, or page-locked host memory. */
    status (*allocate)(backend_context *context, size_t bytes, bool pinned, void **address,
                       failure *why);
    void (*release)(backend_context *context, void *address, bool pinned);
    /* Optional: the arena lends `used_bytes` of a block, or takes it back (0). */
    void (*lend)(backend_context *context, void *address, size_t block_bytes, size_t used_bytes);

    /* These queue work and do not wait. */
    status (*copy)(backend_context *context, copy_direction direction, void *to, const void *from,
                   size_t bytes, failure *why);
    status (*fill)(backend_context *context, void *address, int byte, size_t bytes, failure *why);
    status (*launch)(backend_context *context, const kg_kernel *kernel, const kg_grid *grid,
                     const void *args, failure *why);
    status (*gemm)(backend_context *context, const kg_gemm_args *args, failure *why);
    status (*conv)(backend_context *context, const kg_conv_args *args,
                   const workspace_source *workspace, failure *why);
    status (*wait)(backend_context *context, failure *why);

    void (*range_push)(backend_context *context, const char *name);
    void (*range_pop)(backend_context *context);

    /* Optional, all or none: the device's own clock. Marks are queued; read after a wait. */
    status (*mark_start)(backend_context *context, failure *why);
    status (*mark_stop)(backend_context *context, failure *why);
    status (*marked_ns)(backend_context *context, double *elapsed_ns, failure *why);
    /* Optional: why the clocks are being held down now, or NULL. */
    const char *(*throttling)(backend_context *context);
} device_backend;

extern const device_backend cpu_backend;

/* Output extent of a convolution along one spatial axis. */
static inline int64_t conv_out_size(const kg_conv_args *args, int axis) {
    int64_t padded = args->size[axis] + 2 * args->padding[axis];
    return (padded - args->filter[axis]) / args->stride[axis] + 1;
}

#endif
