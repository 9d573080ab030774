/* The rest of cuBLAS that frameworks use: vectors, triangular systems and small factorizations.
 * FLOPs are those of the leading term. A routine that only moves or scales has none. */
#include <stdio.h>

#include "dry/cublas/blas.h"

#define HANDLE const blas_handle *handle
#define CALL(letter, routine, ...)                                                                 \
    blas_call(handle, "cublas" #letter #routine, (blas_product){__VA_ARGS__})

/* A result in host memory would be a value that was never computed, with no line to blame. */
static int reduce(HANDLE, const char *name, int type, int n) {
    if (handle && handle->pointer_mode == CUBLAS_POINTER_MODE_HOST) {
        char what[96];
        snprintf(what, sizeof what, "%s with its result on the host", name);
        dry_unmodelled(what);
        return CUBLAS_STATUS_NOT_SUPPORTED;
    }
    return blas_call(handle, name, (blas_product){type, 1, 1, n, 1});
}

#define REDUCTION(routine, type)                                                                   \
    DRY_EXPORT int cublas##routine##_v2(HANDLE, int n) {                                           \
        return reduce(handle, "cublas" #routine, type, n);                                         \
    }

REDUCTION(Sdot, CUDA_R_32F)
REDUCTION(Ddot, CUDA_R_64F)
REDUCTION(Cdotu, CUDA_C_32F)
REDUCTION(Cdotc, CUDA_C_32F)
REDUCTION(Zdotu, CUDA_C_64F)
REDUCTION(Zdotc, CUDA_C_64F)
REDUCTION(Snrm2, CUDA_R_32F)
REDUCTION(Dnrm2, CUDA_R_64F)

DRY_EXPORT int cublasDotEx(HANDLE, int n, const void *x, int type) {
    return reduce(handle, __func__, type, n);
}

DRY_EXPORT int cublasAxpyEx(HANDLE, int n, const void *alpha, int alpha_type, const void *x,
                            int type) {
    return CALL(, AxpyEx, type, n, 1, 1, 1);
}

#define VECTOR_ROUTINES(letter, type)                                                              \
    DRY_EXPORT int cublas##letter##axpy_v2(HANDLE, int n) {                                        \
        return CALL(letter, axpy, type, n, 1, 1, 1);                                               \
    }                                                                                              \
    DRY_EXPORT int cublas##letter##scal_v2(HANDLE, int n) {                                        \
        return CALL(letter, scal, type, n, 1, 0, 1);                                               \
    }                                                                                              \
    DRY_EXPORT int cublas##letter##copy_v2(HANDLE, int n) {                                        \
        return CALL(letter, copy, type, n, 1, 0, 1);                                               \
    }                                                                                              \
    DRY_EXPORT int cublas##letter##swap_v2(HANDLE, int n) {                                        \
        return CALL(letter, swap, type, n, 1, 0, 1);                                               \
    }                                                                                              \
    DRY_EXPORT int cublas##letter##gemv_v2(HANDLE, int op, int m, int n) {                         \
        return CALL(letter, gemv, type, m, n, 1, 1);                                               \
    }                                                                                              \
    DRY_EXPORT int cublas##letter##geam(HANDLE, int a_op, int b_op, int m, int n) {                \
        return CALL(letter, geam, type, m, n, 0, 1);                                               \
    }                                                                                              \
    DRY_EXPORT int cublas##letter##dgmm(HANDLE, int side, int m, int n) {                          \
        return CALL(letter, dgmm, type, m, n, 0, 1);                                               \
    }

BLAS_FOR_EACH_TYPE(VECTOR_ROUTINES)

static blas_product triangular(int type, int side, int m, int n, int batch) {
    return (blas_product){type, m, n, (side == CUBLAS_SIDE_LEFT ? m : n) / 2, batch};
}

/* Some routines say in a host integer which argument was bad. */
static const blas_handle *accepting(HANDLE, int *bad_argument) {
    if (bad_argument) {
        *bad_argument = 0;
    }
    return handle;
}

#define TRIANGLE HANDLE, int side, int half, int op, int diagonal, int m, int n

#define SOLVERS(letter, type)                                                                      \
    DRY_EXPORT int cublas##letter##syrk_v2(HANDLE, int half, int op, int n, int k) {               \
        return CALL(letter, syrk, type, n, (n + 1) / 2, k, 1);                                     \
    }                                                                                              \
    DRY_EXPORT int cublas##letter##trmm_v2(TRIANGLE) {                                             \
        return blas_call(handle, "cublas" #letter "trmm", triangular(type, side, m, n, 1));        \
    }                                                                                              \
    DRY_EXPORT int cublas##letter##trsm_v2(TRIANGLE) {                                             \
        return blas_call(handle, "cublas" #letter "trsm", triangular(type, side, m, n, 1));        \
    }                                                                                              \
    DRY_EXPORT int cublas##letter##trsmBatched(TRIANGLE, const void *alpha, const void *a,         \
                                               int a_leading, const void *b, int b_leading,        \
                                               int batch) {                                        \
        return blas_call(handle, __func__, triangular(type, side, m, n, batch));                   \
    }                                                                                              \
    DRY_EXPORT int cublas##letter##getrfBatched(HANDLE, int n, const void *a, int a_leading,       \
                                                const int *pivots, const int *singular,            \
                                                int batch) {                                       \
        return CALL(letter, getrfBatched, type, n, n, n / 3, batch);                               \
    }                                                                                              \
    DRY_EXPORT int cublas##letter##getriBatched(HANDLE, int n, const void *a, int a_leading,       \
                                                const int *pivots, const void *c, int c_leading,   \
                                                const int *singular, int batch) {                  \
        return CALL(letter, getriBatched, type, n, n, 2 * (int64_t)n / 3, batch);                  \
    }                                                                                              \
    DRY_EXPORT int cublas##letter##getrsBatched(HANDLE, int op, int n, int columns, const void *a, \
                                                int a_leading, const int *pivots, const void *b,   \
                                                int b_leading, int *bad_argument, int batch) {     \
        return blas_call(accepting(handle, bad_argument), __func__,                                \
                         (blas_product){type, n, columns, n, batch});                              \
    }                                                                                              \
    DRY_EXPORT int cublas##letter##geqrfBatched(HANDLE, int m, int n, const void *a,               \
                                                int a_leading, const void *scales,                 \
                                                int *bad_argument, int batch) {                    \
        return blas_call(accepting(handle, bad_argument), __func__,                                \
                         (blas_product){type, m, n, m < n ? m : n, batch});                        \
    }                                                                                              \
    DRY_EXPORT int cublas##letter##gelsBatched(                                                    \
        HANDLE, int op, int m, int n, int columns, const void *a, int a_leading, const void *c,    \
        int c_leading, int *bad_argument, const int *singular, int batch) {                        \
        return blas_call(accepting(handle, bad_argument), __func__,                                \
                         (blas_product){type, m, n, n + 2 * (int64_t)columns, batch});             \
    }

BLAS_FOR_EACH_TYPE(SOLVERS)
