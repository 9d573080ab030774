/* The few types and numbers of CUDA's binary interface that the stand-in needs, so that it builds
 * with no toolkit. The tests hold them against NVIDIA's headers. The runtime and the driver share
 * their handles and, for every error here, its number. */
#ifndef KGATE_DRY_CORE_ABI_H
#define KGATE_DRY_CORE_ABI_H

#include "dry/gpus.h"

typedef enum {
    CUDA_OK = 0,
    CUDA_INVALID_VALUE = 1,
    CUDA_OUT_OF_MEMORY = 2,
    CUDA_NOT_INITIALIZED = 3,
    CUDA_INVALID_CONFIGURATION = 9,
    CUDA_INVALID_SYMBOL = 13,
    CUDA_INVALID_FUNCTION = 98,
    CUDA_NO_DEVICE = 100,
    CUDA_INVALID_DEVICE = 101,
    CUDA_INVALID_HANDLE = 400,
    CUDA_ILLEGAL_STATE = 401,
    CUDA_NOT_FOUND = 500,
    CUDA_ALREADY_REGISTERED = 712,
    CUDA_NOT_REGISTERED = 713,
    CUDA_NOT_SUPPORTED = 801,
    CUDA_CAPTURE_UNSUPPORTED = 900,
    CUDA_CAPTURE_INVALIDATED = 901,
    CUDA_CAPTURE_UNMATCHED = 903,
    CUDA_CAPTURED_EVENT = 907,
    CUDA_GRAPH_UPDATE_FAILED = 910,
} cuda_error;

/* The start of cudaLaunchConfig_t. */
typedef struct {
    cuda_extent grid, block;
    size_t shared_bytes;
    void *stream;
} runtime_launch;

/* The start of CUlaunchConfig. */
typedef struct {
    cuda_extent grid, block;
    unsigned shared_bytes;
    void *stream;
} driver_launch;

/* cudaFuncAttributes, without its reserved end. */
typedef struct {
    size_t shared_bytes, constant_bytes, local_bytes;
    int most_threads, registers, ptx_version, binary_version, cache_mode;
    int most_dynamic_shared_bytes, carveout;
    int clusters[6];
} function_facts;

/* The start of cudaPointerAttributes. */
typedef struct {
    int type, device;
    const void *on_device, *on_host;
} pointer_facts;

/* The start of CUmemAllocationProp. */
typedef struct {
    int type, handle_types, location_type, device;
} allocation_request;

/* cudaIpcMemHandle_t and cudaIpcEventHandle_t, whose content is ours to choose. */
typedef struct {
    char bytes[64];
} ipc_handle;

#endif
