/* Holds the stand-in's own declarations, and its answers about a device, against NVIDIA's headers.
 * It builds with those of CUDA 12 or 13. */
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <string.h>

#include "dry/core/abi.h"

#define SAME_ERROR(ours, runtime, driver)                                                          \
    _Static_assert((int)(ours) == (int)(runtime) && (int)(ours) == (int)(driver), #ours)
SAME_ERROR(CUDA_OUT_OF_MEMORY, cudaErrorMemoryAllocation, CUDA_ERROR_OUT_OF_MEMORY);
SAME_ERROR(CUDA_NOT_INITIALIZED, cudaErrorInitializationError, CUDA_ERROR_NOT_INITIALIZED);
SAME_ERROR(CUDA_NO_DEVICE, cudaErrorNoDevice, CUDA_ERROR_NO_DEVICE);
SAME_ERROR(CUDA_INVALID_DEVICE, cudaErrorInvalidDevice, CUDA_ERROR_INVALID_DEVICE);
SAME_ERROR(CUDA_INVALID_HANDLE, cudaErrorInvalidResourceHandle, CUDA_ERROR_INVALID_HANDLE);
SAME_ERROR(CUDA_ILLEGAL_STATE, cudaErrorIllegalState, CUDA_ERROR_ILLEGAL_STATE);
SAME_ERROR(CUDA_NOT_FOUND, cudaErrorSymbolNotFound, CUDA_ERROR_NOT_FOUND);
SAME_ERROR(CUDA_NOT_SUPPORTED, cudaErrorNotSupported, CUDA_ERROR_NOT_SUPPORTED);
SAME_ERROR(CUDA_CAPTURED_EVENT, cudaErrorCapturedEvent, CUDA_ERROR_CAPTURED_EVENT);
SAME_ERROR(CUDA_CAPTURE_UNMATCHED, cudaErrorStreamCaptureUnmatched,
           CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
SAME_ERROR(CUDA_GRAPH_UPDATE_FAILED, cudaErrorGraphExecUpdateFailure,
           CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);

#define SAME_PLACE(ours, field, theirs, their_field)                                               \
    _Static_assert(offsetof(ours, field) == offsetof(theirs, their_field) &&                       \
                       sizeof(ours) <= sizeof(theirs),                                             \
                   #ours)
SAME_PLACE(runtime_launch, stream, cudaLaunchConfig_t, stream);
SAME_PLACE(driver_launch, stream, CUlaunchConfig, hStream);
SAME_PLACE(function_facts, carveout, struct cudaFuncAttributes, preferredShmemCarveout);
SAME_PLACE(pointer_facts, on_host, struct cudaPointerAttributes, hostPointer);
SAME_PLACE(allocation_request, device, CUmemAllocationProp, location.id);
SAME_PLACE(allocation_request, device, struct cudaMemPoolProps, location.id);
_Static_assert(sizeof(ipc_handle) == sizeof(cudaIpcMemHandle_t), "ipc_handle");

static void show(const char *name, size_t field, enum cudaDeviceAttr attribute) {
    int value = -1;
    cudaDeviceGetAttribute(&value, attribute, 0);
    printf("%s=%zu,%d\n", name, field, value);
}

int main(void) {
    struct {
        struct cudaDeviceProp properties;
        char guard;
    } filled;
    memset(&filled, 1, sizeof filled);
    struct cudaDeviceProp *device = &filled.properties;
    int version = 0;
    void *memory = NULL;
    if (cudaGetDeviceProperties(device, 0) || filled.guard != 1 ||
        cudaRuntimeGetVersion(&version) || version / 1000 != CUDART_VERSION / 1000 ||
        cudaMalloc(&memory, 1) || cudaMemset(memory, 0, 1)) {
        return 1;
    }
    printf("name=%s\nmemory=%zu\n", device->name, device->totalGlobalMem);
#define SHOW(field, attribute) show(#field, (size_t)device->field, cudaDevAttr##attribute)
    SHOW(sharedMemPerBlock, MaxSharedMemoryPerBlock);
    SHOW(warpSize, WarpSize);
    SHOW(maxGridSize[2], MaxGridDimZ);
    SHOW(major, ComputeCapabilityMajor);
    SHOW(multiProcessorCount, MultiProcessorCount);
    SHOW(canMapHostMemory, CanMapHostMemory);
    SHOW(concurrentKernels, ConcurrentKernels);
    SHOW(pciBusID, PciBusId);
    SHOW(l2CacheSize, L2CacheSize);
    SHOW(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor);
    SHOW(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor);
    SHOW(regsPerMultiprocessor, MaxRegistersPerMultiprocessor);
    SHOW(cooperativeLaunch, CooperativeLaunch);
    SHOW(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin);
    SHOW(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor);
    SHOW(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock);
    SHOW(memoryPoolsSupported, MemoryPoolsSupported);
    SHOW(ipcEventSupported, IpcEventSupport);
    SHOW(clusterLaunch, ClusterLaunch);
    return 0;
}
