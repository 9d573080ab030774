#include "tests/doubles/cuda/machine.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/array.h"
#include "base/clock.h"

#define MEMORY_BYTES (79LL << 30)

typedef struct {
    char *address;
    size_t bytes;
    bool pinned;
} allocation;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static backend_context *cpu;
static bool dry;
static ARRAY(allocation) allocations;
static ARRAY(void *) borrowed;
static int64_t device_bytes;
static uint64_t epoch;
static _Atomic int64_t skipped_ns;
static cudaStream_t library_stream; /* set while a library call runs */

void machine_breach(const char *format, ...) {
    failure why;
    va_list values;
    va_start(values, format);
    failure_set_list(&why, format, values);
    va_end(values);
    fprintf(stderr, "CUDA double: %s\n", why.message);
    abort();
}

int64_t machine_switch(const char *name, int64_t otherwise) {
    size_t length = strlen(name);
    for (const char *at = getenv("CUDA_DOUBLE"); at && *at; at += *at == ',') {
        if (strncmp(at, name, length) == 0 && strchr("=,", at[length])) {
            return at[length] == '=' ? strtoll(at + length + 1, NULL, 0) : 1;
        }
        at += strcspn(at, ",");
    }
    return otherwise;
}

uint32_t machine_stream_id(cudaStream_t stream, const char *call) {
    REQUIRE(stream, "%s on the default stream", call);
    return stream->id;
}

static void relay(const live_event *event) {
    if (library_stream && event->kind == EVENT_KERNEL) {
        cupti_feed_call call = cupti_feed_begin("cuLaunchKernel");
        cupti_feed_kernel(call, library_stream->id, event->name);
        cupti_feed_end(call);
    }
}

static void enter(void) {
    static const collector_api relay_table = {.version = COLLECTOR_VERSION, .emit = relay};
    pthread_mutex_lock(&lock);
    if (!cpu) {
        backend_request request = {.strict = machine_switch("strict", 0),
                                   .collector = &relay_table};
        backend_info info;
        failure why;
        dry = machine_switch("dry", 0);
        REQUIRE(cpu_backend.open(&request, &cpu, &info, &why) == STATUS_OK, "%s", why.message);
    }
}

static void leave(void) {
    pthread_mutex_unlock(&lock);
}

/* Does one call of the CPU device, unless the machine is dry. */
#define WORK(member, ...)                                                                          \
    do {                                                                                           \
        failure why;                                                                               \
        enter();                                                                                   \
        REQUIRE(dry || cpu_backend.member(__VA_ARGS__, &why) == STATUS_OK, "%s", why.message);     \
        leave();                                                                                   \
    } while (0)

static void *obtain(size_t bytes, bool pinned) {
    void *address = NULL;
    failure why;
    if (dry) {
        address = mmap(NULL, bytes, pinned ? PROT_READ | PROT_WRITE : PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        return address == MAP_FAILED ? NULL : address;
    }
    if (cpu_backend.allocate(cpu, bytes, pinned, &address, &why) != STATUS_OK) {
        return NULL;
    }
    if (!pinned && cpu_backend.lend) {
        cpu_backend.lend(cpu, address, bytes, bytes);
    }
    return address;
}

void *machine_allocate(size_t bytes, bool pinned) {
    enter();
    bool fits = pinned || bytes <= (size_t)(MEMORY_BYTES - device_bytes);
    void *address = fits ? obtain(bytes, pinned) : NULL;
    if (address) {
        REQUIRE(ARRAY_APPEND(&allocations, ((allocation){address, bytes, pinned})), "no memory");
        device_bytes += pinned ? 0 : (int64_t)bytes;
    }
    leave();
    return address;
}

static allocation *holder(const void *address) {
    for (size_t i = 0; i < allocations.count; i++) {
        allocation *block = &allocations.items[i];
        if ((uintptr_t)address - (uintptr_t)block->address < block->bytes) {
            return block;
        }
    }
    return NULL;
}

void machine_release(void *address, bool pinned) {
    enter();
    allocation *block = holder(address);
    REQUIRE(block && block->address == address && block->pinned == pinned,
            "%p was not allocated as %s memory", address, pinned ? "pinned" : "device");
    if (dry) {
        munmap(address, block->bytes);
    } else {
        cpu_backend.release(cpu, address, pinned);
    }
    device_bytes -= pinned ? 0 : (int64_t)block->bytes;
    *block = allocations.items[--allocations.count];
    leave();
}

int64_t machine_free_bytes(void) {
    enter();
    int64_t free_bytes = MEMORY_BYTES - device_bytes;
    leave();
    return free_bytes;
}

cupti_feed_memory machine_memory(const void *address, size_t bytes, const char *what) {
    enter();
    const allocation *block = holder(address);
    cupti_feed_memory kind = CUPTI_FEED_PAGEABLE;
    if (block) {
        REQUIRE(bytes <= block->bytes - (size_t)((const char *)address - block->address),
                "%s runs past its allocation", what);
        kind = block->pinned ? CUPTI_FEED_PINNED : CUPTI_FEED_DEVICE;
    }
    leave();
    return kind;
}

void machine_require_device(const void *address, size_t bytes, size_t alignment, const char *what) {
    REQUIRE(machine_memory(address, bytes, what) == CUPTI_FEED_DEVICE, "%s is not device memory",
            what);
    REQUIRE((uintptr_t)address % alignment == 0, "%s is not aligned to %zu bytes", what, alignment);
}

void machine_copy(copy_direction direction, void *to, const void *from, size_t bytes) {
    WORK(copy, cpu, direction, to, from, bytes);
    if (dry && direction == COPY_D2H) {
        memset(to, 0, bytes);
    }
}

void machine_fill(void *address, int byte, size_t bytes) {
    WORK(fill, cpu, address, byte, bytes);
}

void machine_launch(const kg_kernel *kernel, const kg_grid *grid, const void *args) {
    WORK(launch, cpu, kernel, grid, args);
}

static void begin_library_call(cudaStream_t stream) {
    machine_stream_id(stream, "a library call");
    enter();
    library_stream = stream;
}

static void end_library_call(void) {
    for (size_t i = 0; i < borrowed.count; i++) {
        machine_release(borrowed.items[i], false);
    }
    borrowed.count = 0;
    library_stream = NULL;
    leave();
}

void machine_gemm(cudaStream_t stream, const kg_gemm_args *args) {
    begin_library_call(stream);
    WORK(gemm, cpu, args);
    end_library_call();
}

/* The CPU's needs are not those of the engine that was planned, so it gets memory of its own. */
static void *borrow(KG_MAYBE_UNUSED void *lender, size_t bytes) {
    void *address = machine_allocate(bytes, false);
    REQUIRE(address && ARRAY_APPEND(&borrowed, address), "no memory");
    return address;
}

void machine_conv(cudaStream_t stream, const kg_conv_args *args) {
    const workspace_source workspace = {.borrow = borrow};
    begin_library_call(stream);
    WORK(conv, cpu, args, &workspace);
    end_library_call();
}

void machine_wait(void) {
    enter();
    WORK(wait, cpu);
    epoch++;
    leave();
    cupti_feed_wait();
}

uint64_t machine_epoch(void) {
    enter();
    uint64_t now = epoch;
    leave();
    return now;
}

int64_t machine_now_ns(void) {
    return clock_now_ns() + skipped_ns;
}

void machine_skip_ns(int64_t ns) {
    skipped_ns += ns;
}
