/* Captured graphs and their replay. Graphs that are built node by node are not modelled. */
#include "dry/core/streams.h"

enum { NODE_KERNEL, NODE_COPY, NODE_MEMSET, NODE_HOST };

/* The start of cudaGraphInstantiateParams. */
typedef struct {
    unsigned long long flags;
    void *upload_stream, *failed_node;
    int result;
} instantiation;

DRY_EXPORT cuda_error cudaGraphDestroy(work_graph *graph) {
    if (!graph) {
        return runtime_result(CUDA_INVALID_VALUE);
    }
    ARRAY_FREE(graph);
    free(graph);
    return CUDA_OK;
}
DRY_ALSO(cudaGraphDestroy, cudaGraphExecDestroy);
DRY_ALSO(cudaGraphDestroy, cuGraphDestroy);
DRY_ALSO(cudaGraphDestroy, cuGraphExecDestroy);

static cuda_error assign(work_graph *to, const work_graph *from) {
    if (!to || !ARRAY_RESERVE(to, from->count + 1)) {
        return CUDA_OUT_OF_MEMORY;
    }
    for (to->count = 0; to->count < from->count; to->count++) {
        to->items[to->count] = from->items[to->count];
    }
    return CUDA_OK;
}

DRY_EXPORT cuda_error cudaGraphClone(work_graph **made, const work_graph *graph) {
    CHECK(runtime_result(graph ? process_enter() : CUDA_INVALID_VALUE));
    *made = calloc(1, sizeof **made);
    return runtime_result(assign(*made, graph));
}
DRY_ALSO(cudaGraphClone, cuGraphClone);
DRY_ALSO(cudaGraphClone, cudaGraphInstantiate);
DRY_ALSO(cudaGraphClone, cudaGraphInstantiateWithFlags);
DRY_ALSO(cudaGraphClone, cuGraphInstantiateWithFlags);

DRY_EXPORT cuda_error cudaGraphInstantiateWithParams(work_graph **made, const work_graph *graph,
                                                     instantiation *options) {
    options->failed_node = NULL;
    options->result = 0;
    return cudaGraphClone(made, graph);
}
DRY_ALSO(cudaGraphInstantiateWithParams, cuGraphInstantiateWithParams);

/* `result` starts a cudaGraphExecUpdateResultInfo. */
DRY_EXPORT cuda_error cudaGraphExecUpdate(work_graph *runnable, const work_graph *graph,
                                          int *result) {
    enum { TOPOLOGY_CHANGED = 2 };
    bool alike = runnable->count == graph->count;
    for (size_t i = 0; i < graph->count && alike; i++) {
        alike = runnable->items[i].kind == graph->items[i].kind;
    }
    *result = alike ? 0 : TOPOLOGY_CHANGED;
    return runtime_result(alike ? assign(runnable, graph) : CUDA_GRAPH_UPDATE_FAILED);
}
DRY_ALSO(cudaGraphExecUpdate, cuGraphExecUpdate_v2);

DRY_EXPORT cuda_error cudaGraphLaunch(const work_graph *graph, void *stream) {
    return runtime_result(graph
                              ? stream_submit("cudaGraphLaunch", stream, graph->items, graph->count)
                              : CUDA_INVALID_VALUE);
}
DRY_ALSO(cudaGraphLaunch, cuGraphLaunch);

DRY_EXPORT cuda_error cudaGraphGetNodes(const work_graph *graph, work_item **nodes, size_t *count) {
    for (size_t i = 0; nodes && i < *count; i++) {
        nodes[i] = i < graph->count ? &graph->items[i] : NULL;
    }
    *count = nodes && *count < graph->count ? *count : graph->count;
    return CUDA_OK;
}
DRY_ALSO(cudaGraphGetNodes, cuGraphGetNodes);

DRY_EXPORT cuda_error cudaGraphNodeGetType(const work_item *node, int *type) {
    *type = node->kind == EVENT_KERNEL   ? NODE_KERNEL
            : node->kind == EVENT_COPY   ? NODE_COPY
            : node->kind == EVENT_MEMSET ? NODE_MEMSET
                                         : NODE_HOST;
    return CUDA_OK;
}
DRY_ALSO(cudaGraphNodeGetType, cuGraphNodeGetType);

/* What a graph is to keep alive is never destroyed. */
DRY_EXPORT cuda_error cudaUserObjectCreate(void **object, void *kept) {
    *object = kept;
    return CUDA_OK;
}

/* Allocations under capture are made at once, so graphs own no memory. */
DRY_EXPORT cuda_error cudaDeviceGetGraphMemAttribute(int device, int attribute, uint64_t *bytes) {
    *bytes = 0;
    return runtime_result(process_enter_device(device));
}

/* These change when work runs, and not what work there is. */
static cuda_error ignore(void) {
    return process_enter();
}
DRY_ALSO(ignore, cudaGraphUpload);
DRY_ALSO(ignore, cuGraphUpload);
DRY_ALSO(ignore, cudaDeviceGraphMemTrim);
DRY_ALSO(ignore, cudaDeviceSetGraphMemAttribute);
DRY_ALSO(ignore, cudaGraphRetainUserObject);
DRY_ALSO(ignore, cudaUserObjectRelease);
DRY_ALSO(ignore, cudaStreamSetAttribute);
DRY_ALSO(ignore, cudaStreamUpdateCaptureDependencies);
DRY_ALSO(ignore, cudaStreamUpdateCaptureDependencies_v2);
