/* Calls about devices, versions and contexts. Each device has one context, its primary one. */
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "dry/core/process.h"
#include "dry/core/properties.h"

enum { DEEPEST_CONTEXTS = 32, HIGHEST_PRIORITY = -5 };

typedef struct {
    atomic_bool active;
} context;

static context contexts[DRY_MOST_GPUS];
/* The stack, the printf buffer and the heap come first. */
static atomic_size_t limits[8] = {1024, 1 << 20, 8 << 20};
static _Thread_local int pushed_over[DEEPEST_CONTEXTS];
static _Thread_local size_t pushed;

DRY_EXPORT cuda_error cuInit(unsigned flags) {
    return process_enter();
}

DRY_EXPORT cuda_error cudaDriverGetVersion(int *version) {
    *version = process_driver_version();
    return CUDA_OK;
}
DRY_ALSO(cudaDriverGetVersion, cuDriverGetVersion);

DRY_EXPORT cuda_error cudaRuntimeGetVersion(int *version) {
    *version = dry_runtime_version();
    return CUDA_OK;
}

DRY_EXPORT cuda_error cuDeviceGetCount(int *count) {
    cuda_error error = process_enter();
    *count = error == CUDA_OK ? process_device_count() : 0;
    return error;
}

DRY_EXPORT cuda_error cudaGetDeviceCount(int *count) {
    return runtime_result(cuDeviceGetCount(count));
}

DRY_EXPORT cuda_error cuDeviceGet(int *device, int ordinal) {
    *device = ordinal;
    return process_enter_device(ordinal);
}

DRY_EXPORT cuda_error cudaGetDevice(int *device) {
    *device = dry_current_device();
    return runtime_result(process_enter());
}
DRY_ALSO(cudaGetDevice, cuCtxGetDevice);
DRY_ALSO(cudaGetDevice, cuCtxGetDevice_v2);

DRY_EXPORT cuda_error cudaSetDevice(int device) {
    CHECK(runtime_result(process_enter_device(device)));
    process_set_device(device);
    contexts[device].active = true;
    return CUDA_OK;
}

DRY_EXPORT cuda_error cuDeviceGetAttribute(int *value, int attribute, int device) {
    CHECK(process_enter_device(device));
    *value = device_attribute(attribute, device);
    return CUDA_OK;
}

DRY_EXPORT cuda_error cudaDeviceGetAttribute(int *value, int attribute, int device) {
    return runtime_result(cuDeviceGetAttribute(value, attribute, device));
}

/* CUDA 12's header gives the call this name, and CUDA 13's the plain one. */
DRY_EXPORT cuda_error cudaGetDeviceProperties_v2(void *properties, int device) {
    CHECK(runtime_result(process_enter_device(device)));
    device_properties(device, 12, properties);
    return CUDA_OK;
}

DRY_EXPORT cuda_error cudaGetDeviceProperties(void *properties, int device) {
    CHECK(runtime_result(process_enter_device(device)));
    device_properties(device, dry_runtime_version() / 1000, properties);
    return CUDA_OK;
}

DRY_EXPORT cuda_error cuDeviceGetName(char *name, int capacity, int device) {
    CHECK(process_enter_device(device));
    snprintf(name, (size_t)capacity, "%s", dry_current_gpu()->name);
    return CUDA_OK;
}

DRY_EXPORT cuda_error cuDeviceGetUuid(unsigned char *uuid, int device) {
    CHECK(process_enter_device(device));
    device_uuid(device, uuid);
    return CUDA_OK;
}
DRY_ALSO(cuDeviceGetUuid, cuDeviceGetUuid_v2);

DRY_EXPORT cuda_error cuDeviceTotalMem_v2(size_t *bytes, int device) {
    *bytes = (size_t)dry_current_gpu()->memory_bytes;
    return process_enter_device(device);
}

DRY_EXPORT cuda_error cuDeviceComputeCapability(int *major, int *minor, int device) {
    *major = dry_current_gpu()->major;
    *minor = dry_current_gpu()->minor;
    return process_enter_device(device);
}

DRY_EXPORT cuda_error cudaDeviceGetPCIBusId(char *id, int capacity, int device) {
    CHECK(runtime_result(process_enter_device(device)));
    snprintf(id, (size_t)capacity, BUS_ID_FORMAT, bus_of(process_physical_device(device)));
    return CUDA_OK;
}
DRY_ALSO(cudaDeviceGetPCIBusId, cuDeviceGetPCIBusId);

DRY_EXPORT cuda_error cudaDeviceCanAccessPeer(int *can, int device, int peer) {
    *can = device != peer;
    CHECK(runtime_result(process_enter_device(device)));
    return runtime_result(process_enter_device(peer));
}
DRY_ALSO(cudaDeviceCanAccessPeer, cuDeviceCanAccessPeer);

