/* Spreads a kernel's blocks over the workers. */
#include <stdatomic.h>

#include "base/random.h"
#include "device/cpu/context.h"

/* About as many GPU threads as take the time of waking a worker. */
enum { PLAIN_GRAIN_THREADS = 16384, FIBER_GRAIN_THREADS = 512 };

typedef struct {
    backend_context *cpu;
    block_job job;
    uint64_t blocks;
    _Atomic(const char *) fault;
} grid_work;

static void run_blocks(void *context, int64_t first, int64_t end, int worker) {
    grid_work *work = context;
    block_job job = work->job;
    for (int64_t position = first; position < end; position++) {
        uint64_t index = disordered((uint64_t)position, work->blocks, job.disorder);
        job.block.index = dim3_at(index, job.block.grid);
        const char *fault = block_run(work->cpu->runners[worker], &job);
        if (fault) {
            work->fault = fault;
            return;
        }
    }
}

status cpu_launch(backend_context *cpu, const kg_kernel *kernel, const kg_grid *grid,
                  const void *args, failure *why) {
    grid_work work = {
        .cpu = cpu,
        .job = {.kernel = kernel,
                .args = args,
                .block = {.size = grid->threads, .grid = grid->blocks},
                .shared_bytes = grid->shared_bytes,
                .disorder = cpu->strict ? random_next(&cpu->disorder_seed) : 0},
        .blocks = (uint64_t)grid->blocks.x * grid->blocks.y * grid->blocks.z,
    };
    int64_t grain = block_needs_fibers(&work.job) ? FIBER_GRAIN_THREADS : PLAIN_GRAIN_THREADS;
    grain /= grid->threads.x * grid->threads.y * grid->threads.z;
    cpu_work_begin(cpu);
    workers_run(cpu->workers, run_blocks, &work, (int64_t)work.blocks, grain);
    cpu_kernel_end(cpu, kernel->name);
    const char *fault = work.fault;
    return fault ? FAIL(why, STATUS_UNAVAILABLE, "kernel %s: %s", kernel->name, fault) : STATUS_OK;
}
