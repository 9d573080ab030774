/* What NVML says about the driver and the clocks. Its header is a package of its own, so the few
 * calls that are used are declared here. All return 0 on success. */
#include <stdio.h>

#include "base/array.h"
#include "device/cuda/context.h"

enum { NVML_CLOCK_SM = 1 };

typedef struct {
    int (*init)(void);
    int (*shutdown)(void);
    int (*driver_version)(char *version, unsigned capacity);
    int (*find_device)(const char *pci_bus_id, void **device);
    int (*max_clock)(void *device, int clock, unsigned *mhz);
    int (*reasons)(void *device, unsigned long long *bits);
    int (*older_reasons)(void *device, unsigned long long *bits);
} nvml_api;

static const cuda_symbol symbols[] = {
    CUDA_SYMBOL(nvml_api, init, nvmlInit_v2),
    CUDA_SYMBOL(nvml_api, shutdown, nvmlShutdown),
    CUDA_SYMBOL(nvml_api, driver_version, nvmlSystemGetDriverVersion),
    CUDA_SYMBOL(nvml_api, find_device, nvmlDeviceGetHandleByPciBusId_v2),
    CUDA_SYMBOL(nvml_api, max_clock, nvmlDeviceGetMaxClockInfo),
    {"nvmlDeviceGetCurrentClocksEventReasons", offsetof(nvml_api, reasons), true},
    {"nvmlDeviceGetCurrentClocksThrottleReasons", offsetof(nvml_api, older_reasons), true},
};

/* Gravest first. Idling and clocks that an administrator has set are no throttling. */
static const struct {
    unsigned long long bit;
    const char *words;
} throttle_reasons[] = {
    {0x80, "the power supply's brake"}, {0x40, "overheating"},     {0x20, "its temperature limit"},
    {0x08, "a hardware slowdown"},      {0x04, "its power limit"},
};

struct nvml_state {
    nvml_api api;
    bool started;
    void *device; /* NULL when NVML does not know this GPU */
};

static const struct nvml_state *start(backend_context *context) {
    if (context->nvml) {
        return context->nvml;
    }
    struct nvml_state *nvml = context->nvml = calloc(1, sizeof *nvml);
    cuda_library library;
    failure ignored;
    if (!nvml || cuda_library_open(CUDA_LIBRARY_NVML, &library, &ignored) != STATUS_OK ||
        cuda_library_bind(&library, symbols, COUNT_OF(symbols), &nvml->api, &ignored) !=
            STATUS_OK) {
        return nvml;
    }
    if (!nvml->api.reasons) {
        nvml->api.reasons = nvml->api.older_reasons;
    }
    nvml->started = nvml->api.init() == 0;
    /* CUDA and NVML number the GPUs differently. */
    char bus_id[32];
    if (nvml->started &&
        (cudaDeviceGetPCIBusId(bus_id, sizeof bus_id, context->index) != cudaSuccess ||
         nvml->api.find_device(bus_id, &nvml->device) != 0)) {
        nvml->device = NULL;
    }
    return nvml;
}

const char *cuda_throttling(backend_context *context) {
    const struct nvml_state *nvml = start(context);
    unsigned long long bits = 0;
    if (!nvml || !nvml->device || !nvml->api.reasons || nvml->api.reasons(nvml->device, &bits)) {
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(throttle_reasons); i++) {
        if (bits & throttle_reasons[i].bit) {
            return throttle_reasons[i].words;
        }
    }
    return NULL;
}

void cuda_nvml_describe(backend_context *context, fact_receiver *receive, void *receiver) {
    const struct nvml_state *nvml = start(context);
    char value[96];
    unsigned mhz = 0;
    if (!nvml || !nvml->started) {
        return;
    }
    if (nvml->api.driver_version(value, sizeof value) == 0) {
        receive(receiver, "driver_version", value);
    }
    if (nvml->device && nvml->api.max_clock(nvml->device, NVML_CLOCK_SM, &mhz) == 0) {
        snprintf(value, sizeof value, "%u", mhz);
        receive(receiver, "max_sm_clock_mhz", value);
    }
}

void cuda_nvml_close(backend_context *context) {
    if (context->nvml && context->nvml->started) {
        context->nvml->api.shutdown();
    }
    free(context->nvml);
}
