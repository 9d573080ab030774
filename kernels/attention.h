/* The kernels between the two GEMMs of kg_attention. */
#ifndef KGATE_KERNELS_ATTENTION_H
#define KGATE_KERNELS_ATTENTION_H

#include "kgate.h"

#define SOFTMAX_THREADS_PER_ROW 32

/* In place: each row becomes softmax(scale * row). `scale` is positive. */
typedef struct {
    float *scores;
    int64_t rows, columns;
    float scale;
} attention_softmax_args;

/* A dense FP32 copy of a matrix whose rows lie apart. Launch it with grid_for_matrix(). */
typedef struct {
    float *out;
    const void *in;
    kg_dtype dtype;
    int64_t rows, columns, row_stride;
} attention_widen_args;

KG_DECLARE_KERNEL(attention_softmax, attention_softmax_args);
KG_DECLARE_KERNEL(attention_widen, attention_widen_args);

#endif
