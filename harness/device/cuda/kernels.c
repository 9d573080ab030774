/* Launches a kg_kernel from the fatbin that its file embeds. */
#include "base/array.h"
#include "device/cuda/context.h"

typedef struct {
    const unsigned char *fatbin;
    cudaLibrary_t library;
} loaded_file;

typedef struct {
    const kg_kernel *kernel;
    cudaKernel_t handle;
    size_t granted_shared_bytes;
} loaded_kernel;

struct kernel_cache {
    ARRAY(loaded_file) files;
    ARRAY(loaded_kernel) kernels;
};

static status explain(cudaError_t error, const char *call, const backend_context *context,
                      failure *why) {
    status outcome = cuda_check(error, call, why);
    struct cudaDeviceProp facts;
    bool lacks_code =
        error == cudaErrorNoKernelImageForDevice || error == cudaErrorUnsupportedPtxVersion;
    if (lacks_code && cudaGetDeviceProperties(&facts, context->index) == cudaSuccess) {
        failure_set(why, "%s; build with CUDA_ARCHS=%d%d", why->message, facts.major, facts.minor);
    }
    return outcome;
}

static status load_file(backend_context *context, const unsigned char *fatbin,
                        cudaLibrary_t *library, failure *why) {
    struct kernel_cache *cache = context->kernels;
    for (size_t i = 0; i < cache->files.count; i++) {
        if (cache->files.items[i].fatbin == fatbin) {
            *library = cache->files.items[i].library;
            return STATUS_OK;
        }
    }
    TRY(explain(cudaLibraryLoadData(library, fatbin, NULL, NULL, 0, NULL, NULL, 0),
                "cudaLibraryLoadData", context, why));
    if (!ARRAY_APPEND(&cache->files, ((loaded_file){fatbin, *library}))) {
        (void)cudaLibraryUnload(*library);
        return FAIL_MEMORY(why);
    }
    return STATUS_OK;
}

static status find_kernel(backend_context *context, const kg_kernel *kernel, loaded_kernel **found,
                          failure *why) {
    if (!context->kernels) {
        context->kernels = calloc(1, sizeof *context->kernels);
    }
    struct kernel_cache *cache = context->kernels;
    if (!cache) {
        return FAIL_MEMORY(why);
    }
    for (size_t i = 0; i < cache->kernels.count; i++) {
        if (cache->kernels.items[i].kernel == kernel) {
            *found = &cache->kernels.items[i];
            return STATUS_OK;
        }
    }
    if (!kernel->fatbin) {
        return FAIL(why, STATUS_UNAVAILABLE,
                    "its file was built for the CPU alone: compile it with nvcc -fatbin and name "
                    "the result in KG_FATBIN");
    }
    cudaLibrary_t library = NULL;
    loaded_kernel fresh = {.kernel = kernel};
    TRY(load_file(context, kernel->fatbin, &library, why));
    TRY(explain(cudaLibraryGetKernel(&fresh.handle, library, kernel->name), "cudaLibraryGetKernel",
                context, why));
    if (!ARRAY_APPEND(&cache->kernels, fresh)) {
        return FAIL_MEMORY(why);
    }
    *found = &cache->kernels.items[cache->kernels.count - 1];
    return STATUS_OK;
}

static dim3 to_dim3(kg_dim3 size) {
    return (dim3){size.x, size.y, size.z};
}

static status launch(backend_context *context, const kg_kernel *kernel, const kg_grid *grid,
                     const void *args, failure *why) {
    loaded_kernel *loaded = NULL;
    TRY(find_kernel(context, kernel, &loaded, why));
    /* The 48 KiB that need no asking include the kernel's static arrays, so always ask. */
    if (grid->shared_bytes > loaded->granted_shared_bytes) {
        TRY(explain(cudaKernelSetAttributeForDevice(loaded->handle,
                                                    cudaFuncAttributeMaxDynamicSharedMemorySize,
                                                    (int)grid->shared_bytes, context->index),
                    "asking for its dynamic shared memory", context, why));
        loaded->granted_shared_bytes = grid->shared_bytes;
    }
    void *parameters[] = {(void *)args};
    return explain(cudaLaunchKernel(loaded->handle, to_dim3(grid->blocks), to_dim3(grid->threads),
                                    parameters, grid->shared_bytes, context->stream),
                   "cudaLaunchKernel", context, why);
}

status cuda_launch(backend_context *context, const kg_kernel *kernel, const kg_grid *grid,
                   const void *args, failure *why) {
    status outcome = launch(context, kernel, grid, args, why);
    if (outcome != STATUS_OK) {
        failure_prefix(why, "kernel %s", kernel->name);
    }
    return outcome;
}

void cuda_kernels_close(backend_context *context) {
    struct kernel_cache *cache = context->kernels;
    if (!cache) {
        return;
    }
    /* The files stay loaded: CUPTI may not have delivered the records that point at their names. */
    ARRAY_FREE(&cache->files);
    ARRAY_FREE(&cache->kernels);
    free(cache);
}
