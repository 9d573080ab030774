/* One convolution as a cuDNN graph, and a walk through the engines that could run it. */
#ifndef KGATE_DEVICE_CUDA_CONV_PLAN_H
#define KGATE_DEVICE_CUDA_CONV_PLAN_H

#include "base/array.h"
#include "device/cuda/cudnn_calls.h"
#include "kgate.h"

/* Also the tensors' ids in the graph, less one. */
enum { CONV_X, CONV_WEIGHT, CONV_OUT, CONV_TENSORS };

/* All that a plan depends on. It has no padding, so memcmp compares it. */
typedef struct {
    int64_t dtype, layout, spatial_rank;
    int64_t dims[CONV_TENSORS][5]; /* always channels-first */
    int64_t stride[3], padding[3];
    int64_t alignment[CONV_TENSORS];
} conv_key;

conv_key conv_key_of(const kg_conv_args *args);
/* "bf16 nhwc x=1x64x32x32 w=128x64x3x3 stride=1x1 pad=1x1" */
void conv_key_format(const conv_key *key, char *string, size_t capacity);

typedef struct {
    conv_key key;
    cudnnBackendDescriptor_t tensors[CONV_TENSORS], convolution, operation, graph;

    size_t modes_asked;
    cudnnBackendDescriptor_t heuristic;
    ARRAY(cudnnBackendDescriptor_t) configs; /* the heuristic's answer, best first */
    size_t configs_valid, configs_tried;

    cudnnBackendDescriptor_t execution; /* NULL until an engine is chosen */
    int64_t engine_index, workspace_bytes;
    bool tensor_cores;
} conv_plan;

/* Builds the graph of `plan->key`. The caller frees the plan, also after a failure. */
status conv_plan_describe(const cudnn_calls *calls, cudnnHandle_t handle, conv_plan *plan,
                          failure *why);
/* Drops the chosen engine, if any, for the next that is precise enough and that cuDNN can set up.
 * When none is left it fails, and `why` keeps the last refusal that it or the caller put there. */
status conv_plan_advance(const cudnn_calls *calls, cudnnHandle_t handle, conv_plan *plan,
                         failure *why);
void conv_plan_free(const cudnn_calls *calls, conv_plan *plan);

#endif
