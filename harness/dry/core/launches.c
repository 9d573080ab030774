/* Launches, and what programs ask about a kernel before one. */
#include "dry/core/modules.h"
#include "dry/core/streams.h"

/* The code is never read. So few registers limit no launch. */
enum { ASSUMED_REGISTERS = 32, DEEPEST_CONFIGURATIONS = 16, TENSOR_MAP_BYTES = 128 };
enum { DYNAMIC_SHARED_ATTRIBUTE = 8 };

/* The arguments of a <<<...>>> may themselves launch. */
static _Thread_local runtime_launch configurations[DEEPEST_CONFIGURATIONS];
static _Thread_local size_t configured;

static cuda_error launch(const char *call, const void *function, runtime_launch shape) {
    const device_symbol *kernel = symbol_find(function);
    if (!kernel) {
        return refuse_unmodelled("the launch of a kernel that was registered with another runtime");
    }
    if (!launch_is_possible(shape.grid, shape.block)) {
        return CUDA_INVALID_CONFIGURATION;
    }
    if (shape.shared_bytes > (size_t)kernel->most_dynamic_shared_bytes) {
        return CUDA_INVALID_VALUE;
    }
    return stream_submit(call, shape.stream, &(work_item){EVENT_KERNEL, .name = kernel->name}, 1);
}

DRY_EXPORT cuda_error cudaLaunchKernel(const void *function, cuda_extent grid, cuda_extent block,
                                       void **arguments, size_t shared_bytes, void *stream) {
    return runtime_result(
        launch("cudaLaunchKernel", function, (runtime_launch){grid, block, shared_bytes, stream}));
}
DRY_ALSO(cudaLaunchKernel, cudaLaunchCooperativeKernel);

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
DRY_ALSO(cudaLaunchKernel, __cudaLaunchKernel);

DRY_EXPORT unsigned __cudaPushCallConfiguration(cuda_extent grid, cuda_extent block,
                                                size_t shared_bytes, void *stream) {
    if (configured == DEEPEST_CONFIGURATIONS) {
        return runtime_result(refuse_unmodelled("launches that are nested so deeply"));
    }
    configurations[configured++] = (runtime_launch){grid, block, shared_bytes, stream};
    return CUDA_OK;
}

