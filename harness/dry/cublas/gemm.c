/* Products of matrices. Each routine also has a form with 64-bit sizes, whose name ends in _64. */
#include "dry/cublas/blas.h"

#define SIZES(size) const blas_handle *handle, int a_op, int b_op, size m, size n, size k
#define PRODUCT(name, type, batch) blas_call(handle, name, (blas_product){type, m, n, k, batch})

#define TYPED_GEMMS(letter, type, plain, size, suffix)                                             \
    DRY_EXPORT int cublas##letter##plain##suffix(SIZES(size)) {                                    \
        return PRODUCT("cublas" #letter "gemm", type, 1);                                          \
    }                                                                                              \
    DRY_EXPORT int cublas##letter##gemmBatched##suffix(                                            \
        SIZES(size), const void *alpha, const void *a, size a_leading, const void *b,              \
        size b_leading, const void *beta, const void *c, size c_leading, size batch) {             \
        return PRODUCT("cublas" #letter "gemmBatched", type, batch);                               \
    }                                                                                              \
    DRY_EXPORT int cublas##letter##gemmStridedBatched##suffix(                                     \
        SIZES(size), const void *alpha, const void *a, size a_leading, int64_t a_step,             \
        const void *b, size b_leading, int64_t b_step, const void *beta, const void *c,            \
        size c_leading, int64_t c_step, size batch) {                                              \
        return PRODUCT("cublas" #letter "gemmStridedBatched", type, batch);                        \
    }

#define GEMMS(letter, type)                                                                        \
    TYPED_GEMMS(letter, type, gemm_v2, int, ) TYPED_GEMMS(letter, type, gemm_v2, int64_t, _64)

BLAS_FOR_EACH_TYPE(GEMMS)
TYPED_GEMMS(H, CUDA_R_16F, gemm, int, )
TYPED_GEMMS(H, CUDA_R_16F, gemm, int64_t, _64)

#define ANY_TYPE(size) SIZES(size), const void *alpha, const void *a, int type

#define UNTYPED_GEMMS(size, suffix)                                                                \
    DRY_EXPORT int cublasGemmEx##suffix(ANY_TYPE(size)) {                                          \
        return PRODUCT("cublasGemmEx", type, 1);                                                   \
    }                                                                                              \
    DRY_EXPORT int cublasSgemmEx##suffix(ANY_TYPE(size)) {                                         \
        return PRODUCT("cublasSgemmEx", type, 1);                                                  \
    }                                                                                              \
    DRY_EXPORT int cublasGemmBatchedEx##suffix(                                                    \
        ANY_TYPE(size), size a_leading, const void *b, int b_type, size b_leading,                 \
        const void *beta, const void *c, int c_type, size c_leading, size batch) {                 \
        return PRODUCT("cublasGemmBatchedEx", type, batch);                                        \
    }                                                                                              \
    DRY_EXPORT int cublasGemmStridedBatchedEx##suffix(                                             \
        ANY_TYPE(size), size a_leading, int64_t a_step, const void *b, int b_type, size b_leading, \
        int64_t b_step, const void *beta, const void *c, int c_type, size c_leading,               \
        int64_t c_step, size batch) {                                                              \
        return PRODUCT("cublasGemmStridedBatchedEx", type, batch);                                 \
    }

UNTYPED_GEMMS(int, )
UNTYPED_GEMMS(int64_t, _64)

DRY_EXPORT int cublasGemmGroupedBatchedEx(const blas_handle *handle, const int *a_ops,
                                          const int *b_ops, const int *m, const int *n,
                                          const int *k, const void *alphas, const void *a, int type,
                                          const int *a_leading, const void *b, int b_type,
                                          const int *b_leading, const void *betas, const void *c,
                                          int c_type, const int *c_leading, int groups,
                                          const int *batches) {
    int64_t products = 0;
    for (int i = 0; i < groups; i++) {
        products += (int64_t)m[i] * n[i] * k[i] * batches[i];
    }
    return blas_call(handle, __func__, (blas_product){type, 1, 1, products, groups > 0});
}
