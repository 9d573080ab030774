/* The GPUs that a dry run can stand in for. */
#ifndef KGATE_DRY_GPUS_H
#define KGATE_DRY_GPUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The same on every GPU. The tests' doubles keep to these too. */
enum {
    MOST_THREADS_PER_BLOCK = 1024,
    MOST_BLOCK_DEPTH = 64,
    MOST_GRID_ROWS = 65535,
    BLOCK_REGISTERS = 64 * 1024,
    DEFAULT_SHARED_BYTES = 48 * 1024,
    RESERVED_SHARED_BYTES = 1024, /* that the system takes for each block */
};

typedef struct {
    unsigned x, y, z;
} cuda_extent;

static inline bool launch_is_possible(cuda_extent grid, cuda_extent block) {
    double threads = (double)block.x * block.y * block.z;
    return threads > 0 && threads <= MOST_THREADS_PER_BLOCK && block.z <= MOST_BLOCK_DEPTH &&
           grid.x > 0 && grid.y > 0 && grid.z > 0 && grid.x <= INT32_MAX &&
           grid.y <= MOST_GRID_ROWS && grid.z <= MOST_GRID_ROWS;
}

#define BUS_ID_FORMAT "0000:%02X:00.0"

static inline int bus_of(int physical_device) {
    return physical_device + 1;
}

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
