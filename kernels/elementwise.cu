#include "kgate_kernel.h"

#include "elementwise.h"
#include "packs.h"

KG_DEVICE float_pack add_packs(float_pack a, float_pack b) {
    KG_UNROLL
    for (int i = 0; i < PACK_SIZE; i++) {
        a.at[i] += b.at[i];
    }
    return a;
}

KG_KERNEL(cast_floats, cast_floats_args) {
    int64_t first = KG_THREAD_INDEX * PACK_SIZE;
    int64_t end = first + PACK_SIZE;
    if (end <= args.count && is_vector_aligned(args.in) && is_vector_aligned(args.out)) {
        pack_store(args.out, args.out_dtype, first, pack_load(args.in, args.in_dtype, first));
        return;
    }
    for (int64_t i = first; i < end && i < args.count; i++) {
        kg_store_float(args.out, args.out_dtype, i, kg_load_float(args.in, args.in_dtype, i));
    }
}

KG_KERNEL(add_floats, add_floats_args) {
    int64_t first = KG_THREAD_INDEX * PACK_SIZE;
    int64_t end = first + PACK_SIZE;
    if (end <= args.count && is_vector_aligned(args.a) && is_vector_aligned(args.b) &&
        is_vector_aligned(args.out)) {
        float_pack a = pack_load(args.a, args.dtype, first);
        float_pack b = pack_load(args.b, args.dtype, first);
        pack_store(args.out, args.dtype, first, add_packs(a, b));
        return;
    }
    for (int64_t i = first; i < end && i < args.count; i++) {
        float sum = kg_load_float(args.a, args.dtype, i) + kg_load_float(args.b, args.dtype, i);
        kg_store_float(args.out, args.dtype, i, sum);
    }
}

KG_KERNEL(add_row_bias, add_row_bias_args) {
    uint32_t row = MATRIX_ROW;
    uint32_t column = MATRIX_COLUMN * (args.in_packs ? PACK_SIZE : 1U);
    if (row >= args.rows || column >= args.columns) {
        return;
    }
    int64_t at = (int64_t)row * args.columns + column;
    if (args.in_packs) {
        float_pack bias = pack_load(args.bias, args.dtype, column);
        pack_store(args.data, args.dtype, at,
                   add_packs(pack_load(args.data, args.dtype, at), bias));
    } else {
        float bias = kg_load_float(args.bias, args.dtype, column);
        kg_store_float(args.data, args.dtype, at, kg_load_float(args.data, args.dtype, at) + bias);
    }
}

KG_KERNEL(fill_integers, fill_integers_args) {
    int64_t i = KG_THREAD_INDEX;
    if (i < args.count) {
        store_integer(args.out, args.dtype, i, args.first + i * args.step);
    }
}
