/* The driver's calls that take addresses and memory apart, as PyTorch's expandable segments do. */
#include "dry/core/memory.h"
#include "dry/core/streams.h"

enum { GRANULARITY = 2 << 20, ON_DEVICE = 1 };

/* It lasts until it is released and mapped nowhere. */
typedef struct {
    int device, holders;
    int64_t charged_bytes;
} physical_memory;

typedef struct {
    const char *start;
    physical_memory *memory;
} mapping;

static ARRAY(mapping) mappings;

DRY_EXPORT cuda_error cuMemGetAllocationGranularity(size_t *bytes) {
    *bytes = GRANULARITY;
    return CUDA_OK;
}

DRY_EXPORT cuda_error cuMemAddressReserve(void **start, size_t bytes) {
    CHECK(process_enter());
    return memory_allocate((memory_region){NULL, bytes, MEMORY_DEVICE, dry_current_device()},
                           start);
}

DRY_EXPORT cuda_error cuMemAddressFree(void *start) {
    return memory_release(start);
}

DRY_EXPORT cuda_error cuMemCreate(physical_memory **made, size_t bytes,
                                  const allocation_request *request) {
    if (request->location_type != ON_DEVICE) {
        return refuse_unmodelled("cuMemCreate on the host");
    }
    CHECK(process_enter_device(request->device));
    work_note_call("cuMemCreate");
    physical_memory *memory = malloc(sizeof *memory);
    if (!memory || bytes > INT64_MAX || memory_charge(request->device, (int64_t)bytes) != CUDA_OK) {
        free(memory);
        return CUDA_OUT_OF_MEMORY;
    }
    *memory = (physical_memory){request->device, 1, (int64_t)bytes};
    *made = memory;
    return CUDA_OK;
}

DRY_EXPORT cuda_error cuMemRelease(physical_memory *memory) {
    process_lock();
    bool last = --memory->holders == 0;
    process_unlock();
    if (last) {
        memory_charge(memory->device, -memory->charged_bytes);
        free(memory);
    }
    return CUDA_OK;
}

DRY_EXPORT cuda_error cuMemMap(const char *start, size_t bytes, size_t offset,
                               physical_memory *memory) {
    process_lock();
    bool added = ARRAY_APPEND(&mappings, ((mapping){start, memory}));
    memory->holders += added;
    process_unlock();
    return added ? CUDA_OK : CUDA_OUT_OF_MEMORY;
}

static physical_memory *unmap_one(const char *start, size_t bytes) {
    physical_memory *memory = NULL;
    process_lock();
    for (size_t i = mappings.count; i-- > 0 && !memory;) {
        if ((uintptr_t)mappings.items[i].start - (uintptr_t)start < bytes) {
            memory = mappings.items[i].memory;
            mappings.items[i] = mappings.items[--mappings.count];
        }
    }
    process_unlock();
    return memory;
}

DRY_EXPORT cuda_error cuMemUnmap(char *start, size_t bytes) {
    for (physical_memory *memory; (memory = unmap_one(start, bytes)) != NULL;) {
        cuMemRelease(memory);
    }
    memory_clear(start, bytes);
    return CUDA_OK;
}
