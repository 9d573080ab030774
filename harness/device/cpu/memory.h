/* The CPU device's memory.
 *
 * When strict, it lies in one region that is readable only while the device works, so a host access
 * faults as it would on a GPU. Fresh memory is poisoned, and a write just past a buffer is found.
 */
#ifndef KGATE_DEVICE_CPU_MEMORY_H
#define KGATE_DEVICE_CPU_MEMORY_H

#include "base/array.h"
#include "base/status.h"

typedef struct {
    unsigned char *address;
    size_t bytes;
    size_t used_bytes; /* while the arena lends it */
    bool pinned;
} cpu_block;

typedef struct {
    ARRAY(cpu_block) blocks;
    size_t total_bytes, limit_bytes;
    unsigned char *region; /* NULL unless strict */
    size_t region_bytes, region_used_bytes;
    size_t overrun_bytes; /* the size of a buffer that was written past; 0 for none */
} cpu_memory;

status cpu_memory_open(cpu_memory *memory, bool strict, failure *why);
void cpu_memory_close(cpu_memory *memory);
status cpu_memory_allocate(cpu_memory *memory, size_t bytes, bool pinned, void **address,
                           failure *why);
void cpu_memory_release(cpu_memory *memory, void *address);
void cpu_memory_lend(cpu_memory *memory, void *address, size_t used_bytes);
/* The block that holds `address`, or NULL for ordinary host memory. */
cpu_block *cpu_memory_find(const cpu_memory *memory, const void *address);
/* Opens the region to the device's work, or shuts it. */
void cpu_memory_expose(const cpu_memory *memory, bool exposed);
/* Fails if any buffer has been written past. */
status cpu_memory_check(cpu_memory *memory, failure *why);

#endif
