/* Elementwise passes over dense arrays. Floats are KG_F32, KG_BF16 or KG_F16, and are computed in
 * FP32. Each launch_ function queues one kernel, which moves 16 bytes at a time where it can. */
#ifndef KGATE_KERNELS_ELEMENTWISE_H
#define KGATE_KERNELS_ELEMENTWISE_H

#include "kgate.h"

void launch_cast(kg_case *c, void *out, kg_dtype out_dtype, const void *in, kg_dtype in_dtype,
                 int64_t count);
/* `out` may be `a` or `b`. */
void launch_add(kg_case *c, void *out, const void *a, const void *b, kg_dtype dtype, int64_t count);
/* data[row, column] += bias[column] */
void launch_add_bias(kg_case *c, void *data, const void *bias, kg_dtype dtype, int64_t rows,
                     int64_t columns);
/* out[i] = first + i * step, as KG_U8, KG_I32 or KG_I64. */
void launch_fill(kg_case *c, void *out, kg_dtype dtype, int64_t count, int64_t first, int64_t step);

KG_INLINE int64_t load_integer(const void *data, kg_dtype dtype, int64_t index) {
    if (dtype == KG_U8) {
        return ((const uint8_t *)data)[index];
    }
    return dtype == KG_I32 ? ((const int32_t *)data)[index] : ((const int64_t *)data)[index];
}

KG_INLINE void store_integer(void *data, kg_dtype dtype, int64_t index, int64_t value) {
    if (dtype == KG_U8) {
        ((uint8_t *)data)[index] = (uint8_t)value;
    } else if (dtype == KG_I32) {
        ((int32_t *)data)[index] = (int32_t)value;
    } else {
        ((int64_t *)data)[index] = value;
    }
}

typedef struct {
    void *out;
    const void *in;
    kg_dtype out_dtype, in_dtype;
    int64_t count;
} cast_floats_args;

typedef struct {
    void *out;
    const void *a, *b;
    kg_dtype dtype;
    int64_t count;
} add_floats_args;

typedef struct {
    void *data;
    const void *bias;
    kg_dtype dtype;
    uint32_t rows, columns;
    bool in_packs;
} add_row_bias_args;

typedef struct {
    void *out;
    kg_dtype dtype;
    int64_t count, first, step;
} fill_integers_args;

KG_DECLARE_KERNEL(cast_floats, cast_floats_args);
KG_DECLARE_KERNEL(add_floats, add_floats_args);
KG_DECLARE_KERNEL(add_row_bias, add_row_bias_args);
KG_DECLARE_KERNEL(fill_integers, fill_integers_args);

#endif
