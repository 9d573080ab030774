/* The pretended H100 behind the doubles of the CUDA runtime, cuBLAS, cuDNN and NVML. Its work is
 * done at once, by the CPU device of the program that loads it. It proves nothing about hardware.
 *
 * A call that the real library would refuse or get wrong prints "CUDA double: ..." and aborts.
 * $CUDA_DOUBLE holds switches, separated by commas:
 *     dry            check every call but do no work, so that any size fits
 *     strict         the CPU device's costly checks
 *     gpus=N         that many devices (1); none when CUDA_VISIBLE_DEVICES is empty
 *     driver=N       the driver's CUDA version, such as 12040
 *     major=N        the compute capability (9)
 *     throttle=BITS  what NVML reports
 *     no-lt-kernel   cuBLASLt's heuristic finds nothing
 *     lt-refuses     cuBLASLt refuses to run what its heuristic found
 *     bad-engines=N  the first N cuDNN plans fail to execute
 */
#ifndef KGATE_TESTS_DOUBLES_CUDA_MACHINE_H
#define KGATE_TESTS_DOUBLES_CUDA_MACHINE_H

#include <cuda_runtime_api.h>

#include "device/backend.h"
#include "tests/doubles/cupti_feed.h"

enum { MACHINE_SHARED_LIMIT_BYTES = 227 * 1024 };

_Noreturn void machine_breach(const char *format, ...) KG_PRINTF(1, 2);
#define REQUIRE(condition, ...) ((condition) ? (void)0 : machine_breach(__VA_ARGS__))

/* A switch's number, 1 when it has none, and `otherwise` when it is not given. */
int64_t machine_switch(const char *name, int64_t otherwise);

struct CUstream_st {
    uint32_t id;
    struct CUgraph_st *capture; /* while it is being captured */
};

/* Breaches unless `stream` was created: work on the default stream would not wait for ours. */
uint32_t machine_stream_id(cudaStream_t stream, const char *call);

/* NULL when the device is full. */
void *machine_allocate(size_t bytes, bool pinned);
void machine_release(void *address, bool pinned);
int64_t machine_free_bytes(void);
/* Breaches when the bytes run past the end of the allocation that they begin in. */
cupti_feed_memory machine_memory(const void *address, size_t bytes, const char *what);
void machine_require_device(const void *address, size_t bytes, size_t alignment, const char *what);

void machine_copy(copy_direction direction, void *to, const void *from, size_t bytes);
void machine_fill(void *address, int byte, size_t bytes);
void machine_launch(const kg_kernel *kernel, const kg_grid *grid, const void *args);
/* These two report to CUPTI the kernels that the CPU device takes, as launched by the driver. */
void machine_gemm(cudaStream_t stream, const kg_gemm_args *args);
void machine_conv(cudaStream_t stream, const kg_conv_args *args);
void machine_wait(void);
/* Counts the waits so far: what was queued under a lower number has finished. */
uint64_t machine_epoch(void);

/* The clock of events, which can skip ahead so that no test depends on real times. */
int64_t machine_now_ns(void);
void machine_skip_ns(int64_t ns);

#endif
