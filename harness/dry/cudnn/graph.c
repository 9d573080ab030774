/* cuDNN's graph interface. Every graph has one engine, with no notes, knobs or workspace, so every
 * search for a plan ends the same way. */
#include "dry/cudnn/graph.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    CUDNN_TYPE_BACKEND_DESCRIPTOR = 15,
    CUDNN_TYPE_INT32 = 23,
    CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH = 201,
    CUDNN_ATTR_ENGINEHEUR_RESULTS = 202,
    CUDNN_ATTR_ENGINECFG_ENGINE = 300,
    CUDNN_ATTR_ENGINECFG_INTERMEDIATE_INFO = 301,
    CUDNN_ATTR_ENGINECFG_KNOB_CHOICES = 302,
    CUDNN_ATTR_ENGINECFG_WORKSPACE_SIZE = 303,
    CUDNN_ATTR_ENGINECFG_SHARED_MEMORY_USED = 304,
    CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG = 401,
    CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE = 402,
    CUDNN_ATTR_EXECUTION_PLAN_JSON_REPRESENTATION = 405,
    CUDNN_ATTR_OPERATIONGRAPH_OPS = 801,
    CUDNN_ATTR_OPERATIONGRAPH_ENGINE_GLOBAL_COUNT = 802,
    CUDNN_ATTR_TENSOR_DATA_TYPE = 901,
    CUDNN_ATTR_TENSOR_DIMENSIONS = 902,
    CUDNN_ATTR_TENSOR_STRIDES = 903,
    CUDNN_ATTR_TENSOR_IS_VIRTUAL = 907,
    CUDNN_ATTR_VARIANT_PACK_OVERRIDE_SHAPES = 1011,
    CUDNN_ATTR_ENGINE_OPERATION_GRAPH = 1300,
    CUDNN_ATTR_ENGINE_GLOBAL_INDEX = 1301,
    CUDNN_ATTR_ENGINE_KNOB_INFO = 1302,
    CUDNN_ATTR_ENGINE_NUMERICAL_NOTE = 1303,
    CUDNN_ATTR_ENGINE_LAYOUT_INFO = 1304,
    CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE = 1305,
};

/* A plan that a program saved and loads again. */
#define SAVED_PLAN "{\"flops\":%" PRId64 ",\"flags\":%" PRIu32 "}"
enum { SAVED_PLAN_BYTES = 64 };

DRY_EXPORT int cudnnBackendCreateDescriptor(int type, graph_descriptor **made) {
    *made = calloc(1, sizeof **made);
    if (!*made) {
        return CUDNN_STATUS_ALLOC_FAILED;
    }
    (*made)->type = type;
    return CUDNN_STATUS_SUCCESS;
}

DRY_EXPORT int cudnnBackendDestroyDescriptor(graph_descriptor *gone) {
    free(gone);
    return CUDNN_STATUS_SUCCESS;
}

DRY_EXPORT int cudnnBackendFinalize(graph_descriptor *descriptor) {
    return descriptor ? graph_weigh(descriptor) : CUDNN_STATUS_BAD_PARAM;
}

static int refuse(const char *function, int attribute) {
    char what[96];
    snprintf(what, sizeof what, "%s of attribute %d", function, attribute);
    dry_unmodelled(what);
    return CUDNN_STATUS_NOT_SUPPORTED;
}

static int set_parts(graph_descriptor *of, int attribute, int64_t count,
                     const graph_descriptor *const *parts) {
    bool inherits = attribute == CUDNN_ATTR_OPERATIONGRAPH_OPS ||
                    attribute == CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH ||
                    attribute == CUDNN_ATTR_ENGINE_OPERATION_GRAPH ||
                    attribute == CUDNN_ATTR_ENGINECFG_ENGINE ||
                    attribute == CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG;
    dnn_work sum = {0};
    for (int64_t i = 0; i < count; i++) {
        if (parts[i]) {
            graph_note_operand(of, attribute, parts[i]);
            sum.flops += parts[i]->work.flops;
            sum.flags |= parts[i]->work.flags;
        }
    }
    of->work = inherits ? sum : of->work;
    return CUDNN_STATUS_SUCCESS;
}

static int load_plan(graph_descriptor *plan, const char *saved, int64_t bytes) {
    char text[SAVED_PLAN_BYTES] = "";
    memcpy(text, saved, bytes < SAVED_PLAN_BYTES ? (size_t)bytes : SAVED_PLAN_BYTES - 1);
    return sscanf(text, SAVED_PLAN, &plan->work.flops, &plan->work.flags) == 2
               ? CUDNN_STATUS_SUCCESS
               : refuse("cudnnBackendSetAttribute", CUDNN_ATTR_EXECUTION_PLAN_JSON_REPRESENTATION);
}

