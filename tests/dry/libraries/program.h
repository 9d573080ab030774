/* What the programs that call NVIDIA's libraries share. Each range becomes a result. */
#ifndef KGATE_TESTS_DRY_LIBRARIES_PROGRAM_H
#define KGATE_TESTS_DRY_LIBRARIES_PROGRAM_H

#include <cuda_runtime_api.h>
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>

static inline void require(int holds, const char *what, int line) {
    if (!holds) {
        fprintf(stderr, "line %d: %s\n", line, what);
        exit(1);
    }
}

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define OK(call) require((call) == 0, #call, __LINE__)
#define RANGE(name, call)                                                                          \
    (nvtxRangePushA(name), require((call) == 0, #call, __LINE__), nvtxRangePop())

static inline void *device_memory(size_t bytes) {
    void *memory;
    OK(cudaMalloc(&memory, bytes));
    return memory;
}

#endif
