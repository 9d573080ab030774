#include <cudnn.h>

#include "program.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

typedef cudnnBackendDescriptor_t descriptor;

static const float one = 1;
static cudnnHandle_t dnn;
static void *data;

static descriptor create(cudnnBackendDescriptorType_t type) {
    descriptor made;
    OK(cudnnBackendCreateDescriptor(type, &made));
    return made;
}

/* Destroys the parts, as cuDNN allows. */
static void give(descriptor to, cudnnBackendAttributeName_t name, int count, descriptor *parts) {
    for (int i = 0; i < count; i++) {
        OK(cudnnBackendFinalize(parts[i]));
    }
    OK(cudnnBackendSetAttribute(to, name, CUDNN_TYPE_BACKEND_DESCRIPTOR, count, parts));
    for (int i = 0; i < count; i++) {
        OK(cudnnBackendDestroyDescriptor(parts[i]));
    }
}

static descriptor tensor(cudnnDataType_t type, const int64_t *sizes, int channels_last) {
    int64_t first[] = {sizes[1] * sizes[2] * sizes[3], sizes[2] * sizes[3], sizes[3], 1};
    int64_t last[] = {first[0], 1, sizes[1] * sizes[3], sizes[1]};
    descriptor made = create(CUDNN_BACKEND_TENSOR_DESCRIPTOR);
    OK(cudnnBackendSetAttribute(made, CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, 1, &type));
    OK(cudnnBackendSetAttribute(made, CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, 4, sizes));
    OK(cudnnBackendSetAttribute(made, CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, 4,
                                channels_last ? last : first));
    return made;
}

