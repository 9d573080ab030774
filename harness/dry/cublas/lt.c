/* cuBLASLt. It has one algorithm, which needs no workspace, so a search always ends the same way.
 * Descriptors keep the attributes that decide a product's size, and fit in the caller's own storage
 * where it passes one. */
#include <stdlib.h>
#include <string.h>

#include "dry/cublas/blas.h"

enum {
    CUBLASLT_MATRIX_LAYOUT_TYPE = 0,
    CUBLASLT_MATRIX_LAYOUT_ROWS = 2,
    CUBLASLT_MATRIX_LAYOUT_COLS = 3,
    CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT = 5,
    CUBLASLT_MATMUL_DESC_TRANSA = 3,
};

enum { KEPT_ATTRIBUTES = 8 };

/* The first attributes of any descriptor, by number. None of them is wider than this. */
typedef struct {
    int64_t attributes[KEPT_ATTRIBUTES];
} descriptor;

typedef struct {
    uint64_t algorithm[8];
    size_t workspace_bytes;
    int state;
    float waves;
    int reserved[4];
} heuristic_result;

static int create(descriptor **made) {
    *made = calloc(1, sizeof **made);
    return *made ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

static int clear(descriptor *storage, size_t bytes) {
    if (!storage || bytes < sizeof *storage) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    *storage = (descriptor){0};
    return CUBLAS_STATUS_SUCCESS;
}

static int set(descriptor *of, unsigned attribute, const void *value, size_t bytes) {
    if (!of || !value) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    if (attribute < KEPT_ATTRIBUTES && bytes <= sizeof(int64_t)) {
        of->attributes[attribute] = 0;
        memcpy(&of->attributes[attribute], value, bytes);
    }
    return CUBLAS_STATUS_SUCCESS;
}

#define DESCRIPTOR(kind)                                                                           \
    DRY_EXPORT int cublasLt##kind##Destroy(descriptor *gone) {                                     \
        free(gone);                                                                                \
        return CUBLAS_STATUS_SUCCESS;                                                              \
    }                                                                                              \
    DRY_EXPORT int cublasLt##kind##SetAttribute(descriptor *of, unsigned attribute,                \
                                                const void *value, size_t bytes) {                 \
        return set(of, attribute, value, bytes);                                                   \
    }

#define PLAIN_DESCRIPTOR(kind)                                                                     \
    DESCRIPTOR(kind)                                                                               \
    DRY_EXPORT int cublasLt##kind##Create(descriptor **made) {                                     \
        return create(made);                                                                       \
    }                                                                                              \
    DRY_EXPORT int cublasLt##kind##Init_internal(descriptor *storage, size_t bytes) {              \
        return clear(storage, bytes);                                                              \
    }

PLAIN_DESCRIPTOR(MatmulDesc)
PLAIN_DESCRIPTOR(MatmulPreference)
PLAIN_DESCRIPTOR(MatrixTransformDesc)
DESCRIPTOR(MatrixLayout)

DRY_EXPORT int cublasLtMatrixLayoutInit_internal(descriptor *layout, size_t bytes, int type,
                                                 int64_t rows, int64_t columns) {
    int outcome = clear(layout, bytes);
    if (outcome == CUBLAS_STATUS_SUCCESS) {
        layout->attributes[CUBLASLT_MATRIX_LAYOUT_TYPE] = type;
        layout->attributes[CUBLASLT_MATRIX_LAYOUT_ROWS] = rows;
        layout->attributes[CUBLASLT_MATRIX_LAYOUT_COLS] = columns;
        layout->attributes[CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT] = 1;
    }
    return outcome;
}

DRY_EXPORT int cublasLtMatrixLayoutCreate(descriptor **made, int type, int64_t rows,
                                          int64_t columns) {
    return create(made) == CUBLAS_STATUS_SUCCESS
               ? cublasLtMatrixLayoutInit_internal(*made, sizeof **made, type, rows, columns)
               : CUBLAS_STATUS_ALLOC_FAILED;
}

DRY_EXPORT int cublasLtCreate(descriptor **handle) {
    return create(handle);
}

DRY_EXPORT int cublasLtDestroy(descriptor *handle) {
    free(handle);
    return CUBLAS_STATUS_SUCCESS;
}

#define PROBLEM                                                                                    \
    const void *handle, const void *how, const void *a, const void *b, const void *c, const void *d

DRY_EXPORT int cublasLtMatmulAlgoGetHeuristic(PROBLEM, const void *preference, int wanted,
                                              heuristic_result *results, int *found) {
    if (wanted < 1) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    results[0] = (heuristic_result){.waves = 1};
    *found = 1;
    return CUBLAS_STATUS_SUCCESS;
}

DRY_EXPORT int cublasLtMatmulAlgoCheck(PROBLEM, const void *algorithm, heuristic_result *result) {
    *result = (heuristic_result){.waves = 1};
    return CUBLAS_STATUS_SUCCESS;
}

static blas_product product_into(const descriptor *out, const descriptor *in, int64_t depth) {
    return (blas_product){(int)in->attributes[CUBLASLT_MATRIX_LAYOUT_TYPE],
                          out->attributes[CUBLASLT_MATRIX_LAYOUT_ROWS],
                          out->attributes[CUBLASLT_MATRIX_LAYOUT_COLS], depth,
                          out->attributes[CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT]};
}

DRY_EXPORT int cublasLtMatmul(const void *handle, const descriptor *how, const void *alpha,
                              const void *a, const descriptor *a_layout, const void *b,
                              const descriptor *b_layout, const void *beta, const void *c,
                              const descriptor *c_layout, const void *d, const descriptor *d_layout,
                              const void *algorithm, const void *workspace, size_t workspace_bytes,
                              void *stream) {
    if (!how || !a_layout || !d_layout) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    bool transposed = how->attributes[CUBLASLT_MATMUL_DESC_TRANSA] != CUBLAS_OP_N;
    int64_t depth =
        a_layout
            ->attributes[transposed ? CUBLASLT_MATRIX_LAYOUT_ROWS : CUBLASLT_MATRIX_LAYOUT_COLS];
    return blas_launch(stream, __func__, product_into(d_layout, a_layout, depth));
}

DRY_EXPORT int cublasLtMatrixTransform(const void *handle, const descriptor *how, const void *alpha,
                                       const void *a, const descriptor *a_layout, const void *beta,
                                       const void *b, const descriptor *b_layout, const void *c,
                                       const descriptor *c_layout, void *stream) {
    return c_layout ? blas_launch(stream, __func__, product_into(c_layout, c_layout, 0))
                    : CUBLAS_STATUS_INVALID_VALUE;
}
