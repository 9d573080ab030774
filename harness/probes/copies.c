/* P4 and P6: copies have the right direction and size, and only real waits count as waits. */
#include "base/clock.h"
#include "probes/probe.h"

enum { UNIT_OF_BYTES = 4096, BUFFER_BYTES = 4 * UNIT_OF_BYTES, BATCH = 3 };

typedef struct {
    void *device, *other_device, *pinned;
    char pageable[BUFFER_BYTES];
    cudaEvent_t event;
    cudaStream_t other_stream;
} equipment;

static status equip(probe *p, equipment *kit, failure *why) {
    TRY(probe_start_tracing(p, why));
    TRY(probe_open(p, why));
    TRY(CUDA_CALL(why, cudaMalloc, &kit->device, BUFFER_BYTES));
    TRY(CUDA_CALL(why, cudaMalloc, &kit->other_device, BUFFER_BYTES));
    TRY(CUDA_CALL(why, cudaHostAlloc, &kit->pinned, BUFFER_BYTES, cudaHostAllocDefault));
    TRY(CUDA_CALL(why, cudaEventCreate, &kit->event));
    return CUDA_CALL(why, cudaStreamCreateWithFlags, &kit->other_stream, cudaStreamNonBlocking);
}

static status copy_in_range(probe *p, const char *range, copy_direction direction, void *to,
                            const void *from, size_t units, failure *why) {
    probe_push(p, range);
    TRY(kgate_cuda_backend.copy(p->gpu, direction, to, from, units * UNIT_OF_BYTES, why));
    probe_pop(p);
    return STATUS_OK;
}

/* The call came with CUDA 12.8 and took its present form in 13. */
#if CUDART_VERSION >= 13000
static status copy_batch(probe *p, equipment *kit, failure *why) {
    void *to[BATCH];
    const void *from[BATCH];
    size_t sizes[BATCH];
    for (size_t i = 0; i < BATCH; i++) {
        to[i] = (char *)kit->other_device + i * UNIT_OF_BYTES;
        from[i] = (char *)kit->pinned + i * UNIT_OF_BYTES;
        sizes[i] = UNIT_OF_BYTES / 2;
    }
    struct cudaMemcpyAttributes attributes = {.srcAccessOrder = cudaMemcpySrcAccessOrderStream};
    size_t first = 0;
    probe_push(p, "batch");
    TRY(CUDA_CALL(why, cudaMemcpyBatchAsync, to, from, sizes, BATCH, &attributes, &first, 1,
                  p->gpu->stream));
    probe_pop(p);
    return STATUS_OK;
}
#endif

status probe_copies(probe *p, failure *why) {
    static equipment kit;
    TRY(equip(p, &kit, why));
    memset(kit.pageable, 1, sizeof kit.pageable);
    probe_push(p, "memset");
    TRY(kgate_cuda_backend.fill(p->gpu, kit.device, 2, BUFFER_BYTES, why));
    probe_pop(p);
    TRY(copy_in_range(p, "upload", COPY_H2D, kit.device, kit.pageable, 1, why));
    TRY(copy_in_range(p, "within", COPY_D2D, kit.other_device, kit.device, 3, why));
    TRY(copy_in_range(p, "download", COPY_D2H, kit.pinned, kit.other_device, 2, why));
    TRY(probe_wait(p, why));
    expect_equal(p, 1, ((char *)kit.pinned)[UNIT_OF_BYTES - 1], "the last byte uploaded");
    expect_equal(p, 2, ((char *)kit.pinned)[UNIT_OF_BYTES], "the byte after it");
#if CUDART_VERSION >= 13000
    TRY(copy_batch(p, &kit, why));
#endif
    TRY(probe_finish_tracing(p, why));
    static const struct {
        const char *range, *metric;
        int expected;
    } counts[] = {
        {"memset", "memsets", 1},
        {"memset", "kernels", 0},
        {"upload", "h2d_copies", 1},
        {"upload", "h2d_bytes", UNIT_OF_BYTES},
        {"upload", "pageable_copies", 1},
        {"within", "d2d_copies", 1},
        {"within", "kernels", 0},
        {"download", "d2h_copies", 1},
        {"download", "d2h_bytes", 2 * UNIT_OF_BYTES},
        {"download", "pageable_copies", 0},
#if CUDART_VERSION >= 13000
        {"batch", "h2d_copies", BATCH},
        {"batch", "h2d_bytes", BATCH * UNIT_OF_BYTES / 2},
#endif
    };
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        expect_metric(p, counts[i].range, counts[i].metric, counts[i].expected);
    }
    return STATUS_OK;
}