#define TENSOR(type, channels_last, ...)                                                           \
    (descriptor[]) {                                                                               \
        tensor(CUDNN_DATA_##type, (int64_t[]){__VA_ARGS__}, channels_last)                         \
    }

/* The plan that runs is one that was saved and loaded. */
static cudnnStatus_t execute(int count, descriptor *operations) {
    descriptor graph = create(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
    descriptor search = create(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
    descriptor engine = create(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
    descriptor plan = create(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
    descriptor loaded = create(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
    give(graph, CUDNN_ATTR_OPERATIONGRAPH_OPS, count, operations);
    give(search, CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, 1, &graph);
    int64_t found;
    OK(cudnnBackendGetAttribute(search, CUDNN_ATTR_ENGINEHEUR_RESULTS,
                                CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &found, &engine));
    REQUIRE(found == 1);
    give(plan, CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, 1, &engine);
    char saved[256];
    OK(cudnnBackendGetAttribute(plan, CUDNN_ATTR_EXECUTION_PLAN_JSON_REPRESENTATION,
                                CUDNN_TYPE_CHAR, sizeof saved, &found, saved));
    OK(cudnnBackendSetAttribute(loaded, CUDNN_ATTR_EXECUTION_PLAN_JSON_REPRESENTATION,
                                CUDNN_TYPE_CHAR, found, saved));
    return cudnnBackendExecute(dnn, loaded, create(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR));
}

static cudnnStatus_t graph_convolution(int channels, int channels_last) {
    descriptor op = create(CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR);
    give(op, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, 1,
         TENSOR(HALF, channels_last, 2, channels, 10, 10));
    give(op, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W, 1, TENSOR(HALF, 1, 16, channels, 3, 3));
    give(op, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, 1, TENSOR(HALF, 1, 2, 16, 8, 8));
    return execute(1, &op);
}

static descriptor matmul(int m, int n, int k) {
    descriptor op = create(CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR);
    give(op, CUDNN_ATTR_OPERATION_MATMUL_ADESC, 1, TENSOR(BFLOAT16, 0, 2, 4, m, k));
    give(op, CUDNN_ATTR_OPERATION_MATMUL_BDESC, 1, TENSOR(BFLOAT16, 0, 2, 4, k, n));
    give(op, CUDNN_ATTR_OPERATION_MATMUL_CDESC, 1, TENSOR(FLOAT, 0, 2, 4, m, n));
    return op;
}

static cudnnStatus_t attention(void) {
    descriptor softmax = create(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);
    return execute(3, (descriptor[]){matmul(32, 48, 64), softmax, matmul(32, 64, 48)});
}

static void legacy(void) {
    cudnnTensorDescriptor_t x, y;
    cudnnFilterDescriptor_t w;
    cudnnConvolutionDescriptor_t conv;
    int n, c, height, width, found;
    OK(cudnnCreateTensorDescriptor(&x));
    OK(cudnnCreateTensorDescriptor(&y));
    OK(cudnnCreateFilterDescriptor(&w));
    OK(cudnnCreateConvolutionDescriptor(&conv));
    OK(cudnnSetTensor4dDescriptor(x, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 2, 8, 15, 15));
    OK(cudnnSetFilter4dDescriptor(w, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 16, 4, 3, 3));
    OK(cudnnSetConvolution2dDescriptor(conv, 1, 1, 2, 2, 1, 1, CUDNN_CROSS_CORRELATION,
                                       CUDNN_DATA_FLOAT));
    OK(cudnnSetConvolutionGroupCount(conv, 2));
    OK(cudnnGetConvolution2dForwardOutputDim(conv, x, w, &n, &c, &height, &width));
    OK(cudnnSetTensor4dDescriptor(y, CUDNN_TENSOR_NHWC, CUDNN_DATA_FLOAT, n, c, height, width));
    cudnnConvolutionFwdAlgoPerf_t best;
    OK(cudnnGetConvolutionForwardAlgorithm_v7(dnn, x, w, conv, y, 1, &found, &best));
    REQUIRE(found == 1 && best.status == CUDNN_STATUS_SUCCESS && best.memory == 0 &&
            best.determinism == CUDNN_DETERMINISTIC);
    RANGE("grouped", cudnnConvolutionForward(dnn, &one, x, data, w, data, conv, best.algo, NULL, 0,
                                             &one, y, data));
    RANGE("input gradient", cudnnConvolutionBackwardData(dnn, &one, w, data, y, data, conv, 0, NULL,
                                                         0, &one, x, data));
    RANGE("filter gradient", cudnnConvolutionBackwardFilter(dnn, &one, x, data, y, data, conv, 0,
                                                            NULL, 0, &one, w, data));
    RANGE("bias", cudnnAddTensor(dnn, &one, y, data, &one, y, data));
}

static void recurrent(void) {
    enum { INPUTS = 6, HIDDEN = 10, LAYERS = 2 };
    cudnnRNNDescriptor_t net;
    cudnnRNNDataDescriptor_t x;
    cudnnTensorDescriptor_t matrix, bias;
    OK(cudnnCreateRNNDescriptor(&net));
    OK(cudnnCreateRNNDataDescriptor(&x));
    OK(cudnnCreateTensorDescriptor(&matrix));
    OK(cudnnCreateTensorDescriptor(&bias));
    OK(cudnnSetRNNDescriptor_v8(net, CUDNN_RNN_ALGO_STANDARD, CUDNN_LSTM, CUDNN_RNN_DOUBLE_BIAS,
                                CUDNN_BIDIRECTIONAL, CUDNN_LINEAR_INPUT, CUDNN_DATA_HALF,
                                CUDNN_DATA_FLOAT, CUDNN_DEFAULT_MATH, INPUTS, HIDDEN, HIDDEN,
                                LAYERS, NULL, 0));
    size_t bytes, covered = 0;
    OK(cudnnGetRNNWeightSpaceSize(dnn, net, &bytes));
    char *taken = calloc(bytes, 1);
    for (int i = 0; i < 2 * LAYERS * 8; i++) {
        void *at[2];
        OK(cudnnGetRNNWeightParams(dnn, net, i / 8, bytes, data, i % 8, matrix, at, bias, at + 1));
        for (int j = 0; j < 2; j++) {
            size_t size, start = (size_t)((char *)at[j] - (char *)data);
            OK(cudnnGetTensorSizeInBytes(j ? bias : matrix, &size));
            for (size_t byte = start; byte < start + size; byte++, covered++) {
                REQUIRE(byte < bytes && !taken[byte]++);
            }
        }
    }
    free(taken);
    REQUIRE(covered == bytes);
    OK(cudnnSetRNNDataDescriptor(x, CUDNN_DATA_HALF, CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED, 5, 2,
                                 INPUTS, (int[]){5, 3}, NULL));
    RANGE("lstm", cudnnRNNForward(dnn, net, CUDNN_FWD_MODE_INFERENCE, NULL, x, data, x, data, bias,
                                  NULL, NULL, bias, NULL, NULL, bytes, data, 0, NULL, 0, NULL));
}

int main(void) {
    data = device_memory(1 << 20);
    OK(cudnnCreate(&dnn));
    RANGE("channels first", graph_convolution(8, 0));
    RANGE("channels last", graph_convolution(8, 1));
    RANGE("one channel", graph_convolution(1, 0));
    RANGE("attention", attention());
    legacy();
    recurrent();
    OK(cudnnDestroy(dnn));
    return 0;
}
