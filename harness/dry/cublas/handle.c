/* cuBLAS's handle, and how a call becomes a kernel. */
#include <stdlib.h>

#include "dry/cublas/blas.h"

int blas_launch(void *stream, const char *name, blas_product product) {
    if (product.rows < 0 || product.columns < 0 || product.depth < 0 || product.batch < 0) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    if (product.rows > 0 && product.columns > 0 && product.batch > 0) {
        bool is_complex = product.type == CUDA_C_32F || product.type == CUDA_C_64F;
        bool wide = is_complex || product.type == CUDA_R_32F || product.type == CUDA_R_64F;
        int64_t products = product.rows * product.columns * product.depth * product.batch;
        dry_library_call(stream, name, EVENT_VENDOR_CALL | (wide ? EVENT_WIDE_INPUTS : 0),
                         products * (is_complex ? 8 : 2));
    }
    return CUBLAS_STATUS_SUCCESS;
}

int blas_call(const blas_handle *handle, const char *name, blas_product product) {
    return handle ? blas_launch(handle->stream, name, product) : CUBLAS_STATUS_NOT_INITIALIZED;
}

DRY_EXPORT int cublasCreate_v2(blas_handle **handle) {
    *handle = calloc(1, sizeof **handle);
    return *handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

DRY_EXPORT int cublasDestroy_v2(blas_handle *handle) {
    free(handle);
    return CUBLAS_STATUS_SUCCESS;
}

DRY_EXPORT int cublasSetWorkspace_v2(const blas_handle *handle) {
    return handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

#define SETTING(name, member)                                                                      \
    DRY_EXPORT int cublasSet##name(blas_handle *handle, __typeof__(handle->member) value) {        \
        if (!handle) {                                                                             \
            return CUBLAS_STATUS_NOT_INITIALIZED;                                                  \
        }                                                                                          \
        handle->member = value;                                                                    \
        return CUBLAS_STATUS_SUCCESS;                                                              \
    }                                                                                              \
    DRY_EXPORT int cublasGet##name(blas_handle *handle, __typeof__(handle->member) *value) {       \
        if (!handle) {                                                                             \
            return CUBLAS_STATUS_NOT_INITIALIZED;                                                  \
        }                                                                                          \
        *value = handle->member;                                                                   \
        return CUBLAS_STATUS_SUCCESS;                                                              \
    }

SETTING(Stream_v2, stream)
SETTING(PointerMode_v2, pointer_mode)
SETTING(MathMode, math_mode)
SETTING(AtomicsMode, atomics_mode)
SETTING(SmCountTarget, multiprocessors)
