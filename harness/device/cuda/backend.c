/* The CUDA device's table: one stream, its memory, copies, ranges and clock. */
#include "device/cuda/context.h"

#include <stdio.h>
#include <stdlib.h>

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define HAS_NVTX 1
#else
#define HAS_NVTX 0
#endif

enum {
    OLDEST_MAJOR = 8, /* BF16 begins with Ampere */
    /* Dense 16-bit tensor-core work of the slowest supported multiprocessors. */
    FLOPS_PER_CLOCK = 512,
};

static status read_info(int index, backend_info *info, failure *why) {
    struct cudaDeviceProp facts;
    TRY(CUDA_CALL(why, cudaGetDeviceProperties, &facts, index));
    if (facts.major < OLDEST_MAJOR) {
        return FAIL(why, STATUS_UNAVAILABLE,
                    "%s has compute capability %d.%d; kgate's suites need %d.0 or newer",
                    facts.name, facts.major, facts.minor, OLDEST_MAJOR);
    }
    int clock_khz = 0;
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    TRY(CUDA_CALL(why, cudaDeviceGetAttribute, &clock_khz, cudaDevAttrClockRate, index));
    TRY(CUDA_CALL(why, cudaSetDevice, index));
    TRY(CUDA_CALL(why, cudaMemGetInfo, &free_bytes, &total_bytes));
    *info = (backend_info){
        .free_bytes = (int64_t)free_bytes,
        .cache_bytes = facts.l2CacheSize,
        .shared_limit_bytes = (int64_t)facts.sharedMemPerBlockOptin,
        .rough_flops = 1e3 * clock_khz * facts.multiProcessorCount * FLOPS_PER_CLOCK,
    };
    snprintf(info->name, sizeof info->name, "%s", facts.name);
    return STATUS_OK;
}

static void close_device(backend_context *context) {
    if (context->stream) {
        (void)cudaStreamSynchronize(context->stream);
    }
    cuda_conv_close(context);
    cuda_gemm_close(context);
    cuda_kernels_close(context);
    cuda_nvml_close(context);
    if (context->start_mark) {
        (void)cudaEventDestroy(context->start_mark);
    }
    if (context->stop_mark) {
        (void)cudaEventDestroy(context->stop_mark);
    }
    if (context->stream) {
        (void)cudaStreamDestroy(context->stream);
    }
    free(context);
}

static status create_stream(backend_context *context, failure *why) {
    TRY(CUDA_CALL(why, cudaStreamCreateWithFlags, &context->stream, cudaStreamNonBlocking));
    TRY(CUDA_CALL(why, cudaEventCreate, &context->start_mark));
    return CUDA_CALL(why, cudaEventCreate, &context->stop_mark);
}

static status open_device(const backend_request *request, backend_context **opened,
                          backend_info *info, failure *why) {
    int count = 0;
    TRY(cuda_count_devices(&count, why));
    if (request->index < 0 || request->index >= count) {
        return FAIL(why, STATUS_UNAVAILABLE, "there is no GPU %d: the last one is cuda:%d",
                    request->index, count - 1);
    }
    TRY(read_info(request->index, info, why));
    backend_context *context = calloc(1, sizeof *context);
    if (!context) {
        return FAIL_MEMORY(why);
    }
    context->index = request->index;
    context->collector = request->collector;
    status created = create_stream(context, why);
    if (created != STATUS_OK) {
        close_device(context);
        return created;
    }
    *opened = context;
    return STATUS_OK;
}

static void describe_version(const char *key, int version, fact_receiver *receive, void *receiver) {
    char value[32];
    snprintf(value, sizeof value, "%d.%d", version / 1000, version % 1000 / 10);
    receive(receiver, key, value);
}

