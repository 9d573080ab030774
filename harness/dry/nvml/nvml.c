/* The part of NVML by which frameworks count and name GPUs without starting CUDA. It sees every
 * GPU, whatever CUDA_VISIBLE_DEVICES says. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dry/core/library.h"
#include "dry/settings.h"

enum { NVML_OK = 0, NVML_INVALID_ARGUMENT = 2, NVML_NOT_SUPPORTED = 3, NVML_NOT_FOUND = 6 };

typedef struct {
    unsigned long long total, free, used;
} nvml_memory;

typedef struct {
    char short_id[16];
    unsigned domain, bus, device, chip, subsystem;
    char id[32];
} nvml_address;

static char handles[DRY_MOST_GPUS];

/* The stand-in reports bad ones, when CUDA starts. */
static dry_settings settings(void) {
    dry_settings inherited;
    failure ignored;
    (void)dry_settings_inherit(&inherited, &ignored);
    return inherited;
}

DRY_EXPORT int nvmlInit_v2(void) {
    return NVML_OK;
}
DRY_ALSO(nvmlInit_v2, nvmlInit);
DRY_ALSO(nvmlInit_v2, nvmlInitWithFlags);
DRY_ALSO(nvmlInit_v2, nvmlShutdown);

DRY_EXPORT const char *nvmlErrorString(int error) {
    return error == NVML_OK ? "success" : "not available in kgate's dry run";
}

DRY_EXPORT int nvmlSystemGetDriverVersion(char *version, unsigned capacity) {
    /* The first series of drivers for CUDA 13. */
    snprintf(version, capacity, "580.0");
    return NVML_OK;
}

DRY_EXPORT int nvmlSystemGetCudaDriverVersion_v2(int *version) {
    *version = DRY_DRIVER_VERSION;
    return NVML_OK;
}
DRY_ALSO(nvmlSystemGetCudaDriverVersion_v2, nvmlSystemGetCudaDriverVersion);

DRY_EXPORT int nvmlDeviceGetCount_v2(unsigned *count) {
    *count = (unsigned)settings().gpus;
    return NVML_OK;
}

DRY_EXPORT int nvmlDeviceGetHandleByIndex_v2(unsigned index, char **device) {
    if (index >= (unsigned)settings().gpus) {
        return NVML_INVALID_ARGUMENT;
    }
    *device = &handles[index];
    return NVML_OK;
}

DRY_EXPORT int nvmlDeviceGetHandleByPciBusId_v2(const char *id, char **device) {
    const char *bus = strchr(id, ':');
    return bus ? nvmlDeviceGetHandleByIndex_v2((unsigned)(strtol(bus + 1, NULL, 16) - bus_of(0)),
                                               device)
               : NVML_NOT_FOUND;
}

DRY_EXPORT int nvmlDeviceGetHandleByUUID(const char *uuid, char **device) {
    size_t start = strlen(DRY_UUID_START);
    return strncmp(uuid, DRY_UUID_START, start) == 0
               ? nvmlDeviceGetHandleByIndex_v2((unsigned)strtol(uuid + start, NULL, 16), device)
               : NVML_NOT_FOUND;
}

DRY_EXPORT int nvmlDeviceGetIndex(const char *device, unsigned *index) {
    *index = (unsigned)(device - handles);
    return NVML_OK;
}

DRY_EXPORT int nvmlDeviceGetUUID(const char *device, char *uuid, unsigned capacity) {
    snprintf(uuid, capacity, DRY_UUID_START "%02x", (unsigned)(device - handles));
    return NVML_OK;
}

DRY_EXPORT int nvmlDeviceGetName(const char *device, char *name, unsigned capacity) {
    snprintf(name, capacity, "%s", settings().gpu->name);
    return NVML_OK;
}

DRY_EXPORT int nvmlDeviceGetCudaComputeCapability(const char *device, int *major, int *minor) {
    *major = settings().gpu->major;
    *minor = settings().gpu->minor;
    return NVML_OK;
}

DRY_EXPORT int nvmlDeviceGetMemoryInfo(const char *device, nvml_memory *memory) {
    unsigned long long total = (unsigned long long)settings().gpu->memory_bytes;
    *memory = (nvml_memory){total, total, 0};
    return NVML_OK;
}

DRY_EXPORT int nvmlDeviceGetPciInfo_v3(const char *device, nvml_address *address) {
    *address = (nvml_address){.bus = (unsigned)bus_of((int)(device - handles))};
    snprintf(address->short_id, sizeof address->short_id, BUS_ID_FORMAT, (uint8_t)address->bus);
    snprintf(address->id, sizeof address->id, "0000%s", address->short_id);
    return NVML_OK;
}

/* Every pair of GPUs is joined. */
DRY_EXPORT int nvmlDeviceGetP2PStatus(const char *device, const char *peer, int way, int *state) {
    *state = NVML_OK;
    return NVML_OK;
}

/* PyTorch asks for this as it words an out-of-memory error. */
DRY_EXPORT int nvmlDeviceGetComputeRunningProcesses(const char *device, unsigned *count) {
    *count = 0;
    return NVML_OK;
}
DRY_ALSO(nvmlDeviceGetComputeRunningProcesses, nvmlDeviceGetComputeRunningProcesses_v3);

/* PyTorch insists on finding these. */
static int unsupported(void) {
    return NVML_NOT_SUPPORTED;
}
DRY_ALSO(unsupported, nvmlDeviceGetNvLinkRemoteDeviceType);
DRY_ALSO(unsupported, nvmlDeviceGetNvLinkRemotePciInfo_v2);
DRY_ALSO(unsupported, nvmlDeviceGetGpuFabricInfoV);
