/* The descriptors of tensors and filters in cuDNN's legacy interface. */
#include "dry/cudnn/dnn.h"

enum { CUDNN_BATCHNORM_PER_ACTIVATION = 0 };

DNN_OBJECT(TensorDescriptor, sizeof(dnn_tensor))
DNN_OBJECT(FilterDescriptor, sizeof(dnn_tensor))

int64_t dnn_elements(const dnn_tensor *tensor) {
    int64_t count = 1;
    for (int i = 0; i < tensor->rank; i++) {
        count *= tensor->sizes[i];
    }
    return count;
}

size_t dnn_type_bytes(int type) {
    switch (type) {
    case CUDNN_DATA_DOUBLE:
    case CUDNN_DATA_INT64:
        return 8;
    case CUDNN_DATA_FLOAT:
    case CUDNN_DATA_INT32:
        return 4;
    case CUDNN_DATA_HALF:
    case CUDNN_DATA_BFLOAT16:
        return 2;
    default:
        return 1;
    }
}

int dnn_pack(dnn_tensor *tensor, int format, int type, int rank, const int *sizes) {
    if (!tensor || rank < 1 || rank > CUDNN_DIM_MAX) {
        return CUDNN_STATUS_BAD_PARAM;
    }
    *tensor = (dnn_tensor){.type = type, .format = format, .rank = rank};
    bool channels_last = format == CUDNN_TENSOR_NHWC && rank > 1;
    int64_t stride = channels_last ? sizes[1] : 1;
    for (int i = rank - 1; i >= 0; i--) {
        bool innermost = channels_last && i == 1;
        tensor->sizes[i] = sizes[i];
        tensor->strides[i] = innermost ? 1 : stride;
        stride *= innermost ? 1 : sizes[i];
    }
    return CUDNN_STATUS_SUCCESS;
}

DRY_EXPORT int cudnnSetTensorNdDescriptor(dnn_tensor *tensor, int type, int rank, const int *sizes,
                                          const int *strides) {
    int outcome = dnn_pack(tensor, CUDNN_TENSOR_NCHW, type, rank, sizes);
    for (int i = 0; outcome == CUDNN_STATUS_SUCCESS && i < rank; i++) {
        tensor->strides[i] = strides[i];
    }
    return outcome;
}

DRY_EXPORT int cudnnSetTensorNdDescriptorEx(dnn_tensor *tensor, int format, int type, int rank,
                                            const int *sizes) {
    return dnn_pack(tensor, format, type, rank, sizes);
}

DRY_EXPORT int cudnnSetTensor4dDescriptor(dnn_tensor *tensor, int format, int type, int n, int c,
                                          int h, int w) {
    return dnn_pack(tensor, format, type, 4, (int[]){n, c, h, w});
}

DRY_EXPORT int cudnnSetTensor4dDescriptorEx(dnn_tensor *tensor, int type, int n, int c, int h,
                                            int w, int n_step, int c_step, int h_step, int w_step) {
    return cudnnSetTensorNdDescriptor(tensor, type, 4, (int[]){n, c, h, w},
                                      (int[]){n_step, c_step, h_step, w_step});
}

DRY_EXPORT int cudnnSetFilterNdDescriptor(dnn_tensor *filter, int type, int format, int rank,
                                          const int *sizes) {
    return dnn_pack(filter, format, type, rank, sizes);
}

DRY_EXPORT int cudnnSetFilter4dDescriptor(dnn_tensor *filter, int type, int format, int k, int c,
                                          int h, int w) {
    return dnn_pack(filter, format, type, 4, (int[]){k, c, h, w});
}

DRY_EXPORT int cudnnGetTensorNdDescriptor(const dnn_tensor *tensor, int room, int *type, int *rank,
                                          int *sizes, int *strides) {
    if (!tensor) {
        return CUDNN_STATUS_BAD_PARAM;
    }
    *type = tensor->type;
    *rank = tensor->rank;
    for (int i = 0; i < tensor->rank && i < room; i++) {
        sizes[i] = (int)tensor->sizes[i];
        strides[i] = (int)tensor->strides[i];
    }
    return CUDNN_STATUS_SUCCESS;
}

DRY_EXPORT int cudnnGetFilterNdDescriptor(const dnn_tensor *filter, int room, int *type,
                                          int *format, int *rank, int *sizes) {
    int strides[CUDNN_DIM_MAX];
    *format = filter ? filter->format : CUDNN_TENSOR_NCHW;
    return cudnnGetTensorNdDescriptor(filter, room, type, rank, sizes, strides);
}

DRY_EXPORT int cudnnGetTensorSizeInBytes(const dnn_tensor *tensor, size_t *bytes) {
    if (!tensor) {
        return CUDNN_STATUS_BAD_PARAM;
    }
    int64_t last = 0;
    for (int i = 0; i < tensor->rank; i++) {
        last += (tensor->sizes[i] - 1) * tensor->strides[i];
    }
    *bytes = (size_t)(last + 1) * dnn_type_bytes(tensor->type);
    return CUDNN_STATUS_SUCCESS;
}

DRY_EXPORT int cudnnGetFilterSizeInBytes(const dnn_tensor *filter, size_t *bytes) {
    return cudnnGetTensorSizeInBytes(filter, bytes);
}

DRY_EXPORT int cudnnDeriveBNTensorDescriptor(dnn_tensor *statistics, const dnn_tensor *x,
                                             int mode) {
    if (!x) {
        return CUDNN_STATUS_BAD_PARAM;
    }
    int sizes[CUDNN_DIM_MAX] = {0};
    for (int i = 0; i < x->rank; i++) {
        bool kept = i == 1 || (i > 1 && mode == CUDNN_BATCHNORM_PER_ACTIVATION);
        sizes[i] = kept ? (int)x->sizes[i] : 1;
    }
    int type = x->type == CUDNN_DATA_DOUBLE ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT;
    return dnn_pack(statistics, CUDNN_TENSOR_NCHW, type, x->rank, sizes);
}
