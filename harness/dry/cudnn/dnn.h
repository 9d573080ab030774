/* What the parts of the stand-in for cuDNN share. Constants have NVIDIA's names and values.
 *
 * A function here declares its parameters as far as the last one that it reads. A test holds the
 * constants and the parameters to the real headers. No call needs a workspace. */
#ifndef KGATE_DRY_CUDNN_DNN_H
#define KGATE_DRY_CUDNN_DNN_H

#include <stdlib.h>

#include "dry/core/library.h"

enum {
    CUDNN_STATUS_SUCCESS = 0,
    CUDNN_STATUS_BAD_PARAM = 2000,
    CUDNN_STATUS_NOT_SUPPORTED = 3000,
    CUDNN_STATUS_ALLOC_FAILED = 4003,
    CUDNN_DATA_FLOAT = 0,
    CUDNN_DATA_DOUBLE = 1,
    CUDNN_DATA_HALF = 2,
    CUDNN_DATA_INT32 = 4,
    CUDNN_DATA_BFLOAT16 = 9,
    CUDNN_DATA_INT64 = 10,
    CUDNN_TENSOR_NCHW = 0,
    CUDNN_TENSOR_NHWC = 1,
    CUDNN_DIM_MAX = 8,
};

typedef struct {
    void *stream;
} dnn_handle;

/* A tensor or a filter. Channels are dimension 1 whatever the layout. */
typedef struct {
    int type, format, rank;
    int64_t sizes[CUDNN_DIM_MAX], strides[CUDNN_DIM_MAX];
} dnn_tensor;

/* Only products of matrices and convolutions have FLOPs. */
typedef struct {
    int64_t flops;
    uint32_t flags;
} dnn_work;

int64_t dnn_elements(const dnn_tensor *tensor);
size_t dnn_type_bytes(int type);
/* Describes a tensor with no gaps, and gives a status. */
int dnn_pack(dnn_tensor *tensor, int format, int type, int rank, const int *sizes);

dnn_work dnn_products(int type, int64_t count);
/* `input` is what the call reads; `output` is the forward pass's result, or its gradient. */
dnn_work dnn_convolution(const dnn_tensor *input, const dnn_tensor *filter,
                         const dnn_tensor *output);
/* Notes one call and gives its status. */
int dnn_call(const dnn_handle *handle, const char *name, dnn_work work);

static inline int dnn_no_workspace(size_t *bytes) {
    *bytes = 0;
    return CUDNN_STATUS_SUCCESS;
}

/* Defines cudnnCreateNAME and cudnnDestroyNAME, for a zeroed object of `bytes`. */
#define DNN_OBJECT(name, bytes)                                                                    \
    DRY_EXPORT int cudnnCreate##name(void **made) {                                                \
        *made = calloc(1, bytes);                                                                  \
        return *made ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_ALLOC_FAILED;                           \
    }                                                                                              \
    DRY_EXPORT int cudnnDestroy##name(void *gone) {                                                \
        free(gone);                                                                                \
        return CUDNN_STATUS_SUCCESS;                                                               \
    }

/* Defines a function whose effect changes no count. */
#define DNN_IGNORED(function)                                                                      \
    DRY_EXPORT int function(const void *object) {                                                  \
        return object ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_BAD_PARAM;                             \
    }

/* Defines a function that launches a kernel with no FLOPs. */
#define DNN_KERNEL(function)                                                                       \
    DRY_EXPORT int function(const dnn_handle *handle) {                                            \
        return dnn_call(handle, __func__, (dnn_work){0});                                          \
    }

#endif
