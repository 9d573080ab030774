/* The calls that allocate, free and ask about memory. */
#include "dry/core/memory.h"
#include "dry/core/streams.h"

enum { PITCH_ALIGNMENT = 512 };

static cuda_error allocate(const char *call, void **start, size_t bytes, memory_kind kind) {
    CHECK(process_enter());
    work_note_call(call);
    return memory_allocate(
        (memory_region){NULL, bytes, kind, dry_current_device(), kind == MEMORY_DEVICE}, start);
}

static cuda_error allocate_now(const char *call, void **start, size_t bytes, memory_kind kind) {
    CHECK(capture_check_blocking());
    return allocate(call, start, bytes, kind);
}

static cuda_error release(const char *call, void *start) {
    CHECK(process_enter());
    work_note_call(call);
    return memory_release(start);
}

DRY_EXPORT cuda_error cuMemAlloc_v2(void **start, size_t bytes) {
    return allocate_now("cuMemAlloc", start, bytes, MEMORY_DEVICE);
}

DRY_EXPORT cuda_error cudaMalloc(void **start, size_t bytes) {
    return runtime_result(allocate_now("cudaMalloc", start, bytes, MEMORY_DEVICE));
}

DRY_EXPORT cuda_error cudaMallocPitch(void **start, size_t *pitch, size_t width, size_t height) {
    *pitch = (width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
    return cudaMalloc(start, *pitch * height);
}
DRY_ALSO(cudaMallocPitch, cuMemAllocPitch_v2);

/* It may exceed the device's memory, so it is not charged. */
DRY_EXPORT cuda_error cudaMallocManaged(void **start, size_t bytes) {
    return runtime_result(allocate_now("cudaMallocManaged", start, bytes, MEMORY_MANAGED));
}
DRY_ALSO(cudaMallocManaged, cuMemAllocManaged);

DRY_EXPORT cuda_error cudaMallocAsync(void **start, size_t bytes) {
    return runtime_result(allocate("cudaMallocAsync", start, bytes, MEMORY_DEVICE));
}
DRY_ALSO(cudaMallocAsync, cudaMallocFromPoolAsync);
DRY_ALSO(cudaMallocAsync, cuMemAllocAsync);
DRY_ALSO(cudaMallocAsync, cuMemAllocFromPoolAsync);

DRY_EXPORT cuda_error cudaHostAlloc(void **start, size_t bytes) {
    return runtime_result(allocate_now("cudaHostAlloc", start, bytes, MEMORY_PINNED));
}
DRY_ALSO(cudaHostAlloc, cudaMallocHost);
DRY_ALSO(cudaHostAlloc, cuMemHostAlloc);
DRY_ALSO(cudaHostAlloc, cuMemAllocHost_v2);

DRY_EXPORT cuda_error cudaFree(void *start) {
    return runtime_result(release("cudaFree", start));
}
DRY_ALSO(cudaFree, cuMemFree_v2);

DRY_EXPORT cuda_error cudaFreeAsync(void *start) {
    return runtime_result(release("cudaFreeAsync", start));
}
DRY_ALSO(cudaFreeAsync, cuMemFreeAsync);

DRY_EXPORT cuda_error cudaFreeHost(void *start) {
    return runtime_result(release("cudaFreeHost", start));
}
DRY_ALSO(cudaFreeHost, cuMemFreeHost);

DRY_EXPORT cuda_error cudaDeviceReset(void) {
    CHECK(runtime_result(process_enter()));
    memory_reset(dry_current_device());
    return CUDA_OK;
}

DRY_EXPORT cuda_error cudaHostRegister(void *start, size_t bytes) {
    CHECK(runtime_result(process_enter()));
    return runtime_result(memory_pin(start, bytes));
}
DRY_ALSO(cudaHostRegister, cuMemHostRegister_v2);

DRY_EXPORT cuda_error cudaHostUnregister(void *start) {
    return runtime_result(memory_unpin(start));
}
DRY_ALSO(cudaHostUnregister, cuMemHostUnregister);

DRY_EXPORT cuda_error cudaHostGetDevicePointer(void **on_device, void *on_host) {
    *on_device = on_host;
    return runtime_result(memory_find(on_host).kind == MEMORY_PINNED ? CUDA_OK
                                                                     : CUDA_INVALID_VALUE);
}
DRY_ALSO(cudaHostGetDevicePointer, cuMemHostGetDevicePointer_v2);

DRY_EXPORT cuda_error cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    int64_t total = dry_current_gpu()->memory_bytes;
    CHECK(runtime_result(process_enter()));
    SET_IF_WANTED(free_bytes, (size_t)(total - memory_used(dry_current_device())));
    SET_IF_WANTED(total_bytes, (size_t)total);
    return CUDA_OK;
}
DRY_ALSO(cudaMemGetInfo, cuMemGetInfo_v2);

DRY_EXPORT cuda_error cudaPointerGetAttributes(pointer_facts *facts, const void *address) {
    enum { NO_DEVICE = -2 };
    CHECK(runtime_result(process_enter()));
    memory_region region = memory_find(address);
    *facts = (pointer_facts){(int)region.kind, region.start ? region.device : NO_DEVICE,
                             region.start ? address : NULL,
                             region.kind == MEMORY_DEVICE ? NULL : address};
    return CUDA_OK;
}

