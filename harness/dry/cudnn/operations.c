/* The work of each operation in a graph. Older front ends spell fused attention as products of
 * matrices, and newer ones as one operation; both count every score, masked or not. */
#include <stdio.h>

#include "base/array.h"
#include "dry/cudnn/graph.h"

enum {
    CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR = 10,
    CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR = 11,
    CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR = 12,
    CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR = 19,
    CUDNN_BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR = 41,
    CUDNN_BACKEND_OPERATION_MOE_GROUPED_MATMUL_DESCRIPTOR = 42,
    CUDNN_BACKEND_OPERATION_SDPA_BWD_DESCRIPTOR = 43,
    CUDNN_BACKEND_OPERATION_MOE_GROUPED_MATMUL_BWD_DESCRIPTOR = 48,
    CUDNN_BACKEND_OPERATION_ROPE_BWD_DESCRIPTOR = 50,
    CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W = 703,
    CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X = 704,
    CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y = 705,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W = 709,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY = 711,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW = 715,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X = 716,
    CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY = 717,
    CUDNN_ATTR_OPERATION_MATMUL_ADESC = 1520,
    CUDNN_ATTR_OPERATION_MATMUL_BDESC = 1521,
    CUDNN_ATTR_OPERATION_MATMUL_CDESC = 1522,
    CUDNN_ATTR_OPERATION_SDPA_FWD_QDESC = 2800,
    CUDNN_ATTR_OPERATION_SDPA_FWD_VDESC = 2802,
    CUDNN_ATTR_OPERATION_SDPA_FWD_ODESC = 2803,
    CUDNN_ATTR_OPERATION_SDPA_BWD_QDESC = 2851,
    CUDNN_ATTR_OPERATION_SDPA_BWD_VDESC = 2853,
    CUDNN_ATTR_OPERATION_SDPA_BWD_ODESC = 2854,
    CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_TOKEN_DESC = 2902,
    CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_WEIGHT_DESC = 2903,
    CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_OUTPUT_DESC = 2905,
    CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_BWD_TOKEN_DESC = 2952,
    CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_BWD_DWEIGHT_DESC = 2953,
    CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_BWD_DOUTPUT_DESC = 2955,
};

/* As of cuDNN 9.28. A later kind of operation may have FLOPs. */
enum { LAST_KNOWN_TYPE = CUDNN_BACKEND_OPERATION_ROPE_BWD_DESCRIPTOR };

static int64_t size_from_end(const graph_tensor *tensor, int place) {
    return tensor->shape.sizes[tensor->shape.rank - place];
}

static dnn_work convolution(const graph_tensor *operands) {
    return dnn_convolution(&operands[0].shape, &operands[1].shape, &operands[2].shape);
}

/* What passes between operations is declared FP32 whatever the tensor cores are given. */
static dnn_work product(const graph_tensor *operands) {
    const graph_tensor *stored = operands[0].is_virtual ? &operands[1] : &operands[0];
    return dnn_products(stored->is_virtual ? CUDNN_DATA_HALF : stored->shape.type,
                        dnn_elements(&operands[2].shape) * size_from_end(&operands[0], 1));
}

static dnn_work attention(const graph_tensor *operands, int like_queries, int like_outputs) {
    int64_t for_each_key = like_queries * dnn_elements(&operands[0].shape) +
                           like_outputs * dnn_elements(&operands[2].shape);
    return dnn_products(operands[0].shape.type, for_each_key * size_from_end(&operands[1], 2));
}

static dnn_work attention_forward(const graph_tensor *operands) {
    return attention(operands, 1, 1);
}

/* It computes the scores again. */
static dnn_work attention_backward(const graph_tensor *operands) {
    return attention(operands, 3, 2);
}

typedef struct {
    dnn_work (*weigh)(const graph_tensor *operands);
    int type;
    int attributes[MOST_OPERANDS];
} operation_kind;

#define OPERATION(name, weigh, prefix, first, second, third)                                       \
    {                                                                                              \
        weigh, CUDNN_BACKEND_OPERATION_##name##_DESCRIPTOR, {                                      \
            CUDNN_ATTR_OPERATION_##prefix##_##first, CUDNN_ATTR_OPERATION_##prefix##_##second,     \
                CUDNN_ATTR_OPERATION_##prefix##_##third                                            \
        }                                                                                          \
    }

static const operation_kind kinds[] = {
    OPERATION(CONVOLUTION_FORWARD, convolution, CONVOLUTION_FORWARD, X, W, Y),
    OPERATION(CONVOLUTION_BACKWARD_DATA, convolution, CONVOLUTION_BWD_DATA, DY, W, DY),
    OPERATION(CONVOLUTION_BACKWARD_FILTER, convolution, CONVOLUTION_BWD_FILTER, X, DW, DY),
    OPERATION(MATMUL, product, MATMUL, ADESC, BDESC, CDESC),
    OPERATION(MOE_GROUPED_MATMUL, product, MOE_GROUPED_MATMUL, TOKEN_DESC, WEIGHT_DESC,
              OUTPUT_DESC),
    OPERATION(MOE_GROUPED_MATMUL_BWD, product, MOE_GROUPED_MATMUL_BWD, TOKEN_DESC, DWEIGHT_DESC,
              DOUTPUT_DESC),
    OPERATION(SDPA_FWD, attention_forward, SDPA_FWD, QDESC, VDESC, ODESC),
    OPERATION(SDPA_BWD, attention_backward, SDPA_BWD, QDESC, VDESC, ODESC),
};

static const operation_kind *kind_of(const graph_descriptor *operation) {
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i].type == operation->type) {
            return &kinds[i];
        }
    }
    return NULL;
}

void graph_note_operand(graph_descriptor *operation, int attribute, const graph_descriptor *given) {
    const operation_kind *kind = kind_of(operation);
    for (size_t i = 0; kind && i < MOST_OPERANDS; i++) {
        if (kind->attributes[i] == attribute) {
            operation->operands[i] = given->operands[0];
        }
    }
}

int graph_weigh(graph_descriptor *operation) {
    if (operation->type > LAST_KNOWN_TYPE) {
        char what[64];
        snprintf(what, sizeof what, "cudnnBackendFinalize of descriptor type %d", operation->type);
        dry_unmodelled(what);
        return CUDNN_STATUS_NOT_SUPPORTED;
    }
    const operation_kind *kind = kind_of(operation);
    if (!kind) {
        return CUDNN_STATUS_SUCCESS;
    }
    for (size_t i = 0; i < MOST_OPERANDS; i++) {
        if (operation->operands[i].shape.rank < 2) {
            return CUDNN_STATUS_BAD_PARAM;
        }
    }
    operation->work = kind->weigh(operation->operands);
    return CUDNN_STATUS_SUCCESS;
}
