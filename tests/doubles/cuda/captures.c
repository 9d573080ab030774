#include "tests/doubles/cuda/captures.h"

static cudaGraph_t latest;
static size_t kernel_count;

void capture_kernels(cudaStream_t stream, size_t count) {
    latest = stream->capture;
    kernel_count = count;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *numNodes) {
    REQUIRE(graph == latest && *numNodes >= kernel_count, "only a library's capture is listed");
    *numNodes = kernel_count;
    for (size_t i = 0; i < kernel_count; i++) {
        nodes[i] = (cudaGraphNode_t)graph;
    }
    return cudaSuccess;
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *pType) {
    REQUIRE(node == (cudaGraphNode_t)latest, "that is no node");
    *pType = cudaGraphNodeTypeKernel;
    return cudaSuccess;
}