DRY_EXPORT cuda_error cuMemGetAddressRange_v2(void **start, size_t *bytes, const void *address) {
    memory_region region = memory_find(address);
    SET_IF_WANTED(start, region.start);
    SET_IF_WANTED(bytes, region.bytes);
    return region.start ? CUDA_OK : CUDA_NOT_FOUND;
}

static cuda_error describe(memory_region region, void *address, int attribute, void *value) {
    enum { TYPE = 2, ON_DEVICE, ON_HOST, IS_MANAGED = 8, DEVICE, RANGE_START = 11, RANGE_BYTES };
    switch (attribute) {
    case TYPE:
        *(unsigned *)value = region.kind == MEMORY_MANAGED ? MEMORY_DEVICE : region.kind;
        return CUDA_OK;
    case ON_DEVICE:
        *(void **)value = region.start ? address : NULL;
        return CUDA_OK;
    case ON_HOST:
        *(void **)value = region.kind == MEMORY_DEVICE ? NULL : address;
        return CUDA_OK;
    case IS_MANAGED:
        *(bool *)value = region.kind == MEMORY_MANAGED;
        return CUDA_OK;
    case DEVICE:
        *(int *)value = region.device;
        return CUDA_OK;
    case RANGE_START:
        *(void **)value = region.start;
        return CUDA_OK;
    case RANGE_BYTES:
        *(size_t *)value = region.bytes;
        return CUDA_OK;
    default:
        return refuse_unmodelled("cuPointerGetAttribute, with this attribute");
    }
}

DRY_EXPORT cuda_error cuPointerGetAttribute(void *value, int attribute, void *address) {
    memory_region region = memory_find(address);
    return region.start ? describe(region, address, attribute, value) : CUDA_INVALID_VALUE;
}

DRY_EXPORT cuda_error cuPointerGetAttributes(unsigned count, const int *attributes, void **values,
                                             void *address) {
    for (unsigned i = 0; i < count; i++) {
        CHECK(describe(memory_find(address), address, attributes[i], values[i]));
    }
    return CUDA_OK;
}

/* The other process gets memory of the same size, and none of its content. */
DRY_EXPORT cuda_error cudaIpcGetMemHandle(ipc_handle *handle, void *start) {
    memory_region region = memory_find(start);
    *handle = (ipc_handle){0};
    memcpy(handle->bytes, &region.bytes, sizeof region.bytes);
    return runtime_result(region.kind == MEMORY_DEVICE ? CUDA_OK : CUDA_INVALID_VALUE);
}

DRY_EXPORT cuda_error cudaIpcOpenMemHandle(void **start, ipc_handle handle) {
    memory_region wanted = {.kind = MEMORY_DEVICE, .device = dry_current_device()};
    memcpy(&wanted.bytes, handle.bytes, sizeof wanted.bytes);
    CHECK(runtime_result(process_enter()));
    return runtime_result(memory_allocate(wanted, start));
}

DRY_EXPORT cuda_error cudaIpcCloseMemHandle(void *start) {
    return runtime_result(memory_release(start));
}

/* A device has one pool, which keeps nothing back. */
static char pools[DRY_MOST_GPUS];

DRY_EXPORT cuda_error cudaDeviceGetDefaultMemPool(char **handle, int device) {
    CHECK(runtime_result(process_enter_device(device)));
    *handle = &pools[device];
    return CUDA_OK;
}
DRY_ALSO(cudaDeviceGetDefaultMemPool, cudaDeviceGetMemPool);
DRY_ALSO(cudaDeviceGetDefaultMemPool, cuDeviceGetDefaultMemPool);

DRY_EXPORT cuda_error cudaMemPoolCreate(char **handle, const allocation_request *request) {
    return cudaDeviceGetDefaultMemPool(handle, request->device);
}

DRY_EXPORT cuda_error cudaMemPoolGetAttribute(const char *handle, int attribute, void *value) {
    enum { RELEASE_THRESHOLD = 4 };
    if (attribute < RELEASE_THRESHOLD) {
        *(int *)value = 1;
    } else {
        *(int64_t *)value = attribute == RELEASE_THRESHOLD ? 0 : memory_used((int)(handle - pools));
    }
    return CUDA_OK;
}

/* These are hints about where memory lies. */
static cuda_error ignore(void) {
    return process_enter();
}
DRY_ALSO(ignore, cudaMemPoolDestroy);
DRY_ALSO(ignore, cudaMemPoolSetAttribute);
DRY_ALSO(ignore, cudaMemPoolSetAccess);
DRY_ALSO(ignore, cudaMemPoolTrimTo);
DRY_ALSO(ignore, cudaMemAdvise);
DRY_ALSO(ignore, cudaMemAdvise_v2);
DRY_ALSO(ignore, cudaMemPrefetchAsync);
DRY_ALSO(ignore, cudaMemPrefetchAsync_v2);
DRY_ALSO(ignore, cudaStreamAttachMemAsync);
DRY_ALSO(ignore, cuMemSetAccess);
