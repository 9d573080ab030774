/* Convolutions in cuDNN's legacy interface. Every search finds the same one algorithm. */
#include "dry/cudnn/dnn.h"

enum { CUDNN_DETERMINISTIC = 1, THE_ALGORITHM = 1 };

typedef struct {
    int math;
    int padding[CUDNN_DIM_MAX], stride[CUDNN_DIM_MAX], dilation[CUDNN_DIM_MAX];
} geometry;

typedef struct {
    int algorithm, outcome;
    float milliseconds;
    size_t workspace_bytes;
    int determinism, math, reserved[3];
} candidate;

DNN_OBJECT(ConvolutionDescriptor, sizeof(geometry))
/* A filter's own shape says how many channels each group has. */
DNN_IGNORED(cudnnSetConvolutionGroupCount)

DRY_EXPORT int cudnnSetConvolutionMathType(geometry *conv, int math) {
    if (!conv) {
        return CUDNN_STATUS_BAD_PARAM;
    }
    conv->math = math;
    return CUDNN_STATUS_SUCCESS;
}

DRY_EXPORT int cudnnSetConvolutionNdDescriptor(geometry *conv, int rank, const int *padding,
                                               const int *stride, const int *dilation) {
    if (!conv || rank > CUDNN_DIM_MAX - 2) {
        return CUDNN_STATUS_BAD_PARAM;
    }
    for (int i = 0; i < rank; i++) {
        conv->padding[i] = padding[i];
        conv->stride[i] = stride[i];
        conv->dilation[i] = dilation[i];
    }
    return CUDNN_STATUS_SUCCESS;
}

DRY_EXPORT int cudnnSetConvolution2dDescriptor(geometry *conv, int pad_h, int pad_w, int stride_h,
                                               int stride_w, int dilation_h, int dilation_w) {
    return cudnnSetConvolutionNdDescriptor(conv, 2, (int[]){pad_h, pad_w},
                                           (int[]){stride_h, stride_w},
                                           (int[]){dilation_h, dilation_w});
}

DRY_EXPORT int cudnnGetConvolutionNdForwardOutputDim(const geometry *conv, const dnn_tensor *x,
                                                     const dnn_tensor *filter, int rank,
                                                     int *sizes) {
    if (!conv || !x || !filter || rank < 2 || rank != x->rank) {
        return CUDNN_STATUS_BAD_PARAM;
    }
    sizes[0] = (int)x->sizes[0];
    sizes[1] = (int)filter->sizes[0];
    for (int i = 0; i < rank - 2; i++) {
        if (conv->stride[i] < 1) {
            return CUDNN_STATUS_BAD_PARAM;
        }
        int64_t reach = (filter->sizes[i + 2] - 1) * conv->dilation[i] + 1;
        int64_t padded = x->sizes[i + 2] + 2 * (int64_t)conv->padding[i];
        sizes[i + 2] = (int)((padded - reach) / conv->stride[i] + 1);
    }
    return CUDNN_STATUS_SUCCESS;
}

DRY_EXPORT int cudnnGetConvolution2dForwardOutputDim(const geometry *conv, const dnn_tensor *x,
                                                     const dnn_tensor *filter, int *n, int *c,
                                                     int *h, int *w) {
    int sizes[4] = {0};
    int outcome = cudnnGetConvolutionNdForwardOutputDim(conv, x, filter, 4, sizes);
    *n = sizes[0];
    *c = sizes[1];
    *h = sizes[2];
    *w = sizes[3];
    return outcome;
}

static int choose(const geometry *conv, int wanted, int *found, candidate *candidates) {
    if (!conv || wanted < 1) {
        return CUDNN_STATUS_BAD_PARAM;
    }
    candidates[0] = (candidate){
        .algorithm = THE_ALGORITHM, .determinism = CUDNN_DETERMINISTIC, .math = conv->math};
    *found = 1;
    return CUDNN_STATUS_SUCCESS;
}

/* A search by trial runs on the device, so it counts as a call. */
static int search(const dnn_handle *handle, const char *name, int chosen) {
    return chosen == CUDNN_STATUS_SUCCESS ? dnn_call(handle, name, (dnn_work){0}) : chosen;
}

#define PROBLEM                                                                                    \
    const dnn_handle *handle, const void *first, const void *second, const geometry *conv,         \
        const void *result
#define CHOICES int wanted, int *found, candidate *candidates

#define ALGORITHMS(pass)                                                                           \
    DRY_EXPORT int cudnnGetConvolution##pass##AlgorithmMaxCount(const void *handle, int *count) {  \
        *count = 1;                                                                                \
        return CUDNN_STATUS_SUCCESS;                                                               \
    }                                                                                              \
    DRY_EXPORT int cudnnGetConvolution##pass##WorkspaceSize(PROBLEM, int algorithm,                \
                                                            size_t *bytes) {                       \
        return dnn_no_workspace(bytes);                                                            \
    }                                                                                              \
    DRY_EXPORT int cudnnGetConvolution##pass##Algorithm_v7(PROBLEM, CHOICES) {                     \
        return choose(conv, wanted, found, candidates);                                            \
    }                                                                                              \
    DRY_EXPORT int cudnnFindConvolution##pass##Algorithm(PROBLEM, CHOICES) {                       \
        return search(handle, __func__, choose(conv, wanted, found, candidates));                  \
    }                                                                                              \
    DRY_EXPORT int cudnnFindConvolution##pass##AlgorithmEx(                                        \
        const dnn_handle *handle, const void *first, const void *first_data, const void *second,   \
        const void *second_data, const geometry *conv, const void *result,                         \
        const void *result_data, CHOICES) {                                                        \
        return search(handle, __func__, choose(conv, wanted, found, candidates));                  \
    }

ALGORITHMS(Forward)
ALGORITHMS(BackwardData)
ALGORITHMS(BackwardFilter)

static int convolve(const dnn_handle *handle, const char *name, const dnn_tensor *input,
                    const dnn_tensor *filter, const dnn_tensor *output) {
    return input && filter && output
               ? dnn_call(handle, name, dnn_convolution(input, filter, output))
               : CUDNN_STATUS_BAD_PARAM;
}

#define OPERANDS                                                                                   \
    const dnn_handle *handle, const void *alpha, const dnn_tensor *first, const void *first_data,  \
        const dnn_tensor *second, const void *second_data, const geometry *conv, int algorithm,    \
        const void *workspace, size_t workspace_bytes, const void *beta

DRY_EXPORT int cudnnConvolutionForward(OPERANDS, const dnn_tensor *y) {
    return convolve(handle, __func__, first, second, y);
}

DRY_EXPORT int cudnnConvolutionBiasActivationForward(OPERANDS, const void *z, const void *z_data,
                                                     const void *bias, const void *bias_data,
                                                     const void *activation, const dnn_tensor *y) {
    return convolve(handle, __func__, first, second, y);
}

DRY_EXPORT int cudnnConvolutionBackwardData(OPERANDS) {
    return convolve(handle, __func__, second, first, second);
}

DRY_EXPORT int cudnnConvolutionBackwardFilter(OPERANDS, const dnn_tensor *filter) {
    return convolve(handle, __func__, first, filter, second);
}

DNN_KERNEL(cudnnConvolutionBackwardBias)
