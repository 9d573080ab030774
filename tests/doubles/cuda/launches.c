/* Every way to launch a kernel. A launch is checked against what nvcc compiled, and then runs as
 * the CPU code of the same name, which the program must export as NAME_entry. */
#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "base/array.h"
#include "dry/gpus.h"
#include "tests/doubles/cuda/fatbin.h"
#include "tests/doubles/cuda/machine.h"

enum {
    MOST_KERNELS = 1024,
    MOST_ARGS_BYTES = 4096,
};

struct CUkern_st {
    const kg_kernel *cpu;
    compiled_kernel compiled;
    size_t dynamic_limit_bytes;
};

typedef struct {
    struct CUkern_st *kernel;
    kg_grid grid;
    _Alignas(16) char args[MOST_ARGS_BYTES];
} graph_node;

struct CUgraph_st {
    ARRAY(graph_node) nodes;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct CUkern_st kernels[MOST_KERNELS];
static size_t kernel_count;

static struct {
    const void *stub;
    void *fatbin;
    const char *name;
} registered;

cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *code,
                                enum cudaJitOption *jitOptions, void **jitOptionsValues,
                                unsigned numJitOptions, enum cudaLibraryOption *libraryOptions,
                                void **libraryOptionValues, unsigned numLibraryOptions) {
    REQUIRE(!jitOptions && !jitOptionsValues && !numJitOptions && !libraryOptions &&
                !libraryOptionValues && !numLibraryOptions,
            "loading options are not modelled");
    REQUIRE(code && fatbin_is_valid(code), "that is no aligned fatbin");
    cupti_feed_end(cupti_feed_begin(__func__));
    *library = (cudaLibrary_t)code;
    return cudaSuccess;
}

cudaError_t cudaLibraryUnload(KG_MAYBE_UNUSED cudaLibrary_t library) {
    return cudaSuccess;
}

static const kg_kernel *cpu_code(const char *name) {
    char symbol[256];
    snprintf(symbol, sizeof symbol, "%s_entry", name);
    const kg_kernel *cpu = dlsym(RTLD_DEFAULT, symbol);
    REQUIRE(cpu, "the program does not export %s", symbol);
    return cpu;
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t *pKernel, cudaLibrary_t library, const char *name) {
    compiled_kernel compiled = fatbin_find(library, name);
    if (compiled.images_with_kernel < compiled.images) {
        return cudaErrorSymbolNotFound;
    }
    const kg_kernel *cpu = cpu_code(name);
    REQUIRE(!compiled.images || compiled.args_bytes == cpu->args_bytes,
            "%s takes %zu bytes under nvcc and %zu on the host", name, compiled.args_bytes,
            cpu->args_bytes);
    pthread_mutex_lock(&lock);
    size_t index = 0;
    while (index < kernel_count && kernels[index].cpu != cpu) {
        index++;
    }
    REQUIRE(index < MOST_KERNELS, "too many kernels");
    if (index == kernel_count) {
        kernels[kernel_count++] =
            (struct CUkern_st){cpu, compiled, DEFAULT_SHARED_BYTES - compiled.static_shared_bytes};
    }
    pthread_mutex_unlock(&lock);
    *pKernel = &kernels[index];
    return cudaSuccess;
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, enum cudaFuncAttribute attr,
                                            int value, KG_MAYBE_UNUSED int device) {
    REQUIRE(attr == cudaFuncAttributeMaxDynamicSharedMemorySize, "attribute %d", attr);
    if ((size_t)value + kernel->compiled.static_shared_bytes > MACHINE_SHARED_LIMIT_BYTES) {
        return cudaErrorInvalidValue;
    }
    kernel->dynamic_limit_bytes = (size_t)value;
    return cudaSuccess;
}

static size_t round_up(size_t value, size_t step) {
    return (value + step - 1) / step * step;
}

static void check_shape(const struct CUkern_st *kernel, const kg_grid *grid) {
    const char *name = kernel->cpu->name;
    kg_dim3 blocks = grid->blocks;
    size_t threads = (size_t)grid->threads.x * grid->threads.y * grid->threads.z;
    REQUIRE(launch_is_possible((cuda_extent){blocks.x, blocks.y, blocks.z},
                               (cuda_extent){grid->threads.x, grid->threads.y, grid->threads.z}),
            "%s: a grid of %u, %u, %u with %zu threads", name, blocks.x, blocks.y, blocks.z,
            threads);
    REQUIRE(grid->shared_bytes <= kernel->dynamic_limit_bytes,
            "%s: %zu bytes of dynamic shared memory, which were not asked for", name,
            grid->shared_bytes);
    /* Registers go to four warps at a time, and to each thread in eights. */
    REQUIRE(round_up(threads, 128) * round_up(kernel->compiled.registers, 8) <= BLOCK_REGISTERS,
            "%s: %zu threads of %zu registers do not fit a multiprocessor", name, threads,
            kernel->compiled.registers);
}

