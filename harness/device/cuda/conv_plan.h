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

enum { CONV_KEY_TEXT_BYTES = 256 };

conv_key conv_key_of(const kg_conv_args *args);
/* "bf16 nhwc x=1x64x32x32 w=128x64x3x3 stride=1x1 pad=1x1" */
void conv_key_format(const conv_key *key, char *string, size_t capacity);

typedef struct {
    cudnnBackendDescriptor_t execution;
    size_t position; /* in the heuristic's answer */
    int64_t index, workspace_bytes;
    bool tensor_cores;
} conv_engine;

typedef struct {
    conv_key key;
    cudnnBackendDescriptor_t tensors[CONV_TENSORS], convolution, operation, graph;

    size_t modes_asked;
    cudnnBackendDescriptor_t heuristic;
    ARRAY(cudnnBackendDescriptor_t) configs; /* the heuristic's answer, best first */
    size_t configs_valid, configs_tried;

    conv_engine engine; /* its execution is NULL until one is chosen */
    /* That of the first engine that could be set up. One that takes its place gets as much. */
    int64_t workspace_bytes;
    bool settled; /* there will be no race, or no other */
} conv_plan;

/* Builds the graph of `plan->key`. The caller frees the plan, also after a failure. */
status conv_plan_describe(const cudnn_calls *calls, cudnnHandle_t handle, conv_plan *plan,
                          failure *why);
/* Drops the chosen engine, if any, for the next that is precise enough and that cuDNN can set up.
 * When none is left it fails, and `why` keeps the last refusal that it or the caller put there. */
status conv_plan_advance(const cudnn_calls *calls, cudnnHandle_t handle, conv_plan *plan,
                         failure *why);
/* Sets up the engine at `position`, if it could stand in for the plan's without a change of peak
 * memory or of the kinds of kernel. The caller owns the execution, which is NULL otherwise. */
bool conv_plan_rival(const cudnn_calls *calls, cudnnHandle_t handle, const conv_plan *plan,
                     size_t position, conv_engine *rival);
void conv_plan_free(const cudnn_calls *calls, conv_plan *plan);

#endif
