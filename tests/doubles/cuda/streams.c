/* The runtime's streams, events, memory and copies. */
#include <stdatomic.h>
#include <stdlib.h>

#include "base/clock.h"
#include "tests/doubles/cuda/machine.h"

struct CUevent_st {
    int64_t recorded_ns; /* 0 until it is recorded */
    uint64_t epoch;
};

static cudaError_t end(cupti_feed_call call) {
    cupti_feed_end(call);
    return cudaSuccess;
}

static cudaError_t wait_as(const char *name) {
    cupti_feed_call call = cupti_feed_begin(name);
    machine_wait();
    return end(call);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, KG_MAYBE_UNUSED unsigned flags) {
    static atomic_uint last_id = 12;
    *pStream = calloc(1, sizeof **pStream);
    REQUIRE(*pStream, "no memory");
    (*pStream)->id = ++last_id;
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    machine_stream_id(stream, __func__);
    free(stream);
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    machine_stream_id(stream, __func__);
    return wait_as(__func__);
}

cudaError_t cudaDeviceSynchronize(void) {
    return wait_as(__func__);
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    *event = calloc(1, sizeof **event);
    return *event ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    REQUIRE(event, "destroying no event");
    free(event);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    cupti_feed_call call = cupti_feed_begin(__func__);
    machine_stream_id(stream, __func__);
    *event = (struct CUevent_st){machine_now_ns(), machine_epoch()};
    return end(call);
}

cudaError_t cudaEventSynchronize(KG_MAYBE_UNUSED cudaEvent_t event) {
    return wait_as(__func__);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    cupti_feed_end(cupti_feed_begin(__func__));
    return event->epoch < machine_epoch() ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    machine_stream_id(stream, __func__);
    REQUIRE(event->recorded_ns && flags == 0, "waiting for an event that was not recorded");
    return end(cupti_feed_begin(__func__));
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end) {
    REQUIRE(start->recorded_ns && end->recorded_ns, "timing an event that was not recorded");
    REQUIRE(start->epoch < machine_epoch() && end->epoch < machine_epoch(),
            "timing an event before waiting for it");
    *ms = (float)(end->recorded_ns - start->recorded_ns) * 1e-6F;
    return cudaSuccess;
}

static cudaError_t allocate_as(const char *name, void **address, size_t bytes, bool pinned) {
    cupti_feed_call call = cupti_feed_begin(name);
    *address = machine_allocate(bytes, pinned);
    cupti_feed_end(call);
    return *address ? cudaSuccess : cudaErrorMemoryAllocation;
}

static cudaError_t release_as(const char *name, void *address, bool pinned) {
    cupti_feed_call call = cupti_feed_begin(name);
    machine_release(address, pinned);
    return end(call);
}

cudaError_t cudaMalloc(void **devPtr, size_t size) {
    return allocate_as(__func__, devPtr, size, false);
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags) {
    REQUIRE(flags == cudaHostAllocDefault, "cudaHostAlloc flags %u are not modelled", flags);
    return allocate_as(__func__, pHost, size, true);
}

cudaError_t cudaFree(void *devPtr) {
    return release_as(__func__, devPtr, false);
}

cudaError_t cudaFreeHost(void *ptr) {
    return release_as(__func__, ptr, true);
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
    *free = (size_t)machine_free_bytes();
    *total = 80ULL << 30;
    return cudaSuccess;
}

static void copy(cupti_feed_call call, void *to, const void *from, size_t bytes,
                 enum cudaMemcpyKind kind, cudaStream_t stream) {
    cupti_feed_memory source = machine_memory(from, bytes, "a copy's source");
    cupti_feed_memory target = machine_memory(to, bytes, "a copy's destination");
    REQUIRE(source == CUPTI_FEED_DEVICE || target == CUPTI_FEED_DEVICE, "a copy within the host");
    copy_direction direction = source != CUPTI_FEED_DEVICE   ? COPY_H2D
                               : target != CUPTI_FEED_DEVICE ? COPY_D2H
                                                             : COPY_D2D;
    enum cudaMemcpyKind right = direction == COPY_H2D   ? cudaMemcpyHostToDevice
                                : direction == COPY_D2H ? cudaMemcpyDeviceToHost
                                                        : cudaMemcpyDeviceToDevice;
    REQUIRE(kind == right || kind == cudaMemcpyDefault, "a copy of kind %d, not %d", kind, right);
    machine_copy(direction, to, from, bytes);
    cupti_feed_copy(call, machine_stream_id(stream, "a copy"), source, target, bytes);
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    cupti_feed_call call = cupti_feed_begin(__func__);
    copy(call, dst, src, count, kind, stream);
    return end(call);
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemcpyBatchAsync(void *const *dsts, const void *const *srcs, const size_t *sizes,
                                 size_t count, struct cudaMemcpyAttributes *attrs,
                                 size_t *attrsIdxs, size_t numAttrs, cudaStream_t stream) {
    cupti_feed_call call = cupti_feed_begin(__func__);
    REQUIRE(numAttrs == 1 && attrsIdxs[0] == 0 &&
                attrs->srcAccessOrder == cudaMemcpySrcAccessOrderStream,
            "a batch needs attributes from its first copy on");
    for (size_t i = 0; i < count; i++) {
        copy(call, dsts[i], srcs[i], sizes[i], cudaMemcpyDefault, stream);
    }
    return end(call);
}
#endif

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream) {
    cupti_feed_call call = cupti_feed_begin(__func__);
    machine_require_device(devPtr, count, 1, "a memset's destination");
    machine_fill(devPtr, value, count);
    cupti_feed_memset(call, machine_stream_id(stream, __func__), count);
    return end(call);
}
