/* The CPU device: its table, its copies and its events. */
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/machine.h"
#include "device/cpu/context.h"
#include "device/cpu/matmul.h"
#include "device/cpu/onednn.h"

/* A virtual machine reports its host's whole cache, of which it has only a share. */
enum { MOST_CACHE_BYTES = 32 << 20, MOVE_CHUNK_BYTES = 256 << 10 };
#define ROUGH_FLOPS_PER_THREAD 2e10

static void cpu_close(backend_context *cpu) {
    for (int i = 0; cpu->runners && i < workers_count(cpu->workers); i++) {
        block_runner_destroy(cpu->runners[i]);
    }
    for (size_t i = 0; i < cpu->withheld.count; i++) {
        free(cpu->withheld.items[i].content);
    }
    ARRAY_FREE(&cpu->withheld);
    free(cpu->runners);
    piece_runner_destroy(cpu->pieces);
    workers_stop(cpu->workers);
    cpu_memory_close(&cpu->memory);
    free(cpu);
}

static status start(backend_context *cpu, failure *why) {
    TRY(cpu_memory_open(&cpu->memory, cpu->strict, why));
    TRY(workers_start(&cpu->workers, why));
    int count = workers_count(cpu->workers);
    cpu->runners = calloc((size_t)count, sizeof *cpu->runners);
    cpu->pieces = piece_runner_create(cpu->workers);
    bool ready = cpu->runners && cpu->pieces;
    for (int i = 0; ready && i < count; i++) {
        cpu->runners[i] = block_runner_create();
        ready = cpu->runners[i] != NULL;
    }
    return ready ? STATUS_OK : FAIL_MEMORY(why);
}

static status cpu_open(const backend_request *request, backend_context **context,
                       backend_info *info, failure *why) {
    backend_context *cpu = calloc(1, sizeof *cpu);
    if (!cpu) {
        return FAIL_MEMORY(why);
    }
    cpu->collector = request->collector;
    cpu->strict = request->strict;
    status outcome = start(cpu, why);
    if (outcome != STATUS_OK) {
        cpu_close(cpu);
        return outcome;
    }
    long cache_bytes = sysconf(_SC_LEVEL3_CACHE_SIZE);
    *info = (backend_info){
        .free_bytes = (int64_t)cpu->memory.limit_bytes,
        .cache_bytes =
            cache_bytes > 0 && cache_bytes < MOST_CACHE_BYTES ? cache_bytes : MOST_CACHE_BYTES,
        .shared_limit_bytes = CPU_SHARED_LIMIT_BYTES,
        .rough_flops = ROUGH_FLOPS_PER_THREAD * workers_count(cpu->workers),
    };
    machine_processor_name(info->name, sizeof info->name);
    *context = cpu;
    return STATUS_OK;
}

static void cpu_describe(backend_context *cpu, fact_receiver *receive, void *receiver) {
    char threads[16];
    snprintf(threads, sizeof threads, "%d", workers_count(cpu->workers));
    receive(receiver, "cpu_threads", threads);
    if (onednn_description()) {
        receive(receiver, "onednn", onednn_description());
    }
    if (matmul_library()) {
        receive(receiver, "openblas", matmul_library());
    }
}

static int64_t traced_now_ns(const backend_context *cpu) {
    return cpu->collector ? clock_now_ns() : 0;
}

static void emit_call(backend_context *cpu, const char *call, int64_t start_ns, int64_t end_ns) {
    if (cpu->collector) {
        cpu->collector->emit(&(live_event){.kind = EVENT_API,
                                           .name = call,
                                           .start_ns = start_ns,
                                           .end_ns = end_ns,
                                           .correlation = ++cpu->correlation});
    }
}

void cpu_work_begin(backend_context *cpu) {
    cpu_memory_expose(&cpu->memory, true);
    cpu->work_start_ns = traced_now_ns(cpu);
}

void cpu_work_end(backend_context *cpu, const char *call, live_event work) {
    if (cpu->collector) {
        work.start_ns = cpu->work_start_ns;
        work.end_ns = clock_now_ns();
        emit_call(cpu, call, work.start_ns, work.end_ns);
        work.correlation = cpu->correlation;
        cpu->collector->emit(&work);
    }
    cpu_memory_expose(&cpu->memory, false);
}

void cpu_kernel_end(backend_context *cpu, const char *name) {
    cpu_work_end(cpu, "cpuLaunchKernel", (live_event){.kind = EVENT_KERNEL, .name = name});
}

static status cpu_allocate(backend_context *cpu, size_t bytes, bool pinned, void **address,
                           failure *why) {
    int64_t start_ns = traced_now_ns(cpu);
    TRY(cpu_memory_allocate(&cpu->memory, bytes, pinned, address, why));
    emit_call(cpu, "cpuMalloc", start_ns, traced_now_ns(cpu));
    return STATUS_OK;
}

static void cpu_release(backend_context *cpu, void *address, bool pinned) {
    (void)pinned;
    cpu_memory_release(&cpu->memory, address);
}

static void cpu_lend(backend_context *cpu, void *address, size_t block_bytes, size_t used_bytes) {
    (void)block_bytes;
    cpu_memory_lend(&cpu->memory, address, used_bytes);
}

/* A copy, or without `from` a fill. */
typedef struct {
    unsigned char *to;
    const unsigned char *from;
    int byte;
    size_t bytes;
} movement;

