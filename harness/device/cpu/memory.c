#include "device/cpu/memory.h"

#include <errno.h>
#include <sys/mman.h>

#include "base/machine.h"
#include "base/units.h"
#include "device/cpu/sanitizer.h"

enum { ALIGNMENT = 256, GUARD_BYTES = 256, GUARD_VALUE = 0xa5, HUGE_PAGE_BYTES = 2 << 20 };

status cpu_memory_open(cpu_memory *memory, bool strict, failure *why) {
    *memory = (cpu_memory){.limit_bytes = machine_free_bytes()};
    if (!strict) {
        return STATUS_OK;
    }
    /* Addresses are never reused, so the region is larger than the memory behind it. */
    memory->region_bytes = 8 * memory->limit_bytes;
    void *region = mmap(NULL, memory->region_bytes, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (region == MAP_FAILED) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot reserve addresses for strict checks: %s",
                    strerror(errno));
    }
    memory->region = region;
    return STATUS_OK;
}

void cpu_memory_close(cpu_memory *memory) {
    while (memory->blocks.count > 0) {
        cpu_memory_release(memory, memory->blocks.items[0].address);
    }
    ARRAY_FREE(&memory->blocks);
    if (memory->region) {
        munmap(memory->region, memory->region_bytes);
    }
}

static size_t round_up(size_t bytes, size_t step) {
    return (bytes + step - 1) / step * step;
}

static void *obtain(cpu_memory *memory, size_t bytes, bool pinned) {
    if (memory->region && !pinned) {
        size_t start = memory->region_used_bytes;
        if (bytes > memory->region_bytes - start) {
            return NULL;
        }
        memory->region_used_bytes += bytes;
        return memory->region + start;
    }
    if (bytes < HUGE_PAGE_BYTES) {
        return aligned_alloc(ALIGNMENT, bytes);
    }
    void *address = aligned_alloc(HUGE_PAGE_BYTES, round_up(bytes, HUGE_PAGE_BYTES));
    if (address) {
        madvise(address, bytes, MADV_HUGEPAGE);
    }
    return address;
}

status cpu_memory_allocate(cpu_memory *memory, size_t bytes, bool pinned, void **address,
                           failure *why) {
    cpu_block block = {.bytes = round_up(bytes + GUARD_BYTES, ALIGNMENT), .pinned = pinned};
    /* The kernel would grant far more than there is, and then kill the process for using it. */
    if (memory->total_bytes + block.bytes <= memory->limit_bytes &&
        ARRAY_RESERVE(&memory->blocks, memory->blocks.count + 1)) {
        block.address = obtain(memory, block.bytes, pinned);
    }
    if (!block.address) {
        return FAIL(
            why, STATUS_UNAVAILABLE, "out of memory: %s more are needed, with %s of %s used",
            units_bytes((double)bytes).string, units_bytes((double)memory->total_bytes).string,
            units_bytes((double)memory->limit_bytes).string);
    }
    memory->blocks.items[memory->blocks.count++] = block;
    memory->total_bytes += block.bytes;
    *address = block.address;
    return STATUS_OK;
}

cpu_block *cpu_memory_find(const cpu_memory *memory, const void *address) {
    for (size_t i = memory->blocks.count; i-- > 0;) {
        cpu_block *block = &memory->blocks.items[i];
        if ((uintptr_t)address - (uintptr_t)block->address < block->bytes) {
            return block;
        }
    }
    return NULL;
}

void cpu_memory_release(cpu_memory *memory, void *address) {
    cpu_block *block = cpu_memory_find(memory, address);
    if (!block) {
        return;
    }
    SANITIZER_ALLOW(block->address, block->bytes);
    if (memory->region && !block->pinned) {
        size_t start = round_up((size_t)(block->address - memory->region), HUGE_PAGE_BYTES);
        size_t end = (size_t)(block->address - memory->region) + block->bytes;
        end -= end % HUGE_PAGE_BYTES;
        if (start < end) {
            madvise(memory->region + start, end - start, MADV_DONTNEED);
        }
    } else {
        free(block->address);
    }
    memory->total_bytes -= block->bytes;
    *block = memory->blocks.items[--memory->blocks.count];
}

void cpu_memory_expose(const cpu_memory *memory, bool exposed) {
    if (memory->region) {
        mprotect(memory->region, memory->region_used_bytes,
                 exposed ? PROT_READ | PROT_WRITE : PROT_NONE);
    }
}

/* AddressSanitizer watches the same bytes itself, and names the line that touched them. */
static bool keeps_guards(const cpu_memory *memory) {
    return memory->region && !KG_ADDRESS_SANITIZER;
}

static void check_guard(cpu_memory *memory, const cpu_block *block) {
    const unsigned char *guard = block->address + block->used_bytes;
    if (block->used_bytes > 0 &&
        (guard[0] != GUARD_VALUE || memcmp(guard, guard + 1, GUARD_BYTES - 1) != 0)) {
        memory->overrun_bytes = block->used_bytes;
    }
}

void cpu_memory_lend(cpu_memory *memory, void *address, size_t used_bytes) {
    cpu_block *block =
        memory->region || KG_ADDRESS_SANITIZER ? cpu_memory_find(memory, address) : NULL;
    if (!block) {
        return;
    }
    SANITIZER_FORBID(block->address, block->bytes);
    SANITIZER_ALLOW(block->address, used_bytes);
    if (memory->region) {
        cpu_memory_expose(memory, true);
        if (keeps_guards(memory)) {
            check_guard(memory, block);
            memset(block->address + used_bytes, GUARD_VALUE, GUARD_BYTES);
        }
        memset(block->address, 0xff, used_bytes);
        cpu_memory_expose(memory, false);
    }
    block->used_bytes = used_bytes;
}

status cpu_memory_check(cpu_memory *memory, failure *why) {
    if (keeps_guards(memory)) {
        cpu_memory_expose(memory, true);
        for (size_t i = 0; i < memory->blocks.count; i++) {
            check_guard(memory, &memory->blocks.items[i]);
        }
        cpu_memory_expose(memory, false);
    }
    if (memory->overrun_bytes > 0) {
        return FAIL(why, STATUS_UNAVAILABLE, "a kernel wrote past the end of a buffer of %zu bytes",
                    memory->overrun_bytes);
    }
    return STATUS_OK;
}
