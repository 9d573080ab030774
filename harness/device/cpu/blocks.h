/* Running one block of a kernel on one host thread.
 *
 * A kernel without barriers is a plain loop. Otherwise each GPU thread is a fiber that runs until
 * it reaches a barrier or a shuffle; when all of its warp or block have arrived, they go on. */
#ifndef KGATE_DEVICE_CPU_BLOCKS_H
#define KGATE_DEVICE_CPU_BLOCKS_H

#include "kgate_types.h"

/* What the smallest GPU that kgate builds for allows, and what the largest does. */
enum { CPU_SHARED_LIMIT_BYTES = 99 * 1024, MOST_SHARED_BYTES = 227 * 1024 };

/* One host thread's fibers and shared memory. Only that thread may run blocks on it. */
typedef struct block_runner block_runner;

typedef struct {
    const kg_kernel *kernel;
    const void *args;
    kg_block block;
    size_t shared_bytes;
    /* Nonzero poisons dynamic shared memory, and runs the threads in an order that it picks. */
    uint64_t disorder;
} block_job;

/* NULL when out of memory. */
block_runner *block_runner_create(void);
void block_runner_destroy(block_runner *runner);
/* NULL, or what the block did that a GPU would not allow. */
const char *block_run(block_runner *runner, const block_job *job);
bool block_needs_fibers(const block_job *job);

/* The `position`-th of 0..count-1 in an order that `disorder` picks; 0 picks ascending. */
uint64_t disordered(uint64_t position, uint64_t count, uint64_t disorder);
kg_dim3 dim3_at(uint64_t index, kg_dim3 extent);

#endif