DRY_EXPORT cuda_error cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    if (least) {
        *least = 0;
    }
    if (greatest) {
        *greatest = HIGHEST_PRIORITY;
    }
    return runtime_result(process_enter());
}
DRY_ALSO(cudaDeviceGetStreamPriorityRange, cuCtxGetStreamPriorityRange);

DRY_EXPORT cuda_error cudaDeviceGetLimit(size_t *value, unsigned limit) {
    *value = limit < COUNT_OF(limits) ? limits[limit] : 0;
    return runtime_result(process_enter());
}
DRY_ALSO(cudaDeviceGetLimit, cuCtxGetLimit);

DRY_EXPORT cuda_error cudaDeviceSetLimit(unsigned limit, size_t value) {
    if (limit < COUNT_OF(limits)) {
        limits[limit] = value;
    }
    return runtime_result(process_enter());
}
DRY_ALSO(cudaDeviceSetLimit, cuCtxSetLimit);

DRY_EXPORT cuda_error cudaGetDeviceFlags(unsigned *flags) {
    *flags = 0;
    return runtime_result(process_enter());
}
DRY_ALSO(cudaGetDeviceFlags, cuCtxGetFlags);

DRY_EXPORT cuda_error cuDevicePrimaryCtxRetain(context **retained, int device) {
    CHECK(process_enter_device(device));
    contexts[device].active = true;
    *retained = &contexts[device];
    return CUDA_OK;
}

DRY_EXPORT cuda_error cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active) {
    CHECK(process_enter_device(device));
    *flags = 0;
    *active = contexts[device].active || device == dry_current_device();
    return CUDA_OK;
}

DRY_EXPORT cuda_error cuCtxGetCurrent(context **current) {
    return cuDevicePrimaryCtxRetain(current, dry_current_device());
}

DRY_EXPORT cuda_error cuCtxSetCurrent(context *current) {
    return current ? cudaSetDevice((int)(current - contexts)) : CUDA_OK;
}

DRY_EXPORT cuda_error cuCtxPushCurrent_v2(context *current) {
    if (pushed == DEEPEST_CONTEXTS) {
        return refuse_unmodelled("cuCtxPushCurrent, so many times over");
    }
    pushed_over[pushed++] = dry_current_device();
    return cuCtxSetCurrent(current);
}

DRY_EXPORT cuda_error cuCtxPopCurrent_v2(context **popped) {
    if (popped) {
        *popped = &contexts[dry_current_device()];
    }
    return pushed > 0 ? cudaSetDevice(pushed_over[--pushed]) : CUDA_OK;
}

DRY_EXPORT cuda_error cuCtxCreate_v2(context **made, unsigned flags, int device) {
    CHECK(cuDevicePrimaryCtxRetain(made, device));
    return cuCtxPushCurrent_v2(*made);
}

DRY_EXPORT cuda_error cuCtxCreate_v4(context **made, void *limits_wanted, unsigned flags,
                                     int device) {
    return cuCtxCreate_v2(made, flags, device);
}

DRY_EXPORT cuda_error cuCtxGetId(context *of, unsigned long long *id) {
    *id = 1 + (unsigned long long)(of ? of - contexts : dry_current_device());
    return process_enter();
}

DRY_EXPORT cuda_error cuCtxGetApiVersion(context *of, unsigned *version) {
    *version = 3020;
    return process_enter();
}

/* The driver has no log, so the callback is never called. */
DRY_EXPORT cuda_error cuLogsRegisterCallback(void *callback, void *argument, void **handle) {
    SET_IF_WANTED(handle, contexts);
    return CUDA_OK;
}
DRY_ALSO(cuLogsRegisterCallback, cudaLogsRegisterCallback);

/* These tune a device, and change nothing that a dry run counts. */
static cuda_error ignore(void) {
    return process_enter();
}
DRY_ALSO(ignore, cudaInitDevice);
DRY_ALSO(ignore, cudaSetDeviceFlags);
DRY_ALSO(ignore, cudaDeviceSetCacheConfig);
DRY_ALSO(ignore, cudaDeviceSetSharedMemConfig);
DRY_ALSO(ignore, cudaDeviceEnablePeerAccess);
DRY_ALSO(ignore, cudaDeviceDisablePeerAccess);
DRY_ALSO(ignore, cudaCtxResetPersistingL2Cache);
DRY_ALSO(ignore, cudaProfilerStart);
DRY_ALSO(ignore, cudaProfilerStop);
DRY_ALSO(ignore, cudaLogsUnregisterCallback);
DRY_ALSO(ignore, cuLogsUnregisterCallback);
DRY_ALSO(ignore, cuProfilerStart);
DRY_ALSO(ignore, cuProfilerStop);
DRY_ALSO(ignore, cuCtxEnablePeerAccess);
DRY_ALSO(ignore, cuCtxDestroy_v2);
DRY_ALSO(ignore, cuDevicePrimaryCtxRelease_v2);
DRY_ALSO(ignore, cuDevicePrimaryCtxSetFlags_v2);