static void move_chunks(void *context, int64_t first, int64_t end, int worker) {
    (void)worker;
    const movement *move = context;
    size_t start = (size_t)first * MOVE_CHUNK_BYTES;
    size_t stop = (size_t)end * MOVE_CHUNK_BYTES;
    size_t bytes = (stop < move->bytes ? stop : move->bytes) - start;
    if (move->from) {
        memcpy(move->to + start, move->from + start, bytes);
    } else {
        memset(move->to + start, move->byte, bytes);
    }
}

static void move_bytes(backend_context *cpu, movement move) {
    int64_t chunks = (int64_t)((move.bytes - 1) / MOVE_CHUNK_BYTES + 1);
    workers_run(cpu->workers, move_chunks, &move, chunks, 4);
}

static bool overlap(const void *a, size_t a_bytes, const void *b, size_t b_bytes) {
    return (uintptr_t)a < (uintptr_t)b + b_bytes && (uintptr_t)b < (uintptr_t)a + a_bytes;
}

static void deliver_downloads(backend_context *cpu) {
    for (size_t i = 0; i < cpu->withheld.count; i++) {
        withheld_download *download = &cpu->withheld.items[i];
        memcpy(download->to, download->content, download->bytes);
        free(download->content);
    }
    cpu->withheld.count = 0;
}

/* Refuses what a GPU would, and may change where the bytes go. */
static status copy_strictly(backend_context *cpu, copy_direction direction, movement *move,
                            failure *why) {
    if (direction == COPY_D2D && overlap(move->to, move->bytes, move->from, move->bytes)) {
        return FAIL(why, STATUS_UNAVAILABLE, "kg_copy: the source and the destination overlap");
    }
    /* The stream's order lets an upload read what an earlier download wrote. */
    for (size_t i = 0; direction == COPY_H2D && i < cpu->withheld.count; i++) {
        const withheld_download *download = &cpu->withheld.items[i];
        if (overlap(download->to, download->bytes, move->from, move->bytes)) {
            deliver_downloads(cpu);
        }
    }
    if (direction == COPY_D2H) {
        withheld_download download = {move->to, malloc(move->bytes), move->bytes};
        if (!download.content || !ARRAY_APPEND(&cpu->withheld, download)) {
            free(download.content);
            return FAIL_MEMORY(why);
        }
        memset(move->to, 0xff, move->bytes);
        move->to = download.content;
    }
    return STATUS_OK;
}

static status cpu_copy(backend_context *cpu, copy_direction direction, void *to, const void *from,
                       size_t bytes, failure *why) {
    static const live_event copies[] = {
        [COPY_H2D] = {.kind = EVENT_COPY, .flags = EVENT_H2D, .name = "Memcpy HtoD"},
        [COPY_D2H] = {.kind = EVENT_COPY, .flags = EVENT_D2H, .name = "Memcpy DtoH"},
        [COPY_D2D] = {.kind = EVENT_COPY, .flags = EVENT_D2D, .name = "Memcpy DtoD"},
    };
    live_event work = copies[direction];
    work.bytes = (int64_t)bytes;
    if (direction != COPY_D2D && (cpu->collector || cpu->strict)) {
        const cpu_block *host = cpu_memory_find(&cpu->memory, direction == COPY_H2D ? from : to);
        if (host && !host->pinned) {
            return FAIL(why, STATUS_UNAVAILABLE, "a copy's host address is in device memory");
        }
        work.flags |= host ? 0 : EVENT_PAGEABLE;
    }
    movement move = {.to = to, .from = from, .bytes = bytes};
    if (cpu->strict) {
        TRY(copy_strictly(cpu, direction, &move, why));
    }
    cpu_work_begin(cpu);
    move_bytes(cpu, move);
    cpu_work_end(cpu, "cpuMemcpyAsync", work);
    return STATUS_OK;
}

static status cpu_fill(backend_context *cpu, void *address, int byte, size_t bytes, failure *why) {
    (void)why;
    cpu_work_begin(cpu);
    move_bytes(cpu, (movement){.to = address, .byte = byte, .bytes = bytes});
    cpu_work_end(cpu, "cpuMemsetAsync",
                 (live_event){.kind = EVENT_MEMSET, .name = "Memset", .bytes = (int64_t)bytes});
    return STATUS_OK;
}

static status cpu_wait(backend_context *cpu, failure *why) {
    int64_t start_ns = traced_now_ns(cpu);
    deliver_downloads(cpu);
    emit_call(cpu, "cpuStreamSynchronize", start_ns, traced_now_ns(cpu));
    return cpu_memory_check(&cpu->memory, why);
}

static void cpu_range_push(backend_context *cpu, const char *name) {
    if (cpu->collector) {
        cpu->collector->range_push(name);
    }
}

static void cpu_range_pop(backend_context *cpu) {
    if (cpu->collector) {
        cpu->collector->range_pop();
    }
}

const device_backend cpu_backend = {
    .version = BACKEND_VERSION,
    .kind = "cpu",
    .open = cpu_open,
    .close = cpu_close,
    .describe = cpu_describe,
    .allocate = cpu_allocate,
    .release = cpu_release,
    .lend = cpu_lend,
    .copy = cpu_copy,
    .fill = cpu_fill,
    .launch = cpu_launch,
    .gemm = cpu_gemm,
    .conv = cpu_conv,
    .wait = cpu_wait,
    .range_push = cpu_range_push,
    .range_pop = cpu_range_pop,
};
