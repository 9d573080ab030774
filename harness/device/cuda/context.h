/* What the parts of the CUDA plug-in share. Each part makes its state at first use. */
#ifndef KGATE_DEVICE_CUDA_CONTEXT_H
#define KGATE_DEVICE_CUDA_CONTEXT_H

#include <cuda_runtime_api.h>

#include "base/cuda_libraries.h"
#include "device/backend.h"

struct backend_context {
    int index;
    cudaStream_t stream;
    cudaEvent_t start_mark, stop_mark;
    const collector_api *collector;
    struct kernel_cache *kernels;
    struct gemm_state *gemm;
    struct conv_state *conv;
    struct nvml_state *nvml;
};

extern KG_EXPORT const device_backend kgate_cuda_backend;

/* STATUS_UNAVAILABLE, naming `call` and the error, unless it is cudaSuccess. */
status cuda_check(cudaError_t error, const char *call, failure *why);
#define CUDA_CALL(why, function, ...) cuda_check(function(__VA_ARGS__), #function, why)
/* Why no GPU can be used, in plain words. */
status cuda_count_devices(int *count, failure *why);

/* A row for cuda_library_bind. The name is expanded first: cublasCreate is cublasCreate_v2. */
#define CUDA_SYMBOL(table_type, member, function)                                                  \
    { CUDA_QUOTE(function), offsetof(table_type, member), false }
#define CUDA_QUOTE(name) #name

/* The largest power of two, up to `most`, that divides an address. */
static inline uint32_t address_alignment(const void *address, uint32_t most) {
    uintptr_t bits = (uintptr_t)address | most;
    return (uint32_t)(bits & -bits);
}

static inline cudaError_t cuda_release(void *device) {
    return device ? cudaFree(device) : cudaSuccess;
}

status cuda_launch(backend_context *context, const kg_kernel *kernel, const kg_grid *grid,
                   const void *args, failure *why);
void cuda_kernels_close(backend_context *context);

status cuda_gemm(backend_context *context, const kg_gemm_args *args, failure *why);
void cuda_gemm_describe(const backend_context *context, fact_receiver *receive, void *receiver);
void cuda_gemm_close(backend_context *context);

status cuda_conv(backend_context *context, const kg_conv_args *args,
                 const workspace_source *workspace, failure *why);
void cuda_conv_describe(const backend_context *context, fact_receiver *receive, void *receiver);
void cuda_conv_close(backend_context *context);

/* NVML is optional: without it these report nothing. */
const char *cuda_throttling(backend_context *context);
void cuda_nvml_describe(backend_context *context, fact_receiver *receive, void *receiver);
void cuda_nvml_close(backend_context *context);

#endif
