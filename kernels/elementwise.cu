#include "kgate_kernel.h"

#include "elementwise.h"
#include "packs.h"

KG_DEVICE void add_pack(void *out, const void *a, const void *b, kg_dtype dtype, int64_t at) {
    pack_store(out, dtype, at, pack_add(pack_load(a, dtype, at), pack_load(b, dtype, at)));
}

/* The usual types get code of their own, as a framework's templates give them. */

KG_KERNEL(cast_floats, cast_floats_args) {
    int64_t first = KG_THREAD_INDEX * PACK_SIZE;
    int64_t end = first + PACK_SIZE;
    if (end <= args.count && is_vector_aligned(args.in) && is_vector_aligned(args.out)) {
        if (args.in_dtype == KG_F32 && args.out_dtype == KG_BF16) {
            pack_store(args.out, KG_BF16, first, pack_load(args.in, KG_F32, first));
        } else if (args.in_dtype == KG_BF16 && args.out_dtype == KG_F32) {
            pack_store(args.out, KG_F32, first, pack_load(args.in, KG_BF16, first));
        } else {
            pack_store(args.out, args.out_dtype, first, pack_load(args.in, args.in_dtype, first));
        }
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
        if (args.dtype == KG_BF16) {
            add_pack(args.out, args.a, args.b, KG_BF16, first);
        } else if (args.dtype == KG_F32) {
            add_pack(args.out, args.a, args.b, KG_F32, first);
        } else {
            add_pack(args.out, args.a, args.b, KG_F16, first);
        }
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
        pack_store(args.data, args.dtype, at, pack_add(pack_load(args.data, args.dtype, at), bias));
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
