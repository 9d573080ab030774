/* The CUDA runtime's errors, in words. */
#include "device/cuda/context.h"

#include <stdlib.h>

status cuda_check(cudaError_t error, const char *call, failure *why) {
    if (error == cudaSuccess) {
        return STATUS_OK;
    }
    /* A failure that the caller survives, such as a refused allocation, must not linger. */
    (void)cudaGetLastError();
    return FAIL(why, STATUS_UNAVAILABLE, "%s: %s (%s)", call, cudaGetErrorString(error),
                cudaGetErrorName(error));
}

static status explain_driver(failure *why) {
    int driver = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
        return FAIL(why, STATUS_UNAVAILABLE, "no NVIDIA driver is installed (libcuda.so.1)");
    }
    return FAIL(why, STATUS_UNAVAILABLE,
                "the NVIDIA driver supports CUDA %d.%d, and kgate was built with CUDA %d: update "
                "the driver, or build with an older toolkit",
                driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
}

static status explain_no_device(failure *why) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible) {
        return FAIL(why, STATUS_UNAVAILABLE, "no GPU is visible (CUDA_VISIBLE_DEVICES is \"%s\")",
                    visible);
    }
    return FAIL(why, STATUS_UNAVAILABLE, "the NVIDIA driver finds no GPU");
}

status cuda_count_devices(int *count, failure *why) {
    *count = 0; /* some failures leave it unwritten */
    cudaError_t error = cudaGetDeviceCount(count);
    switch (error) {
    case cudaSuccess:
        return *count > 0 ? STATUS_OK : explain_no_device(why);
    case cudaErrorNoDevice:
        return explain_no_device(why);
    case cudaErrorInsufficientDriver:
        return explain_driver(why);
    case cudaErrorStubLibrary:
        return FAIL(why, STATUS_UNAVAILABLE,
                    "libcuda.so.1 is the toolkit's stub, not a driver: take the stubs folder off "
                    "LD_LIBRARY_PATH");
    case cudaErrorSystemDriverMismatch:
        return FAIL(why, STATUS_UNAVAILABLE,
                    "the NVIDIA kernel module and libcuda.so.1 are of different versions: restart "
                    "the machine, or remove a cuda-compat package that is older than the driver");
    default:
        return cuda_check(error, "the NVIDIA driver did not start", why);
    }
}
