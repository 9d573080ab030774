/* Device and pinned memory. Both are ordinary memory of the process that reads as zeros and costs
 * nothing until it is written, for a GPU has more than the machine. So nothing may touch every page
 * of it. Addresses are handed out in a fixed order: a caching allocator's choices depend on it. */
#ifndef KGATE_DRY_CORE_MEMORY_H
#define KGATE_DRY_CORE_MEMORY_H

#include "dry/core/process.h"

/* As cudaMemoryType. */
typedef enum { MEMORY_PAGEABLE, MEMORY_PINNED, MEMORY_DEVICE, MEMORY_MANAGED } memory_kind;

typedef struct {
    char *start;
    size_t bytes;
    memory_kind kind;
    int device;
    bool charged; /* against the device's memory */
} memory_region;

/* `wanted` has all but its start. */
cuda_error memory_allocate(memory_region wanted, void **start);
cuda_error memory_release(void *start);
/* Releases all that was allocated on a device. */
void memory_reset(int device);
cuda_error memory_pin(void *start, size_t bytes);
cuda_error memory_unpin(void *start);
/* A zeroed region for pageable memory. */
memory_region memory_find(const void *address);

/* Takes bytes of a device's memory, or gives them back, and notes the new total. */
cuda_error memory_charge(int device, int64_t bytes);
int64_t memory_used(int device);

/* Whether so many bytes are really moved, under --values. */
bool memory_is_kept(size_t bytes);
/* Gives the whole pages back to the system, where they are the stand-in's. */
void memory_clear(void *start, size_t bytes);

#endif
