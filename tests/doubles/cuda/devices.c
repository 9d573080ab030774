/* The runtime's calls about devices, versions and errors, and NVML's. */
#include <stdio.h>
#include <stdlib.h>

#include "dry/gpus.h"
#include "tests/doubles/cuda/machine.h"

const char *cudaGetErrorName(cudaError_t error) {
    return error == cudaErrorMemoryAllocation ? "cudaErrorMemoryAllocation" : "cudaErrorOther";
}

const char *cudaGetErrorString(cudaError_t error) {
    return error == cudaErrorMemoryAllocation ? "out of memory" : "an error";
}

cudaError_t cudaGetLastError(void) {
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *driverVersion) {
    *driverVersion = (int)machine_switch("driver", CUDART_VERSION);
    return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *runtimeVersion) {
    *runtimeVersion = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
    if (machine_switch("driver", CUDART_VERSION) / 1000 < CUDART_VERSION / 1000) {
        return cudaErrorInsufficientDriver;
    }
    cupti_feed_initialize();
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    *count = visible && !*visible ? 0 : (int)machine_switch("gpus", 1);
    return *count ? cudaSuccess : cudaErrorNoDevice;
}

static void require_device(int device) {
    int count = 0;
    REQUIRE(cudaGetDeviceCount(&count) == cudaSuccess && device >= 0 && device < count,
            "there is no device %d", device);
}

cudaError_t cudaSetDevice(int device) {
    require_device(device);
    cupti_feed_set_device((uint32_t)device);
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device) {
    require_device(device);
    *prop = (struct cudaDeviceProp){
        .name = "Test double of an H100",
        .major = (int)machine_switch("major", 9),
        .multiProcessorCount = 132,
        .totalGlobalMem = 80ULL << 30,
        .l2CacheSize = 1 << 20, /* small, because the harness clears it before each sample */
        .sharedMemPerBlockOptin = MACHINE_SHARED_LIMIT_BYTES,
    };
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device) {
    require_device(device);
    REQUIRE(attr == cudaDevAttrClockRate, "device attribute %d is not modelled", attr);
    /* The harness sizes work by the clock, and the CPU has to do that work. */
    *value = machine_switch("dry", 0) ? 1980000 : 100;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *pciBusId, int len, int device) {
    require_device(device);
    REQUIRE(snprintf(pciBusId, (size_t)len, BUS_ID_FORMAT, device + 1) < len, "no room for an id");
    return cudaSuccess;
}

int nvmlInit_v2(void);
int nvmlShutdown(void);
int nvmlSystemGetDriverVersion(char *version, unsigned capacity);
int nvmlDeviceGetHandleByPciBusId_v2(const char *bus_id, void **device);
int nvmlDeviceGetMaxClockInfo(void *device, int clock, unsigned *mhz);
int nvmlDeviceGetCurrentClocksThrottleReasons(void *device, unsigned long long *bits);

static int nvml_users;

int nvmlInit_v2(void) {
    nvml_users++;
    return 0;
}

int nvmlShutdown(void) {
    REQUIRE(nvml_users-- > 0, "nvmlShutdown without nvmlInit");
    return 0;
}

int nvmlSystemGetDriverVersion(char *version, unsigned capacity) {
    REQUIRE(nvml_users > 0 && capacity >= 80, "NVML wants to be started, and 80 bytes");
    snprintf(version, capacity, "999.0");
    return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *bus_id, void **device) {
    REQUIRE(nvml_users > 0 && strncmp(bus_id, "0000:", 5) == 0, "%s is no bus id", bus_id);
    *device = &nvml_users;
    return 0;
}

int nvmlDeviceGetMaxClockInfo(void *device, int clock, unsigned *mhz) {
    REQUIRE(device == &nvml_users && clock == 1, "not the multiprocessors' clock");
    *mhz = 1980;
    return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *device, unsigned long long *bits) {
    REQUIRE(device == &nvml_users, "not an NVML device");
    *bits = (unsigned long long)machine_switch("throttle", 1);
    return 0;
}
