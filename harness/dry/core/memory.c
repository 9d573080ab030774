#include "dry/core/memory.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "collect/library/emit.h"
#include "collect/library/spool_writer.h"

#define ARENA_BYTES ((size_t)8 << 40)
enum { SMALL_ALIGNMENT = 512, LARGE_ALIGNMENT = 2 << 20, LARGEST_KEPT_BYTES = 1 << 20 };

/* In the order of their addresses. */
typedef ARRAY(memory_region) region_list;

static char *arena, *cursor;
static region_list allocated, pinned;
static int64_t used[DRY_MOST_GPUS], used_in_all;

/* The index of the first region that ends after `address`. */
static size_t first_after(const region_list *list, const void *address) {
    size_t low = 0;
    for (size_t high = list->count; low < high;) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)list->items[middle].start + list->items[middle].bytes <=
            (uintptr_t)address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static memory_region *overlapping(const region_list *list, const void *start, size_t bytes) {
    size_t i = first_after(list, start);
    bool found = i < list->count && (uintptr_t)list->items[i].start < (uintptr_t)start + bytes;
    return found ? &list->items[i] : NULL;
}

static bool insert(region_list *list, memory_region region) {
    size_t i = first_after(list, region.start);
    if (!ARRAY_PUSH(list)) {
        return false;
    }
    memmove(&list->items[i + 1], &list->items[i], (list->count - 1 - i) * sizeof region);
    list->items[i] = region;
    return true;
}

static bool take_out(region_list *list, const void *start, memory_region *taken) {
    memory_region *region = overlapping(list, start, 1);
    if (!region || region->start != start) {
        return false;
    }
    *taken = *region;
    list->count--;
    memmove(region, region + 1, (size_t)(list->items + list->count - region) * sizeof *region);
    return true;
}

static bool open_arena(void) {
    char *start = mmap(NULL, ARENA_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) {
        failure why;
        failure_set(&why,
                    "a dry run needs 8 TiB of addresses, which it leaves unused (%s); lift "
                    "ulimit -v, and set vm.overcommit_memory to 0 or 1",
                    strerror(errno));
        kgate_lose(why.message);
        return false;
    }
    /* One written byte would cost a whole huge page. */
    madvise(start, ARENA_BYTES, MADV_NOHUGEPAGE);
    madvise(start, ARENA_BYTES, MADV_DONTDUMP);
    arena = cursor = start;
    return true;
}

static char *first_gap(char *from, size_t bytes) {
    size_t alignment = bytes < LARGE_ALIGNMENT ? SMALL_ALIGNMENT : LARGE_ALIGNMENT;
    for (;;) {
        from += -(uintptr_t)from % alignment;
        if (bytes > ARENA_BYTES || (size_t)(from - arena) > ARENA_BYTES - bytes) {
            return NULL;
        }
        const memory_region *in_the_way = overlapping(&allocated, from, bytes);
        if (!in_the_way) {
            return from;
        }
        from = in_the_way->start + in_the_way->bytes;
    }
}

static cuda_error charge(int device, int64_t bytes) {
    if (bytes > dry_current_gpu()->memory_bytes - used[device]) {
        return CUDA_OUT_OF_MEMORY;
    }
    used[device] += bytes;
    used_in_all += bytes;
    int64_t now_ns = clock_now_ns();
    spool_write((spool_record){SPOOL_EVENT, EVENT_MEMORY, .thread = spool_thread(),
                               .start_ns = now_ns, .end_ns = now_ns, .bytes = used_in_all},
                "memory", strlen("memory"));
    return CUDA_OK;
}

static cuda_error place(memory_region *region) {
    if (!arena && !open_arena()) {
        return CUDA_OUT_OF_MEMORY;
    }
    region->start = first_gap(cursor, region->bytes);
    region->start = region->start ? region->start : first_gap(arena, region->bytes);
    if (!region->start || !ARRAY_RESERVE(&allocated, allocated.count + 1)) {
        return CUDA_OUT_OF_MEMORY;
    }
    if (region->charged) {
        CHECK(charge(region->device, (int64_t)region->bytes));
    }
    insert(&allocated, *region);
    cursor = region->start + region->bytes;
    return CUDA_OK;
}

cuda_error memory_allocate(memory_region wanted, void **start) {
    process_lock();
    cuda_error error = wanted.bytes > 0 ? place(&wanted) : CUDA_OK;
    process_unlock();
    *start = error == CUDA_OK ? wanted.start : NULL;
    return error;
}

static bool release(void *start) {
    memory_region region;
    if (!take_out(&allocated, start, &region)) {
        return false;
    }
    memory_clear(region.start, region.bytes);
    if (region.charged) {
        charge(region.device, -(int64_t)region.bytes);
    }
    return true;
}

cuda_error memory_release(void *start) {
    process_lock();
    bool released = !start || release(start);
    process_unlock();
    return released ? CUDA_OK : CUDA_INVALID_VALUE;
}

void memory_reset(int device) {
    process_lock();
    for (size_t i = allocated.count; i-- > 0;) {
        if (allocated.items[i].charged && allocated.items[i].device == device) {
            release(allocated.items[i].start);
        }
    }
    process_unlock();
}

cuda_error memory_pin(void *start, size_t bytes) {
    memory_region region = {start, bytes, MEMORY_PINNED, dry_current_device()};
    if (!start || bytes == 0) {
        return CUDA_INVALID_VALUE;
    }
    process_lock();
    cuda_error error = overlapping(&pinned, start, bytes) ? CUDA_ALREADY_REGISTERED
                       : insert(&pinned, region)          ? CUDA_OK
                                                          : CUDA_OUT_OF_MEMORY;
    process_unlock();
    return error;
}

cuda_error memory_unpin(void *start) {
    memory_region region;
    process_lock();
    bool found = take_out(&pinned, start, &region);
    process_unlock();
    return found ? CUDA_OK : CUDA_NOT_REGISTERED;
}

memory_region memory_find(const void *address) {
    process_lock();
    const memory_region *found = overlapping(&allocated, address, 1);
    found = found ? found : overlapping(&pinned, address, 1);
    memory_region region = found ? *found : (memory_region){0};
    process_unlock();
    return region;
}

cuda_error memory_charge(int device, int64_t bytes) {
    process_lock();
    cuda_error error = charge(device, bytes);
    process_unlock();
    return error;
}

int64_t memory_used(int device) {
    process_lock();
    int64_t bytes = used[device];
    process_unlock();
    return bytes;
}

bool memory_is_kept(size_t bytes) {
    return bytes <= LARGEST_KEPT_BYTES || process_settings()->values == VALUES_ALL;
}

/* Reading an untouched page costs no memory, and writing it would. */
static void clear_if_written(char *start, size_t bytes) {
    if (bytes > 0 && (start[0] != 0 || memcmp(start, start + 1, bytes - 1) != 0)) {
        memset(start, 0, bytes);
    }
}

void memory_clear(void *start, size_t bytes) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t head = -(uintptr_t)start % page;
    bool ours = arena && (uintptr_t)start - (uintptr_t)arena < ARENA_BYTES;
    if (!ours || bytes < head + page) {
        memset(start, 0, bytes);
        return;
    }
    size_t whole = (bytes - head) / page * page;
    clear_if_written(start, head);
    madvise((char *)start + head, whole, MADV_DONTNEED);
    clear_if_written((char *)start + head + whole, bytes - head - whole);
}

void dry_move(void *to, const void *from, size_t bytes) {
    if (memory_is_kept(bytes)) {
        memmove(to, from, bytes);
    } else if (to != from) {
        memory_clear(to, bytes);
    }
}
