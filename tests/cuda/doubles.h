/* Opens the CUDA device over its doubles, from a test program of this folder. */
#ifndef KGATE_TESTS_CUDA_DOUBLES_H
#define KGATE_TESTS_CUDA_DOUBLES_H

#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "device/device.h"
#include "tests/support/unit.h"

static inline file_path double_path(const char *name) {
    file_path relative;
    file_path path;
    failure why;
    assert_int_equal(path_format(&relative, &why, "doubles/%s", name), STATUS_OK);
    assert_int_equal(path_installed(relative.string, &path, &why), STATUS_OK);
    return path;
}

static inline bool has_cudnn_double(void) {
    return access(double_path("libcudnn-double.so").string, R_OK) == 0;
}

static inline open_device open_doubled_gpu(const char *switches) {
    static const char *const files[][2] = {
        {"KGATE_CUDA_PLUGIN", "lib/kgate/libkgate-cuda.so"},
        {"KGATE_CUBLAS_LIBRARY", "libcublas-double.so"},
        {"KGATE_CUBLASLT_LIBRARY", "libcublas-double.so"},
        {"KGATE_CUDNN_LIBRARY", "libcudnn-double.so"},
        {"KGATE_NVML_LIBRARY", "libcudart-double.so"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        setenv(files[i][0], double_path(files[i][1]).string, 1);
    }
    setenv("CUDA_DOUBLE", switches, 1);
    setenv("XDG_CACHE_HOME", "/dev/null", 1); /* so that no engines race */
    unsetenv("CUDA_VISIBLE_DEVICES");
    open_device device;
    failure why;
    if (device_open((device_choice){.cuda = true}, NULL, &device, &why) != STATUS_OK) {
        fail_msg("%s", why.message);
    }
    return device;
}

#define assert_case_ok(c)                                                                          \
    do {                                                                                           \
        if (!kg_ok(c)) {                                                                           \
            fail_msg("%s", (c)->why.message);                                                      \
        }                                                                                          \
    } while (0)

#endif