DRY_EXPORT cuda_error __cudaPopCallConfiguration(cuda_extent *grid, cuda_extent *block,
                                                 size_t *shared_bytes, void **stream) {
    if (configured == 0) {
        return runtime_result(CUDA_INVALID_CONFIGURATION);
    }
    runtime_launch shape = configurations[--configured];
    *grid = shape.grid;
    *block = shape.block;
    *shared_bytes = shape.shared_bytes;
    *stream = shape.stream;
    return CUDA_OK;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

DRY_EXPORT cuda_error cudaLaunchKernelExC(const runtime_launch *shape, const void *function) {
    return runtime_result(launch("cudaLaunchKernelExC", function, *shape));
}

DRY_EXPORT cuda_error cuLaunchKernel(const void *function, unsigned grid_x, unsigned grid_y,
                                     unsigned grid_z, unsigned block_x, unsigned block_y,
                                     unsigned block_z, unsigned shared_bytes, void *stream) {
    runtime_launch shape = {
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream};
    return launch("cuLaunchKernel", function, shape);
}
DRY_ALSO(cuLaunchKernel, cuLaunchCooperativeKernel);

DRY_EXPORT cuda_error cuLaunchKernelEx(const driver_launch *shape, const void *function) {
    return launch("cuLaunchKernelEx", function,
                  (runtime_launch){shape->grid, shape->block, shape->shared_bytes, shape->stream});
}

static cuda_error describe(const void *function, function_facts *facts) {
    CHECK(process_enter());
    const device_symbol *kernel = symbol_find(function);
    if (!kernel) {
        return CUDA_INVALID_FUNCTION;
    }
    int architecture = 10 * dry_current_gpu()->major + dry_current_gpu()->minor;
    *facts = (function_facts){
        .most_threads = MOST_THREADS_PER_BLOCK,
        .registers = ASSUMED_REGISTERS,
        .ptx_version = architecture,
        .binary_version = architecture,
        .most_dynamic_shared_bytes = kernel->most_dynamic_shared_bytes,
        .carveout = -1,
    };
    return CUDA_OK;
}

DRY_EXPORT cuda_error cudaFuncGetAttributes(function_facts *facts, const void *function) {
    return runtime_result(describe(function, facts));
}

DRY_EXPORT cuda_error cuFuncGetAttribute(int *value, unsigned attribute, const void *function) {
    function_facts facts;
    CHECK(describe(function, &facts));
    const int values[] = {
        [0] = facts.most_threads,
        [4] = facts.registers,
        [5] = facts.ptx_version,
        [6] = facts.binary_version,
        [DYNAMIC_SHARED_ATTRIBUTE] = facts.most_dynamic_shared_bytes,
    };
    *value = attribute < COUNT_OF(values) ? values[attribute] : 0;
    return CUDA_OK;
}
DRY_ALSO(cuFuncGetAttribute, cuKernelGetAttribute);

DRY_EXPORT cuda_error cuFuncSetAttribute(const void *function, int attribute, int value) {
    device_symbol *kernel = symbol_find(function);
    if (!kernel) {
        return CUDA_INVALID_FUNCTION;
    }
    if (attribute == DYNAMIC_SHARED_ATTRIBUTE) {
        if (value < 0 || value > dry_current_gpu()->shared_bytes_per_block) {
            return CUDA_INVALID_VALUE;
        }
        kernel->most_dynamic_shared_bytes = value;
    }
    return CUDA_OK;
}

DRY_EXPORT cuda_error cudaFuncSetAttribute(const void *function, int attribute, int value) {
    return runtime_result(cuFuncSetAttribute(function, attribute, value));
}
DRY_ALSO(cudaFuncSetAttribute, cudaKernelSetAttributeForDevice);

DRY_EXPORT cuda_error cuKernelSetAttribute(int attribute, int value, const void *kernel) {
    return cuFuncSetAttribute(kernel, attribute, value);
}

DRY_EXPORT cuda_error cudaFuncGetName(const char **name, const void *function) {
    const device_symbol *kernel = symbol_find(function);
    *name = kernel ? kernel->name : NULL;
    return runtime_result(kernel ? CUDA_OK : CUDA_INVALID_FUNCTION);
}
DRY_ALSO(cudaFuncGetName, cuFuncGetName);
DRY_ALSO(cudaFuncGetName, cuKernelGetName);

static int least(int a, int b) {
    return a < b ? a : b;
}

DRY_EXPORT cuda_error cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks,
                                                                    const void *function,
                                                                    int threads,
                                                                    size_t shared_bytes) {
    const dry_gpu *gpu = dry_current_gpu();
    if (threads <= 0) {
        return runtime_result(CUDA_INVALID_VALUE);
    }
    size_t by_memory =
        (size_t)gpu->shared_bytes_per_multiprocessor / (shared_bytes + RESERVED_SHARED_BYTES);
    *blocks = least(least(gpu->blocks_per_multiprocessor, (int)by_memory),
                    gpu->threads_per_multiprocessor / threads);
    return CUDA_OK;
}
DRY_ALSO(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
         cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags);
DRY_ALSO(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
         cuOccupancyMaxActiveBlocksPerMultiprocessor);
DRY_ALSO(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
         cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags);

DRY_EXPORT cuda_error cuOccupancyMaxPotentialBlockSize(int *blocks, int *threads,
                                                       const void *function, void *shared_for,
                                                       size_t shared_bytes, int limit) {
    *threads = limit > 0 ? least(limit, MOST_THREADS_PER_BLOCK) : MOST_THREADS_PER_BLOCK;
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, *threads, shared_bytes));
    *blocks *= dry_current_gpu()->multiprocessors;
    return CUDA_OK;
}

/* As for clusters of two blocks, each of which fills a multiprocessor. */
DRY_EXPORT cuda_error cudaOccupancyMaxActiveClusters(int *clusters) {
    *clusters = dry_current_gpu()->multiprocessors / 2;
    return CUDA_OK;
}
DRY_ALSO(cudaOccupancyMaxActiveClusters, cuOccupancyMaxActiveClusters);

/* Only a kernel would read it. */
DRY_EXPORT cuda_error cuTensorMapEncodeTiled(void *map) {
    memset(map, 0, TENSOR_MAP_BYTES);
    return CUDA_OK;
}
DRY_ALSO(cuTensorMapEncodeTiled, cuTensorMapEncodeIm2col);

static cuda_error ignore(void) {
    return CUDA_OK;
}
DRY_ALSO(ignore, cudaFuncSetCacheConfig);
DRY_ALSO(ignore, cudaFuncSetSharedMemConfig);
DRY_ALSO(ignore, cuFuncSetCacheConfig);
DRY_ALSO(ignore, cuFuncLoad);
DRY_ALSO(ignore, cuTensorMapReplaceAddress);
