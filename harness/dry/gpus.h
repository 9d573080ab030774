/* The GPUs that a dry run can stand in for. */
#ifndef KGATE_DRY_GPUS_H
#define KGATE_DRY_GPUS_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *key; /* as in --device dry:h100 */
    const char *name;
    int major, minor; /* the compute capability */
    int multiprocessors;
    int64_t memory_bytes;
    int shared_bytes_per_block; /* the most that a kernel can opt in to */
    int shared_bytes_per_multiprocessor;
    int threads_per_multiprocessor, blocks_per_multiprocessor;
    int l2_bytes;
    int clock_khz, memory_clock_khz, memory_bus_bits;
} dry_gpu;

/* The first is the default. */
extern const dry_gpu dry_gpus[];
extern const size_t dry_gpu_count;

/* By key, in either case. NULL when there is none. */
const dry_gpu *dry_gpu_find(const char *key);

#endif
