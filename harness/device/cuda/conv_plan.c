#include "device/cuda/conv_plan.h"

#include <inttypes.h>
#include <stdio.h>

#include "device/cuda/context.h"

/* Newer headers deprecate the two HANDLE attributes; every cuDNN 9 takes them, and older need
 * them. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { USEFUL_ALIGNMENT = 16, MOST_NOTES = 64 };

static const cudnnBackendHeurMode_t modes[] = {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_B,
                                               CUDNN_HEUR_MODE_FALLBACK};

conv_key conv_key_of(const kg_conv_args *args) {
    conv_key key = {
        .dtype = args->dtype,
        .layout = args->layout,
        .spatial_rank = args->spatial_rank,
        .dims = {[CONV_X] = {args->batch, args->in_channels},
                 [CONV_WEIGHT] = {args->out_channels, args->in_channels},
                 [CONV_OUT] = {args->batch, args->out_channels}},
        .alignment = {[CONV_X] = address_alignment(args->x, USEFUL_ALIGNMENT),
                      [CONV_WEIGHT] = address_alignment(args->weight, USEFUL_ALIGNMENT),
                      [CONV_OUT] = address_alignment(args->out, USEFUL_ALIGNMENT)},
    };
    for (int axis = 0; axis < args->spatial_rank; axis++) {
        key.dims[CONV_X][2 + axis] = args->size[axis];
        key.dims[CONV_WEIGHT][2 + axis] = args->filter[axis];
        key.dims[CONV_OUT][2 + axis] = conv_out_size(args, axis);
        key.stride[axis] = args->stride[axis];
        key.padding[axis] = args->padding[axis];
    }
    return key;
}

void conv_key_format(const conv_key *key, char *string, size_t capacity) {
    const struct {
        const char *label;
        const int64_t *values;
        int64_t count;
    } lists[] = {{" x=", key->dims[CONV_X], 2 + key->spatial_rank},
                 {" w=", key->dims[CONV_WEIGHT], 2 + key->spatial_rank},
                 {" stride=", key->stride, key->spatial_rank},
                 {" pad=", key->padding, key->spatial_rank}};
    const char *dtype = key->dtype == KG_BF16 ? "bf16" : key->dtype == KG_F16 ? "fp16" : "fp32";
    snprintf(string, capacity, "%s %s", dtype, key->layout == KG_CHANNELS_LAST ? "nhwc" : "nchw");
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (int64_t j = 0; j < lists[i].count; j++) {
            size_t length = strlen(string);
            snprintf(string + length, capacity - length, "%s%" PRId64, j ? "x" : lists[i].label,
                     lists[i].values[j]);
        }
    }
}

/* cuDNN always takes dimensions channels-first. Only the strides tell the layout. */
static void dense_strides(const conv_key *key, const int64_t *dims, int64_t *strides) {
    bool channels_last = key->layout == KG_CHANNELS_LAST;
    int64_t step = channels_last ? dims[1] : 1;
    for (int64_t axis = key->spatial_rank + 1; axis >= 2; axis--) {
        strides[axis] = step;
        step *= dims[axis];
    }
    strides[1] = channels_last ? 1 : step;
    strides[0] = channels_last ? step : step * dims[1];
}

static status build_tensor(const cudnn_calls *calls, conv_plan *plan, int role, failure *why) {
    const conv_key *key = &plan->key;
    cudnnDataType_t type = key->dtype == KG_BF16  ? CUDNN_DATA_BFLOAT16
                           : key->dtype == KG_F16 ? CUDNN_DATA_HALF
                                                  : CUDNN_DATA_FLOAT;
    int64_t rank = 2 + key->spatial_rank;
    int64_t id = role + 1;
    int64_t strides[5];
    dense_strides(key, key->dims[role], strides);
    const cudnn_attribute attributes[] = {
        {CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, 1, &type},
        {CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, rank, key->dims[role]},
        {CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, rank, strides},
        {CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, 1, &id},
        {CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, CUDNN_TYPE_INT64, 1, &key->alignment[role]},
        {0},
    };
    return cudnn_build(calls, CUDNN_BACKEND_TENSOR_DESCRIPTOR, "tensor", attributes,
                       &plan->tensors[role], why);
}

static status build_convolution(const cudnn_calls *calls, conv_plan *plan, failure *why) {
    static const cudnnDataType_t sums = CUDNN_DATA_FLOAT;
    static const cudnnConvolutionMode_t mode = CUDNN_CROSS_CORRELATION;
    static const int64_t dilation[] = {1, 1, 1};
    const conv_key *key = &plan->key;
    const cudnn_attribute attributes[] = {
        {CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, 1, &sums},
        {CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, 1, &mode},
        {CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, CUDNN_TYPE_INT64, 1, &key->spatial_rank},
        {CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, CUDNN_TYPE_INT64, key->spatial_rank, key->padding},
        {CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, CUDNN_TYPE_INT64, key->spatial_rank, key->padding},
        {CUDNN_ATTR_CONVOLUTION_DILATIONS, CUDNN_TYPE_INT64, key->spatial_rank, dilation},
        {CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, CUDNN_TYPE_INT64, key->spatial_rank, key->stride},
        {0},
    };
    return cudnn_build(calls, CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR, "convolution", attributes,
                       &plan->convolution, why);
}

