/* The CPU device's state, and how its work becomes events. Work runs when it is issued. */
#ifndef KGATE_DEVICE_CPU_CONTEXT_H
#define KGATE_DEVICE_CPU_CONTEXT_H

#include "device/backend.h"
#include "device/cpu/blocks.h"
#include "device/cpu/memory.h"
#include "device/cpu/pieces.h"
#include "device/cpu/workers.h"

/* A download that strict mode keeps from the host until the next wait. */
typedef struct {
    unsigned char *to;
    void *content;
    size_t bytes;
} withheld_download;

struct backend_context {
    const collector_api *collector;
    bool strict;
    cpu_memory memory;
    worker_pool *workers;
    block_runner **runners; /* one for each worker */
    piece_runner *pieces;
    ARRAY(withheld_download) withheld;
    uint64_t correlation;
    uint64_t disorder_seed;
    int64_t work_start_ns;
};

/* Bracket one kernel, copy or fill. The end emits it, with the API call that issued it. */
void cpu_work_begin(backend_context *cpu);
void cpu_work_end(backend_context *cpu, const char *call, live_event work);
void cpu_kernel_end(backend_context *cpu, const char *name);

status cpu_launch(backend_context *cpu, const kg_kernel *kernel, const kg_grid *grid,
                  const void *args, failure *why);
status cpu_gemm(backend_context *cpu, const kg_gemm_args *args, failure *why);
status cpu_conv(backend_context *cpu, const kg_conv_args *args, const workspace_source *workspace,
                failure *why);

#endif