static void describe(backend_context *context, fact_receiver *receive, void *receiver) {
    int version = 0;
    if (cudaDriverGetVersion(&version) == cudaSuccess) {
        describe_version("cuda_driver_version", version, receive, receiver);
    }
    if (cudaRuntimeGetVersion(&version) == cudaSuccess) {
        describe_version("cuda_runtime_version", version, receive, receiver);
    }
    char value[32];
    int count = 0;
    if (cudaGetDeviceCount(&count) == cudaSuccess) {
        snprintf(value, sizeof value, "%d", count);
        receive(receiver, "visible_gpus", value);
    }
    struct cudaDeviceProp facts;
    if (cudaGetDeviceProperties(&facts, context->index) == cudaSuccess) {
        snprintf(value, sizeof value, "%d.%d", facts.major, facts.minor);
        receive(receiver, "compute_capability", value);
        snprintf(value, sizeof value, "%d", facts.multiProcessorCount);
        receive(receiver, "multiprocessors", value);
        snprintf(value, sizeof value, "%zu", facts.totalGlobalMem);
        receive(receiver, "device_memory_bytes", value);
    }
    cuda_nvml_describe(context, receive, receiver);
    cuda_gemm_describe(context, receive, receiver);
    cuda_conv_describe(context, receive, receiver);
}

static status allocate(KG_MAYBE_UNUSED backend_context *context, size_t bytes, bool pinned,
                       void **address, failure *why) {
    return pinned ? CUDA_CALL(why, cudaHostAlloc, address, bytes, cudaHostAllocDefault)
                  : CUDA_CALL(why, cudaMalloc, address, bytes);
}

static void release(backend_context *context, void *address, bool pinned) {
    /* Queued work may still use the block, and CUDA does not promise that freeing waits. */
    (void)cudaStreamSynchronize(context->stream);
    (void)(pinned ? cudaFreeHost(address) : cudaFree(address));
}

static status copy(backend_context *context, copy_direction direction, void *to, const void *from,
                   size_t bytes, failure *why) {
    static const enum cudaMemcpyKind kinds[] = {[COPY_H2D] = cudaMemcpyHostToDevice,
                                                [COPY_D2H] = cudaMemcpyDeviceToHost,
                                                [COPY_D2D] = cudaMemcpyDeviceToDevice};
    return CUDA_CALL(why, cudaMemcpyAsync, to, from, bytes, kinds[direction], context->stream);
}

static status fill(backend_context *context, void *address, int byte, size_t bytes, failure *why) {
    return CUDA_CALL(why, cudaMemsetAsync, address, byte, bytes, context->stream);
}

static status wait_for_stream(backend_context *context, failure *why) {
    return cuda_check(cudaStreamSynchronize(context->stream), "queued GPU work failed", why);
}

/* Through NVTX, so that Nsight shows the same ranges as the collector. */
static void range_push(KG_MAYBE_UNUSED backend_context *context, const char *name) {
#if HAS_NVTX
    nvtxRangePushA(name);
#else
    if (context->collector) {
        context->collector->range_push(name);
    }
#endif
}

static void range_pop(KG_MAYBE_UNUSED backend_context *context) {
#if HAS_NVTX
    nvtxRangePop();
#else
    if (context->collector) {
        context->collector->range_pop();
    }
#endif
}

static status mark_start(backend_context *context, failure *why) {
    return CUDA_CALL(why, cudaEventRecord, context->start_mark, context->stream);
}

static status mark_stop(backend_context *context, failure *why) {
    return CUDA_CALL(why, cudaEventRecord, context->stop_mark, context->stream);
}

static status marked_ns(backend_context *context, double *elapsed_ns, failure *why) {
    float elapsed_ms = 0;
    TRY(CUDA_CALL(why, cudaEventElapsedTime, &elapsed_ms, context->start_mark, context->stop_mark));
    *elapsed_ns = 1e6 * elapsed_ms;
    return STATUS_OK;
}

const device_backend kgate_cuda_backend = {
    .version = BACKEND_VERSION,
    .kind = "cuda",
    .open = open_device,
    .close = close_device,
    .describe = describe,
    .allocate = allocate,
    .release = release,
    .copy = copy,
    .fill = fill,
    .launch = cuda_launch,
    .gemm = cuda_gemm,
    .conv = cuda_conv,
    .wait = wait_for_stream,
    .range_push = range_push,
    .range_pop = range_pop,
    .mark_start = mark_start,
    .mark_stop = mark_stop,
    .marked_ns = marked_ns,
    .throttling = cuda_throttling,
};
