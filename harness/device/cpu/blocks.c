#include "device/cpu/blocks.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "device/cpu/held_copies.h"
#include "device/cpu/sanitizer.h"
#include "kgate_kernel.h"

/* Boost.Context's switch has C linkage but only a C++ header. It is some 50 times faster than
 * swapcontext, which makes a system call. */
typedef struct {
    void *context;
    void *data;
} fiber_transfer;
fiber_transfer jump_fcontext(void *to, void *data);
void *make_fcontext(void *stack_top, size_t stack_bytes, void (*start)(fiber_transfer));

enum { MOST_THREADS = 1024, STACK_BYTES = 128 * 1024 };
/* The odd distance spreads the stacks' tops over the cache's sets. */
enum { STACK_SPACING = STACK_BYTES + 7 * 64 };
#define ALL_STACKS_BYTES ((size_t)MOST_THREADS * STACK_SPACING)

typedef enum { THREAD_READY, THREAD_AT_WARP, THREAD_AT_BLOCK, THREAD_DONE } thread_state;

/* A fiber outlives its block: it loops, and serves the same thread of the next. */
typedef struct {
    void *context;
    thread_state state;
    unsigned shuffles;
    /* Two slots, so that a lane may offer its next value while others still read its last. */
    uint32_t offered[2];
    held_copies copies;
} fiber;

struct block_runner {
    _Alignas(128) unsigned char shared[MOST_SHARED_BYTES];
    fiber fibers[MOST_THREADS];
    unsigned char *stacks;
    const block_job *job;
    unsigned threads;
    fiber *running; /* NULL outside a fiber */
    void *scheduler;
    const void *scheduler_stack;
    size_t scheduler_stack_bytes;
    const char *fault;
};

static _Thread_local block_runner *active __attribute__((tls_model("initial-exec")));

block_runner *block_runner_create(void) {
    block_runner *runner = aligned_alloc(_Alignof(block_runner), sizeof *runner);
    if (runner) {
        memset(runner, 0, sizeof *runner);
    }
    return runner;
}

void block_runner_destroy(block_runner *runner) {
    if (runner && runner->stacks) {
        SANITIZER_ALLOW(runner->stacks, ALL_STACKS_BYTES);
        munmap(runner->stacks, ALL_STACKS_BYTES);
    }
    for (size_t i = 0; runner && i < MOST_THREADS; i++) {
        ARRAY_FREE(&runner->fibers[i].copies.waiting);
    }
    free(runner);
}

uint64_t disordered(uint64_t position, uint64_t count, uint64_t disorder) {
    if (disorder == 0) {
        return position;
    }
    /* A prime stride visits every index unless it divides the count. */
    static const uint64_t primes[] = {1, 7, 13, 31};
    uint64_t stride = primes[(disorder >> 1) % 4];
    uint64_t index = (position * (count % stride ? stride : 1) + (disorder >> 8) % count) % count;
    return disorder & 1 ? count - 1 - index : index;
}

kg_dim3 dim3_at(uint64_t index, kg_dim3 extent) {
    if (index < extent.x) {
        return (kg_dim3){(unsigned)index, 0, 0};
    }
    uint64_t row = index / extent.x;
    return (kg_dim3){(unsigned)(index % extent.x), (unsigned)(row % extent.y),
                     (unsigned)(row / extent.y)};
}

static void suspend(block_runner *runner, thread_state state) {
    void *saved = NULL;
    runner->running->state = state;
    SANITIZER_LEAVE_STACK(&saved, runner->scheduler_stack, runner->scheduler_stack_bytes);
    runner->scheduler = jump_fcontext(runner->scheduler, NULL).context;
    SANITIZER_ENTER_STACK(saved, NULL, NULL);
}

static void fiber_main(fiber_transfer from) {
    block_runner *runner = from.data;
    SANITIZER_ENTER_STACK(NULL, &runner->scheduler_stack, &runner->scheduler_stack_bytes);
    runner->scheduler = from.context;
    uint64_t thread = (uint64_t)(runner->running - runner->fibers);
    for (;;) {
        const block_job *job = runner->job;
        job->kernel->run_thread(job->args, &job->block, dim3_at(thread, job->block.size));
        suspend(runner, THREAD_DONE);
    }
}

static void resume(block_runner *runner, unsigned thread) {
    fiber *next = &runner->fibers[thread];
    unsigned char *stack = runner->stacks + (size_t)thread * STACK_SPACING;
    if (!next->context) {
        next->context = make_fcontext(stack + STACK_BYTES, STACK_BYTES, fiber_main);
    }
    void *saved = NULL;
    runner->running = next;
    SANITIZER_LEAVE_STACK(&saved, stack, STACK_BYTES);
    next->context = jump_fcontext(next->context, runner).context;
    SANITIZER_ENTER_STACK(saved, NULL, NULL);
    runner->running = NULL;
}