status conv_plan_describe(const cudnn_calls *calls, cudnnHandle_t handle, conv_plan *plan,
                          failure *why) {
    static const float alpha = 1;
    static const float beta = 0;
    for (int role = 0; role < CONV_TENSORS; role++) {
        TRY(build_tensor(calls, plan, role, why));
    }
    TRY(build_convolution(calls, plan, why));
    const cudnnBackendAttributeType_t descriptor = CUDNN_TYPE_BACKEND_DESCRIPTOR;
    const cudnn_attribute operation[] = {
        {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, descriptor, 1, &plan->tensors[CONV_X]},
        {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W, descriptor, 1, &plan->tensors[CONV_WEIGHT]},
        {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, descriptor, 1, &plan->tensors[CONV_OUT]},
        {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC, descriptor, 1, &plan->convolution},
        {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, CUDNN_TYPE_FLOAT, 1, &alpha},
        {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA, CUDNN_TYPE_FLOAT, 1, &beta},
        {0},
    };
    TRY(cudnn_build(calls, CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR, "operation",
                    operation, &plan->operation, why));
    const cudnn_attribute graph[] = {
        {CUDNN_ATTR_OPERATIONGRAPH_OPS, descriptor, 1, &plan->operation},
        {CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, 1, &handle},
        {0},
    };
    return cudnn_build(calls, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR, "graph", graph, &plan->graph,
                       why);
}

static void drop_configs(const cudnn_calls *calls, conv_plan *plan) {
    for (size_t i = 0; i < plan->configs.count; i++) {
        cudnn_discard(calls, &plan->configs.items[i]);
    }
    plan->configs.count = plan->configs_valid = plan->configs_tried = 0;
    cudnn_discard(calls, &plan->heuristic);
}

static status ask_heuristic(const cudnn_calls *calls, conv_plan *plan, cudnnBackendHeurMode_t mode,
                            failure *why) {
    const cudnn_attribute attributes[] = {
        {CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &plan->graph},
        {CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, 1, &mode},
        {0},
    };
    drop_configs(calls, plan);
    TRY(cudnn_build(calls, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR, "heuristic", attributes,
                    &plan->heuristic, why));
    int64_t most = 0;
    TRY(cudnn_check(calls,
                    calls->get(plan->heuristic, CUDNN_ATTR_ENGINEHEUR_RESULTS,
                               CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, &most, NULL),
                    "heuristic", why));
    if (most <= 0) {
        return STATUS_OK;
    }
    for (int64_t i = 0; i < most; i++) {
        cudnnBackendDescriptor_t *config = ARRAY_PUSH(&plan->configs);
        if (!config) {
            return FAIL_MEMORY(why);
        }
        TRY(cudnn_check(calls, calls->create(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, config),
                        "engine configuration", why));
    }
    /* The first count is only a bound: this call may give fewer, or none. */
    int64_t given = 0;
    TRY(cudnn_check(calls,
                    calls->get(plan->heuristic, CUDNN_ATTR_ENGINEHEUR_RESULTS,
                               CUDNN_TYPE_BACKEND_DESCRIPTOR, most, &given, plan->configs.items),
                    "heuristic", why));
    plan->configs_valid = (size_t)(given < most ? given : most);
    return STATUS_OK;
}

/* Suites compare variants bit for bit, so an engine must also repeat itself. */
static bool is_inexact(cudnnBackendNumericalNote_t note, int64_t dtype) {
    switch (note) {
    case CUDNN_NUMERICAL_NOTE_TENSOR_CORE:
        return dtype == KG_F32; /* which means TF32 */
    case CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS:
    case CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION:
    case CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC:
    case CUDNN_NUMERICAL_NOTE_FFT:
    case CUDNN_NUMERICAL_NOTE_WINOGRAD:
        return true;
    default:
        return false;
    }
}

static status judge_engine(const cudnn_calls *calls, cudnnBackendDescriptor_t config,
                           cudnnBackendDescriptor_t engine, int64_t dtype, conv_engine *made,
                           failure *why) {
    cudnnBackendNumericalNote_t notes[MOST_NOTES];
    int64_t count = 0;
    TRY(cudnn_check(calls,
                    calls->get(config, CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_TYPE_BACKEND_DESCRIPTOR,
                               1, &count, &engine),
                    "engine", why));
    TRY(cudnn_check(calls,
                    calls->get(engine, CUDNN_ATTR_ENGINE_GLOBAL_INDEX, CUDNN_TYPE_INT64, 1, &count,
                               &made->index),
                    "engine index", why));
    TRY(cudnn_check(calls,
                    calls->get(engine, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE,
                               MOST_NOTES, &count, notes),
                    "numerical notes", why));
    made->tensor_cores = false;
    for (int64_t i = 0; i < count && i < MOST_NOTES; i++) {
        if (is_inexact(notes[i], dtype)) {
            return FAIL(why, STATUS_UNAVAILABLE, "engine %" PRId64 " gives no repeatable FP32 sums",
                        made->index);
        }
        made->tensor_cores |= notes[i] == CUDNN_NUMERICAL_NOTE_TENSOR_CORE;
    }
    return STATUS_OK;
}

