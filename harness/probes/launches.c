/* P2, P3 and P7: every way of launching gives one record a kernel, joined to its call. */
#include <cuda.h>

#include "probes/probe.h"

enum { LAUNCHES = 1000, LAUNCHES_EACH_WAY = 10, GRAPH_NODES = 5, GRAPH_LAUNCHES = 3 };

cudaError_t launch_by_chevrons(probe_add_one_args args, cudaStream_t stream);

static int count_named(const probe *p, event_kind kind, const char *name) {
    int count = 0;
    for (size_t i = 0; i < p->trace.events.count; i++) {
        const trace_event *event = &p->trace.events.items[i];
        count += event->kind == kind && string_equal(event_name(p, event), name);
    }
    return count;
}

status probe_launch(probe *p, failure *why) {
    const kg_grid grid = {{2, 3, 4}, {32, 2, 1}, 0};
    launch_witness witness;
    TRY(probe_start_tracing(p, why));
    TRY(probe_open(p, why));
    probe_push(p, "launches");
    for (int i = 0; i < LAUNCHES; i++) {
        TRY(cuda_launch(p->gpu, &probe_add_one_entry, &grid, &(probe_add_one_args){p->witness},
                        why));
    }
    probe_pop(p);
    TRY(probe_read_witness(p, &witness, why));
    expect_equal(p, LAUNCHES, witness.launches, "the value after adding one each time");
    expect_equal(p, 234, witness.blocks.x * 100 + witness.blocks.y * 10 + witness.blocks.z,
                 "the grid's x, y and z as digits");
    expect_equal(p, 3221, witness.threads.x * 100 + witness.threads.y * 10 + witness.threads.z,
                 "the block's x, y and z as digits");
    TRY(probe_finish_tracing(p, why));
    expect_equal(p, LAUNCHES, count_named(p, EVENT_KERNEL, "probe_add_one"),
                 "records with the kernel's name");
    expect_metric(p, "launches", "kernels", LAUNCHES);
    return STATUS_OK;
}

static status launch_with_chevrons(probe *p, failure *why) {
    for (int i = 0; i < LAUNCHES_EACH_WAY; i++) {
        TRY(CUDA_CALL(why, launch_by_chevrons, (probe_add_one_args){p->witness}, p->gpu->stream));
    }
    return STATUS_OK;
}

static status launch_with_driver(probe *p, failure *why) {
    static const cuda_symbol symbol = {"cuLaunchKernel", 0, false};
    __typeof__(cuLaunchKernel) *launch = NULL;
    cuda_library driver;
    cudaKernel_t kernel = NULL;
    TRY(cuda_library_open(CUDA_LIBRARY_DRIVER, &driver, why));
    TRY(cuda_library_bind(&driver, &symbol, 1, &launch, why));
    TRY(probe_kernel_handle(&probe_add_one_entry, &kernel, why));
    void *args[] = {&(probe_add_one_args){p->witness}};
    for (int i = 0; i < LAUNCHES_EACH_WAY; i++) {
        CUresult code = launch((CUfunction)kernel, 1, 1, 1, 1, 1, 1, 0, p->gpu->stream, args, NULL);
        if (code != CUDA_SUCCESS) {
            return FAIL(why, STATUS_UNAVAILABLE, "cuLaunchKernel gave error %d", (int)code);
        }
    }
    return STATUS_OK;
}

static status launch_with_runtime(probe *p, failure *why) {
    return probe_add_ones(p, LAUNCHES_EACH_WAY, why);
}

static void note_calls(const probe *p) {
    name_id last = NO_NAME;
    for (size_t i = 0; i < p->trace.events.count; i++) {
        const trace_event *event = &p->trace.events.items[i];
        const trace_event *call = event->kind == EVENT_KERNEL ? probe_call_of(p, event) : NULL;
        if (call && call->name != last) {
            probe_note("kernels came from %s", event_name(p, call));
            last = call->name;
        }
    }
}

status probe_correlation(probe *p, failure *why) {
    static const struct {
        const char *range;
        probe_function *launch;
    } ways[] = {{"runtime", launch_with_runtime},
                {"chevrons", launch_with_chevrons},
                {"driver", launch_with_driver}};
    const size_t count = COUNT_OF(ways);
    launch_witness witness;
    TRY(probe_start_tracing(p, why));
    TRY(probe_open(p, why));
    for (size_t i = 0; i < count; i++) {
        probe_push(p, ways[i].range);
        TRY(ways[i].launch(p, why));
        probe_pop(p);
    }
    TRY(probe_read_witness(p, &witness, why));
    expect_equal(p, (double)count * LAUNCHES_EACH_WAY, witness.launches, "kernels that ran");
    TRY(probe_finish_tracing(p, why));
    for (size_t i = 0; i < count; i++) {
        expect_metric(p, ways[i].range, "kernels", LAUNCHES_EACH_WAY);
        expect_metric(p, ways[i].range, "launch_calls", LAUNCHES_EACH_WAY);
    }
    note_calls(p);
    return STATUS_OK;
}

status probe_graph(probe *p, failure *why) {
    cudaGraph_t graph = NULL;
    cudaGraphExec_t instance = NULL;
    launch_witness witness;
    TRY(probe_start_tracing(p, why));
    TRY(probe_open(p, why));
    TRY(probe_add_ones(p, 1, why)); /* loads the kernel before the capture */
    cudaStream_t stream = p->gpu->stream;
    probe_push(p, "capture");
    TRY(CUDA_CALL(why, cudaStreamBeginCapture, stream, cudaStreamCaptureModeThreadLocal));
    TRY(probe_add_ones(p, GRAPH_NODES, why));
    TRY(CUDA_CALL(why, cudaStreamEndCapture, stream, &graph));
    probe_pop(p);
    TRY(CUDA_CALL(why, cudaGraphInstantiate, &instance, graph, 0));
    probe_push(p, "replay");
    for (int i = 0; i < GRAPH_LAUNCHES; i++) {
        TRY(CUDA_CALL(why, cudaGraphLaunch, instance, stream));
    }
    probe_pop(p);
    TRY(probe_read_witness(p, &witness, why));
    expect_equal(p, 1 + GRAPH_NODES * GRAPH_LAUNCHES, witness.launches, "kernels that ran");
    TRY(probe_finish_tracing(p, why));
    expect_metric(p, "capture", "kernels", 0);
    expect_metric(p, "replay", "kernels", GRAPH_NODES * GRAPH_LAUNCHES);
    expect_metric(p, "replay", "launch_calls", GRAPH_LAUNCHES);
    expect_metric(p, "replay", "graph_launches", GRAPH_LAUNCHES);
    TRY(CUDA_CALL(why, cudaGraphExecDestroy, instance));
    return CUDA_CALL(why, cudaGraphDestroy, graph);
}