static cudaError_t launch_as(const char *call_name, struct CUkern_st *kernel, dim3 blocks,
                             dim3 threads, void **args, size_t shared_bytes, cudaStream_t stream) {
    cupti_feed_call call = cupti_feed_begin(call_name);
    uint32_t stream_id = machine_stream_id(stream, call_name);
    REQUIRE((uintptr_t)kernel - (uintptr_t)kernels < sizeof kernels, "launching no kernel");
    graph_node node; /* CUDA copies the arguments during the call */
    node.kernel = kernel;
    node.grid =
        (kg_grid){{blocks.x, blocks.y, blocks.z}, {threads.x, threads.y, threads.z}, shared_bytes};
    check_shape(kernel, &node.grid);
    REQUIRE(kernel->cpu->args_bytes <= sizeof node.args, "too many arguments");
    memcpy(node.args, args[0], kernel->cpu->args_bytes);
    if (stream->capture) {
        REQUIRE(ARRAY_APPEND(&stream->capture->nodes, node), "no memory");
    } else {
        machine_launch(kernel->cpu, &node.grid, node.args);
        cupti_feed_kernel(call, stream_id, kernel->cpu->name);
    }
    cupti_feed_end(call);
    return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                             size_t sharedMem, cudaStream_t stream) {
    cudaKernel_t kernel = (cudaKernel_t)func;
    if (func == registered.stub) { /* as nvcc 12 launches */
        cudaLibraryGetKernel(&kernel, registered.fatbin, registered.name);
    }
    return launch_as(__func__, kernel, gridDim, blockDim, args, sharedMem, stream);
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra) {
    REQUIRE(!extra, "extra launch options are not modelled");
    launch_as(__func__, (cudaKernel_t)f, (dim3){gridDimX, gridDimY, gridDimZ},
              (dim3){blockDimX, blockDimY, blockDimZ}, kernelParams, sharedMemBytes, hStream);
    return CUDA_SUCCESS;
}

/* Graphs. An instance is the graph itself, so the graph must outlive it. */

cudaError_t cudaStreamBeginCapture(cudaStream_t stream,
                                   KG_MAYBE_UNUSED enum cudaStreamCaptureMode mode) {
    machine_stream_id(stream, __func__);
    cupti_feed_end(cupti_feed_begin(__func__));
    stream->capture = calloc(1, sizeof *stream->capture);
    return stream->capture ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph) {
    REQUIRE(stream->capture, "no capture was begun");
    cupti_feed_end(cupti_feed_begin(__func__));
    *pGraph = stream->capture;
    stream->capture = NULL;
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                 KG_MAYBE_UNUSED unsigned long long flags) {
    *pGraphExec = (cudaGraphExec_t)graph;
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream) {
    const struct CUgraph_st *graph = (cudaGraph_t)graphExec;
    cupti_feed_call call = cupti_feed_begin(__func__);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const graph_node *node = &graph->nodes.items[i];
        machine_launch(node->kernel->cpu, &node->grid, node->args);
        cupti_feed_kernel(call, machine_stream_id(stream, __func__), node->kernel->cpu->name);
    }
    cupti_feed_end(call);
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(KG_MAYBE_UNUSED cudaGraphExec_t graphExec) {
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    ARRAY_FREE(&graph->nodes);
    free(graph);
    return cudaSuccess;
}

/* What nvcc's host code calls for kernel<<<...>>>(). One such kernel can be registered. Arguments
 * beyond those declared here are ignored. */

void **__cudaRegisterFatBinary(void *wrapper);
void __cudaRegisterFatBinaryEnd(void **handle);
void __cudaUnregisterFatBinary(void **handle);
char __cudaInitModule(void **handle);
void __cudaRegisterFunction(void **handle, const char *stub, char *symbol, const char *name);
unsigned __cudaPushCallConfiguration(dim3 blocks, dim3 threads, size_t shared, cudaStream_t stream);
cudaError_t __cudaPopCallConfiguration(dim3 *blocks, dim3 *threads, size_t *shared, void *stream);
cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *stub);
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 blocks, dim3 threads, void **args,
                               size_t shared, cudaStream_t stream);

static _Thread_local struct {
    dim3 blocks, threads;
    size_t shared_bytes;
    cudaStream_t stream;
} configured;

void **__cudaRegisterFatBinary(void *wrapper) {
    return (void **)wrapper + 1; /* the image's address follows a magic number and a version */
}

void __cudaRegisterFatBinaryEnd(KG_MAYBE_UNUSED void **handle) {
}

void __cudaUnregisterFatBinary(KG_MAYBE_UNUSED void **handle) {
}

char __cudaInitModule(KG_MAYBE_UNUSED void **handle) {
    return 1;
}

void __cudaRegisterFunction(void **handle, const char *stub, KG_MAYBE_UNUSED char *symbol,
                            const char *name) {
    REQUIRE(!registered.stub, "a second kernel with a host stub");
    registered.stub = stub;
    registered.fatbin = *handle;
    registered.name = name;
}

unsigned __cudaPushCallConfiguration(dim3 blocks, dim3 threads, size_t shared,
                                     cudaStream_t stream) {
    configured.blocks = blocks;
    configured.threads = threads;
    configured.shared_bytes = shared;
    configured.stream = stream;
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *blocks, dim3 *threads, size_t *shared, void *stream) {
    *blocks = configured.blocks;
    *threads = configured.threads;
    *shared = configured.shared_bytes;
    *(cudaStream_t *)stream = configured.stream;
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *stub) {
    REQUIRE(stub == registered.stub, "that stub was not registered");
    return cudaLibraryGetKernel(kernel, registered.fatbin, registered.name);
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 blocks, dim3 threads, void **args,
                               size_t shared, cudaStream_t stream) {
    return launch_as("cudaLaunchKernel", kernel, blocks, threads, args, shared, stream);
}