/* Runs a warp until each lane is done or at a block barrier. True if any is at one. */
static bool run_warp(block_runner *runner, unsigned first) {
    unsigned lanes = runner->threads - first;
    lanes = lanes < KG_WARP_SIZE ? lanes : KG_WARP_SIZE;
    for (thread_state released = THREAD_AT_BLOCK;; released = THREAD_AT_WARP) {
        unsigned arrived[THREAD_DONE + 1] = {0};
        for (unsigned position = 0; position < lanes; position++) {
            unsigned thread = first + (unsigned)disordered(position, lanes, runner->job->disorder);
            thread_state state = runner->fibers[thread].state;
            if (state == THREAD_READY || state == released) {
                resume(runner, thread);
            }
            arrived[runner->fibers[thread].state]++;
        }
        if (arrived[THREAD_AT_WARP] == 0) {
            return arrived[THREAD_AT_BLOCK] > 0;
        }
        if (arrived[THREAD_AT_BLOCK] > 0) {
            runner->fault = "some lanes of a warp wait at a shuffle and others at a block barrier";
        }
    }
}

static void run_fibers(block_runner *runner) {
    if (!runner->stacks) {
        void *stacks = mmap(NULL, ALL_STACKS_BYTES, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        if (stacks == MAP_FAILED) {
            runner->fault = "there is no memory for its threads' stacks";
            return;
        }
        runner->stacks = stacks;
    }
    for (unsigned thread = 0; thread < runner->threads; thread++) {
        runner->fibers[thread].state = THREAD_READY;
        runner->fibers[thread].shuffles = 0;
        runner->fibers[thread].copies.waiting.count = 0;
    }
    unsigned warps = (runner->threads + KG_WARP_SIZE - 1) / KG_WARP_SIZE;
    for (bool waiting = true; waiting;) {
        waiting = false;
        for (unsigned position = 0; position < warps; position++) {
            unsigned warp = (unsigned)disordered(position, warps, runner->job->disorder);
            waiting |= run_warp(runner, warp * KG_WARP_SIZE);
        }
    }
}

bool block_needs_fibers(const block_job *job) {
    return job->kernel->synchronises && (job->disorder || !job->kernel->run_block);
}

const char *block_run(block_runner *runner, const block_job *job) {
    kg_dim3 size = job->block.size;
    runner->job = job;
    runner->threads = size.x * size.y * size.z;
    runner->fault = NULL;
    active = runner;
    if (job->disorder) {
        memset(runner->shared, 0xff, job->shared_bytes);
    }
    if (block_needs_fibers(job)) {
        run_fibers(runner);
    } else if (job->disorder) {
        for (unsigned position = 0; position < runner->threads; position++) {
            uint64_t thread = disordered(position, runner->threads, job->disorder);
            job->kernel->run_thread(job->args, &job->block, dim3_at(thread, size));
        }
    } else {
        job->kernel->run_block(job->args, &job->block);
    }
    return runner->fault;
}

/* What kernels call */

void *kg_dynamic_shared(void) {
    return active->shared;
}

static bool on_fiber(void) {
    if (!active->running) {
        active->fault = "it uses a barrier or a shuffle, so it must be a KG_SYNC_KERNEL";
    }
    return active->running != NULL;
}

int kg_lane(void) {
    return on_fiber() ? (int)((active->running - active->fibers) % KG_WARP_SIZE) : 0;
}

bool kg_is_strict(void) {
    return active->job->disorder != 0;
}

void kg_copy_hold(void *shared, const void *from) {
    const char *fault = on_fiber() ? copies_hold(&active->running->copies, shared, from) : NULL;
    if (fault) {
        kg_kernel_fault(fault);
    }
}

void kg_copies_commit(void) {
    if (on_fiber()) {
        active->running->copies.groups++;
    }
}

void kg_copies_wait(unsigned pending) {
    if (on_fiber()) {
        copies_release(&active->running->copies, pending);
    }
}

void kg_kernel_fault(const char *why) {
    active->fault = why;
}

void kg_sync_threads(void) {
    if (on_fiber()) {
        suspend(active, THREAD_AT_BLOCK);
    }
}

void kg_sync_warp(void) {
    if (on_fiber()) {
        suspend(active, THREAD_AT_WARP);
    }
}

/* The source lane is (own lane & keep) ^ flip. */
static uint32_t shuffle(uint32_t value, unsigned keep, unsigned flip) {
    if (!on_fiber()) {
        return value;
    }
    block_runner *runner = active;
    fiber *self = runner->running;
    unsigned turn = self->shuffles++;
    self->offered[turn % 2] = value;
    suspend(runner, THREAD_AT_WARP);
    unsigned thread = (unsigned)(self - runner->fibers);
    unsigned lane = thread % KG_WARP_SIZE;
    unsigned source = thread - lane + ((lane & keep) ^ flip) % KG_WARP_SIZE;
    if (source >= runner->threads || runner->fibers[source].shuffles <= turn) {
        runner->fault = "a shuffle reads a lane that does not take part in it";
        return value;
    }
    return runner->fibers[source].offered[turn % 2];
}

uint32_t kg_shuffle_bits(uint32_t value, int lane) {
    return shuffle(value, 0, (unsigned)lane);
}

uint32_t kg_shuffle_xor_bits(uint32_t value, int lane_mask) {
    return shuffle(value, KG_WARP_SIZE - 1, (unsigned)lane_mask);
}