static status try_config(const cudnn_calls *calls, cudnnHandle_t handle, const conv_plan *plan,
                         size_t position, conv_engine *made, failure *why) {
    cudnnBackendDescriptor_t config = plan->configs.items[position];
    made->position = position;
    cudnnBackendDescriptor_t engine = NULL;
    TRY(cudnn_check(calls, calls->create(CUDNN_BACKEND_ENGINE_DESCRIPTOR, &engine), "engine", why));
    status judged = judge_engine(calls, config, engine, plan->key.dtype, made, why);
    cudnn_discard(calls, &engine);
    TRY(judged);
    const cudnn_attribute attributes[] = {
        {CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &config},
        {CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, 1, &handle},
        {0},
    };
    TRY(cudnn_build(calls, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR, "plan", attributes,
                    &made->execution, why));
    int64_t count = 0;
    return cudnn_check(calls,
                       calls->get(made->execution, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE,
                                  CUDNN_TYPE_INT64, 1, &count, &made->workspace_bytes),
                       "workspace size", why);
}

/* For channels-first operands, another engine might transpose more or fewer of them. The same
 * engine with other tile sizes does not. */
bool conv_plan_rival(const cudnn_calls *calls, cudnnHandle_t handle, const conv_plan *plan,
                     size_t position, conv_engine *rival) {
    failure refusal;
    *rival = (conv_engine){0};
    bool suits = position < plan->configs_valid &&
                 try_config(calls, handle, plan, position, rival, &refusal) == STATUS_OK &&
                 rival->tensor_cores && rival->workspace_bytes <= plan->workspace_bytes &&
                 (plan->key.layout == KG_CHANNELS_LAST || rival->index == plan->engine.index);
    if (!suits) {
        cudnn_discard(calls, &rival->execution);
    }
    return suits;
}

/* With few output channels, the heuristic puts a plain engine ahead of those on tensor cores. */
static void prefer_tensor_cores(const cudnn_calls *calls, cudnnHandle_t handle, conv_plan *plan) {
    enum { NEAR_PROPOSALS = 3, CHANNEL_MULTIPLE = 8 };
    const conv_key *key = &plan->key;
    bool suits = key->dtype != KG_F32 && key->layout == KG_CHANNELS_LAST &&
                 key->dims[CONV_X][1] % CHANNEL_MULTIPLE == 0 &&
                 key->dims[CONV_OUT][1] % CHANNEL_MULTIPLE == 0;
    for (size_t step = 1; suits && !plan->engine.tensor_cores && step <= NEAR_PROPOSALS; step++) {
        conv_engine rival;
        if (conv_plan_rival(calls, handle, plan, plan->engine.position + step, &rival)) {
            cudnn_discard(calls, &plan->engine.execution);
            plan->engine = rival;
        }
    }
}

status conv_plan_advance(const cudnn_calls *calls, cudnnHandle_t handle, conv_plan *plan,
                         failure *why) {
    for (;;) {
        cudnn_discard(calls, &plan->engine.execution);
        if (plan->configs_tried < plan->configs_valid) {
            if (try_config(calls, handle, plan, plan->configs_tried++, &plan->engine, why) ==
                STATUS_OK) {
                plan->workspace_bytes = plan->engine.workspace_bytes;
                prefer_tensor_cores(calls, handle, plan);
                return STATUS_OK;
            }
        } else if (plan->modes_asked < COUNT_OF(modes)) {
            /* A mode that fails has no configurations, and the next is asked. */
            (void)ask_heuristic(calls, plan, modes[plan->modes_asked++], why);
        } else {
            /* A later call may find more memory free, so it starts over. */
            plan->modes_asked = 0;
            return STATUS_UNAVAILABLE;
        }
    }
}

void conv_plan_free(const cudnn_calls *calls, conv_plan *plan) {
    cudnn_discard(calls, &plan->engine.execution);
    drop_configs(calls, plan);
    ARRAY_FREE(&plan->configs);
    cudnn_discard(calls, &plan->graph);
    cudnn_discard(calls, &plan->operation);
    cudnn_discard(calls, &plan->convolution);
    for (int role = 0; role < CONV_TENSORS; role++) {
        cudnn_discard(calls, &plan->tensors[role]);
    }
}
