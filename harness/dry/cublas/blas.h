/* What the stand-ins for cuBLAS and cuBLASLt share. Constants have NVIDIA's names and values.
 *
 * A function here declares its parameters as far as the last one that it reads. A test holds the
 * constants and the parameters to the real headers. */
#ifndef KGATE_DRY_CUBLAS_BLAS_H
#define KGATE_DRY_CUBLAS_BLAS_H

#include "dry/core/library.h"

enum {
    CUBLAS_STATUS_SUCCESS = 0,
    CUBLAS_STATUS_NOT_INITIALIZED = 1,
    CUBLAS_STATUS_ALLOC_FAILED = 3,
    CUBLAS_STATUS_INVALID_VALUE = 7,
    CUBLAS_STATUS_NOT_SUPPORTED = 15,
    CUBLAS_OP_N = 0,
    CUBLAS_SIDE_LEFT = 0,
    CUBLAS_POINTER_MODE_HOST = 0,
    CUDA_R_32F = 0,
    CUDA_R_64F = 1,
    CUDA_R_16F = 2,
    CUDA_C_32F = 4,
    CUDA_C_64F = 5,
};

typedef struct {
    void *stream;
    int pointer_mode, math_mode, atomics_mode, multiprocessors;
} blas_handle;

/* `batch` results of rows x columns, each element of which sums `depth` products. */
typedef struct {
    int type; /* of the inputs */
    int64_t rows, columns, depth, batch;
} blas_product;

/* Notes one call and gives its status. An empty result launches nothing, as in cuBLAS. */
int blas_launch(void *stream, const char *name, blas_product product);
int blas_call(const blas_handle *handle, const char *name, blas_product product);

/* Applies DEFINE(letter, type) to each of the four types that most routines come in. */
#define BLAS_FOR_EACH_TYPE(DEFINE)                                                                 \
    DEFINE(S, CUDA_R_32F) DEFINE(D, CUDA_R_64F) DEFINE(C, CUDA_C_32F) DEFINE(Z, CUDA_C_64F)

#endif