DRY_EXPORT int cudnnBackendSetAttribute(graph_descriptor *of, int attribute, int type,
                                        int64_t count, const void *values) {
    if (!of || count < 0 || (count > 0 && !values)) {
        return CUDNN_STATUS_BAD_PARAM;
    }
    if (count == 0) {
        return CUDNN_STATUS_SUCCESS;
    }
    if (type == CUDNN_TYPE_BACKEND_DESCRIPTOR) {
        return set_parts(of, attribute, count, values);
    }
    dnn_tensor *shape = &of->operands[0].shape;
    switch (attribute) {
    case CUDNN_ATTR_TENSOR_DIMENSIONS:
    case CUDNN_ATTR_TENSOR_STRIDES:
        if (count > CUDNN_DIM_MAX) {
            return refuse(__func__, attribute);
        }
        shape->rank = (int)count;
        memcpy(attribute == CUDNN_ATTR_TENSOR_STRIDES ? shape->strides : shape->sizes, values,
               (size_t)count * sizeof(int64_t));
        return CUDNN_STATUS_SUCCESS;
    case CUDNN_ATTR_TENSOR_DATA_TYPE:
        shape->type = *(const int *)values;
        return CUDNN_STATUS_SUCCESS;
    case CUDNN_ATTR_TENSOR_IS_VIRTUAL:
        of->operands[0].is_virtual = *(const char *)values != 0;
        return CUDNN_STATUS_SUCCESS;
    case CUDNN_ATTR_EXECUTION_PLAN_JSON_REPRESENTATION:
        return load_plan(of, values, count);
    case CUDNN_ATTR_VARIANT_PACK_OVERRIDE_SHAPES: /* the plan's FLOPs would be wrong */
        return refuse(__func__, attribute);
    default:
        return CUDNN_STATUS_SUCCESS;
    }
}

static int64_t save_plan(const graph_descriptor *plan, char *saved, int64_t room) {
    return 1 + snprintf(saved, (size_t)room, SAVED_PLAN, plan->work.flops, plan->work.flags);
}

static int64_t give_number(int64_t number, int type, void *value, int64_t room) {
    if (room > 0 && type == CUDNN_TYPE_INT32) {
        *(int32_t *)value = (int32_t)number;
    } else if (room > 0) {
        *(int64_t *)value = number;
    }
    return 1;
}

/* Gives the number of values, or -1 for an attribute that is not kept. */
static int64_t get(const graph_descriptor *of, int attribute, int type, void *values,
                   int64_t room) {
    switch (attribute) {
    case CUDNN_ATTR_ENGINEHEUR_RESULTS:
    case CUDNN_ATTR_ENGINECFG_ENGINE:
    case CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG:
        if (room > 0) {
            (*(graph_descriptor **)values)->work = of->work;
        }
        return 1;
    case CUDNN_ATTR_OPERATIONGRAPH_ENGINE_GLOBAL_COUNT:
        return give_number(1, type, values, room);
    case CUDNN_ATTR_ENGINE_GLOBAL_INDEX:
    case CUDNN_ATTR_ENGINECFG_WORKSPACE_SIZE:
    case CUDNN_ATTR_ENGINECFG_SHARED_MEMORY_USED:
    case CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE:
        return give_number(0, type, values, room);
    case CUDNN_ATTR_ENGINECFG_INTERMEDIATE_INFO:
    case CUDNN_ATTR_ENGINECFG_KNOB_CHOICES:
    case CUDNN_ATTR_ENGINE_KNOB_INFO:
    case CUDNN_ATTR_ENGINE_NUMERICAL_NOTE:
    case CUDNN_ATTR_ENGINE_LAYOUT_INFO:
    case CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE:
        return 0;
    case CUDNN_ATTR_EXECUTION_PLAN_JSON_REPRESENTATION:
        return save_plan(of, values, room);
    default:
        return -1;
    }
}

DRY_EXPORT int cudnnBackendGetAttribute(const graph_descriptor *of, int attribute, int type,
                                        int64_t room, int64_t *count, void *values) {
    if (!of || room < 0) {
        return CUDNN_STATUS_BAD_PARAM;
    }
    int64_t found = get(of, attribute, type, values, values ? room : 0);
    if (found < 0) {
        return refuse(__func__, attribute);
    }
    if (count) {
        *count = found;
    }
    return CUDNN_STATUS_SUCCESS;
}

DRY_EXPORT int cudnnBackendExecute(const dnn_handle *handle, const graph_descriptor *plan) {
    return plan ? dnn_call(handle, __func__, plan->work) : CUDNN_STATUS_BAD_PARAM;
}