static cudaError_t sync_device(KG_MAYBE_UNUSED probe *p, KG_MAYBE_UNUSED equipment *kit) {
    return cudaDeviceSynchronize();
}

static cudaError_t sync_stream(probe *p, KG_MAYBE_UNUSED equipment *kit) {
    return cudaStreamSynchronize(p->gpu->stream);
}

static cudaError_t sync_event(KG_MAYBE_UNUSED probe *p, equipment *kit) {
    return cudaEventSynchronize(kit->event);
}

static cudaError_t download_pageable(probe *p, equipment *kit) {
    return cudaMemcpyAsync(kit->pageable, kit->device, 4, cudaMemcpyDeviceToHost, p->gpu->stream);
}

static cudaError_t download_pinned(probe *p, equipment *kit) {
    return cudaMemcpyAsync(kit->pinned, kit->device, 4, cudaMemcpyDeviceToHost, p->gpu->stream);
}

static cudaError_t free_memory(KG_MAYBE_UNUSED probe *p, equipment *kit) {
    cudaError_t error = cudaFree(kit->other_device);
    return error == cudaSuccess ? cudaMalloc(&kit->other_device, BUFFER_BYTES) : error;
}

static cudaError_t order_streams(KG_MAYBE_UNUSED probe *p, equipment *kit) {
    return cudaStreamWaitEvent(kit->other_stream, kit->event, 0);
}

static cudaError_t query_event(KG_MAYBE_UNUSED probe *p, equipment *kit) {
    cudaError_t error = cudaEventQuery(kit->event);
    return error == cudaErrorNotReady ? cudaSuccess : error;
}

typedef struct {
    const char *name;
    cudaError_t (*call)(probe *p, equipment *kit);
    bool stalls;
    int host_syncs;
} waiting_call;

static const waiting_call waiting_calls[] = {
    {"cudaDeviceSynchronize", sync_device, true, 1},
    {"cudaStreamSynchronize", sync_stream, true, 1},
    {"cudaEventSynchronize", sync_event, true, 1},
    {"a pageable download", download_pageable, true, 0},
    {"cudaFree", free_memory, true, 0},
    {"a pinned download", download_pinned, false, 0},
    {"cudaStreamWaitEvent", order_streams, false, 0},
    {"cudaEventQuery", query_event, false, 0},
};

static status time_behind_spin(probe *p, equipment *kit, const waiting_call *entry, int64_t spin_ns,
                               double *taken_ns, failure *why) {
    TRY(probe_spin_for(p, spin_ns, why));
    TRY(CUDA_CALL(why, cudaEventRecord, kit->event, p->gpu->stream));
    probe_push(p, spin_ns ? entry->name : "warm-up");
    int64_t start_ns = clock_now_ns();
    TRY(cuda_check(entry->call(p, kit), entry->name, why));
    *taken_ns = (double)(clock_now_ns() - start_ns);
    probe_pop(p);
    return probe_wait(p, why);
}

status probe_waits(probe *p, failure *why) {
    static equipment kit;
    const int64_t spin_ns = (p->options.quick ? 5 : 50) * NS_PER_MS;
    TRY(equip(p, &kit, why));
    for (size_t i = 0; i < COUNT_OF(waiting_calls); i++) {
        const waiting_call *entry = &waiting_calls[i];
        double taken_ns = 0;
        TRY(time_behind_spin(p, &kit, entry, 0, &taken_ns, why));
        TRY(time_behind_spin(p, &kit, entry, spin_ns, &taken_ns, why));
        expect_time(p, entry->stalls ? 0.9 * (double)spin_ns : 0,
                    entry->stalls ? 1.5 * (double)spin_ns : NS_PER_MS, taken_ns,
                    "%s behind a busy kernel", entry->name);
    }
    TRY(probe_finish_tracing(p, why));
    for (size_t i = 0; i < COUNT_OF(waiting_calls); i++) {
        expect_metric(p, waiting_calls[i].name, "host_syncs", waiting_calls[i].host_syncs);
    }
    return STATUS_OK;
}
