/* Recurrent networks. A framework asks where each weight lies in one block, and copies it there.
 * The block holds every layer's matrices, and then every layer's biases. */
#include "dry/cudnn/dnn.h"

enum {
    CUDNN_LSTM = 2,
    CUDNN_GRU = 3,
    CUDNN_RNN_SINGLE_INP_BIAS = 1,
    CUDNN_RNN_DOUBLE_BIAS = 2,
    CUDNN_RNN_SINGLE_REC_BIAS = 3,
    CUDNN_BIDIRECTIONAL = 1,
    CUDNN_SKIP_INPUT = 1,
};

typedef struct {
    int type, bias_mode;
    bool skips_input;
    int gates, directions, layers; /* each direction of a layer counts as a layer */
    int inputs, hidden, outputs;
} network;

typedef struct {
    int64_t steps; /* of all sequences together */
} sequences;

/* A layer's parts: a matrix for each gate's input, one for each gate's state, and a projection. */
typedef struct {
    int rows, columns, biases;
} part_shape;

typedef struct {
    int64_t weights, biases;
} extent;

DNN_OBJECT(RNNDescriptor, sizeof(network))
DNN_OBJECT(RNNDataDescriptor, sizeof(sequences))
DNN_IGNORED(cudnnRNNSetClip_v8)
DNN_IGNORED(cudnnRNNSetClip_v9)
DNN_IGNORED(cudnnBuildRNNDynamic)

DRY_EXPORT int cudnnSetRNNDescriptor_v8(network *net, int algorithm, int cell, int bias_mode,
                                        int direction, int input_mode, int type, int precision,
                                        int math, int inputs, int hidden, int projected,
                                        int layers) {
    if (!net) {
        return CUDNN_STATUS_BAD_PARAM;
    }
    int directions = direction == CUDNN_BIDIRECTIONAL ? 2 : 1;
    int gates = cell == CUDNN_GRU ? 3 : 1;
    *net = (network){.type = type,
                     .bias_mode = bias_mode,
                     .skips_input = input_mode == CUDNN_SKIP_INPUT,
                     .gates = cell == CUDNN_LSTM ? 4 : gates,
                     .directions = directions,
                     .layers = layers * directions,
                     .inputs = inputs,
                     .hidden = hidden,
                     .outputs = cell == CUDNN_LSTM && projected > 0 ? projected : hidden};
    return CUDNN_STATUS_SUCCESS;
}

DRY_EXPORT int cudnnSetRNNDataDescriptor(sequences *data, int type, int layout, int longest,
                                         int batch, int width, const int *lengths) {
    if (!data || !lengths) {
        return CUDNN_STATUS_BAD_PARAM;
    }
    data->steps = 0;
    for (int i = 0; i < batch; i++) {
        data->steps += lengths[i];
    }
    return CUDNN_STATUS_SUCCESS;
}

static part_shape shape_of(const network *net, int layer, int part) {
    if (part == 2 * net->gates) {
        return (part_shape){net->outputs, net->outputs < net->hidden ? net->hidden : 0, 0};
    }
    bool of_state = part >= net->gates;
    int own_bias = of_state ? CUDNN_RNN_SINGLE_REC_BIAS : CUDNN_RNN_SINGLE_INP_BIAS;
    bool biased = net->bias_mode == CUDNN_RNN_DOUBLE_BIAS || net->bias_mode == own_bias;
    int first_inputs = net->skips_input ? 0 : net->inputs;
    int inputs = layer < net->directions ? first_inputs : net->outputs * net->directions;
    return (part_shape){net->hidden, of_state ? net->outputs : inputs, biased ? net->hidden : 0};
}

static extent extent_before(const network *net, int layer, int part) {
    extent sum = {0};
    int parts = 2 * net->gates + 1;
    for (int i = 0; i < layer * parts + part; i++) {
        part_shape shape = shape_of(net, i / parts, i % parts);
        sum.weights += (int64_t)shape.rows * shape.columns;
        sum.biases += shape.biases;
    }
    return sum;
}

DRY_EXPORT int cudnnGetRNNWeightSpaceSize(const void *handle, const network *net, size_t *bytes) {
    if (!net) {
        return CUDNN_STATUS_BAD_PARAM;
    }
    extent all = extent_before(net, net->layers, 0);
    *bytes = (size_t)(all.weights + all.biases) * dnn_type_bytes(net->type);
    return CUDNN_STATUS_SUCCESS;
}

static void locate(const network *net, char *block, int64_t offset, int rows, int columns,
                   dnn_tensor *tensor, void **address) {
    bool present = rows > 0 && columns > 0;
    if (tensor && present) {
        dnn_pack(tensor, CUDNN_TENSOR_NCHW, net->type, 3, (int[]){1, rows, columns});
    } else if (tensor) {
        *tensor = (dnn_tensor){.type = net->type};
    }
    if (address) {
        *address = present && block ? block + (size_t)offset * dnn_type_bytes(net->type) : NULL;
    }
}

DRY_EXPORT int cudnnGetRNNWeightParams(const void *handle, const network *net, int layer,
                                       size_t block_bytes, char *block, int part,
                                       dnn_tensor *matrix, void **matrix_address, dnn_tensor *bias,
                                       void **bias_address) {
    if (!net || layer < 0 || layer >= net->layers || part < 0 || part > 2 * net->gates) {
        return CUDNN_STATUS_BAD_PARAM;
    }
    part_shape shape = shape_of(net, layer, part);
    extent before = extent_before(net, layer, part);
    int64_t first_bias = extent_before(net, net->layers, 0).weights;
    locate(net, block, before.weights, shape.rows, shape.columns, matrix, matrix_address);
    locate(net, block, first_bias + before.biases, shape.biases, 1, bias, bias_address);
    return CUDNN_STATUS_SUCCESS;
}

DRY_EXPORT int cudnnGetRNNTempSpaceSizes(const void *handle, const network *net, int mode,
                                         const sequences *x, size_t *workspace_bytes,
                                         size_t *reserve_bytes) {
    if (reserve_bytes) {
        *reserve_bytes = 0;
    }
    return workspace_bytes ? dnn_no_workspace(workspace_bytes) : CUDNN_STATUS_SUCCESS;
}

/* Each of the three passes uses every weight once in each step. */
static int run(const dnn_handle *handle, const char *name, const network *net,
               const sequences *data) {
    if (!net || !data) {
        return CUDNN_STATUS_BAD_PARAM;
    }
    int64_t weights = extent_before(net, net->layers, 0).weights;
    return dnn_call(handle, name, dnn_products(net->type, weights * data->steps));
}

DRY_EXPORT int cudnnRNNForward(const dnn_handle *handle, const network *net, int mode,
                               const int *lengths, const sequences *x) {
    return run(handle, __func__, net, x);
}

DRY_EXPORT int cudnnRNNBackwardData_v8(const dnn_handle *handle, const network *net,
                                       const int *lengths, const sequences *y) {
    return run(handle, __func__, net, y);
}

DRY_EXPORT int cudnnRNNBackwardWeights_v8(const dnn_handle *handle, const network *net, int mode,
                                          const int *lengths, const sequences *x) {
    return run(handle, __func__, net, x);
}
