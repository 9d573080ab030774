#include "kgate_kernel.h"

#include "packs.h"
#include "rotary.h"

KG_DEVICE float_pack load_values(const void *data, kg_dtype dtype, int64_t index, int width) {
    if (width == PACK_SIZE) {
        return pack_load(data, dtype, index);
    }
    float_pack pack = {{0}};
    pack.at[0] = kg_load_float(data, dtype, index);
    return pack;
}

KG_DEVICE void store_values(void *data, kg_dtype dtype, int64_t index, int width, float_pack pack) {
    if (width == PACK_SIZE) {
        pack_store(data, dtype, index, pack);
    } else {
        kg_store_float(data, dtype, index, pack.at[0]);
    }
}

/* Copies bits, with no conversion. */
KG_DEVICE void copy_values(void *out, int64_t to, const void *in, int64_t from, kg_dtype dtype,
                           int width) {
    if (dtype == KG_F32) {
        store_values(out, KG_F32, to, width, load_values(in, KG_F32, from, width));
    } else if (width == PACK_SIZE) {
        kg_store_vector((uint16_t *)out + to, kg_load_vector((const uint16_t *)in + from));
    } else {
        ((uint16_t *)out)[to] = ((const uint16_t *)in)[from];
    }
}

KG_KERNEL(select_columns, select_columns_args) {
    uint32_t row = MATRIX_ROW;
    uint32_t column = MATRIX_COLUMN;
    if (row < args.rows && column < args.columns) {
        int64_t at = (int64_t)row * args.columns + column;
        args.out[at] = args.mask[column] ? args.chosen[at] : args.other[at];
    }
}

KG_KERNEL(swap_middle_axes, swap_middle_axes_args) {
    uint32_t row = MATRIX_ROW;
    uint32_t column = MATRIX_COLUMN * args.width;
    if (row >= args.rows || column >= args.columns) {
        return;
    }
    uint32_t pair = quotient_by(row, args.first);
    uint32_t outer = quotient_by(pair, args.second);
    uint32_t first = row - pair * args.first.value;
    uint32_t second = pair - outer * args.second.value;
    int64_t source = ((int64_t)outer * args.first.value + first) * args.second.value + second;
    copy_values(args.out, (int64_t)row * args.columns + column, args.in,
                source * args.columns + column, args.dtype, (int)args.width);
}

/* Column j of the first half pairs with j + half; each gets its partner's share with one sign. */
KG_DEVICE float rotated(float own, float partner, float cosine, float sine, bool first_half) {
    float turn = kg_mul_rn(partner, sine);
    return kg_add_rn(kg_mul_rn(own, cosine), first_half ? -turn : turn);
}

KG_DEVICE void rotate_by_id(rotate_heads_args args, uint32_t row, uint32_t column, int width) {
    int64_t at = (int64_t)row * args.columns + column;
    float_pack values = load_values(args.in, KG_F32, at, width);
    if (column < 2 * args.half) {
        bool first_half = column < args.half;
        uint32_t head = quotient_by(row, args.tokens);
        uint32_t token = row - head * args.tokens.value;
        int64_t id = args.ids[quotient_by(head, args.heads) * args.tokens.value + token];
        int64_t angle = id * args.half + (first_half ? column : column - args.half);
        float_pack partners =
            load_values(args.in, KG_F32, first_half ? at + args.half : at - args.half, width);
        float_pack cosines = load_values(args.cosines, KG_F32, angle, width);
        float_pack sines = load_values(args.sines, KG_F32, angle, width);
        KG_UNROLL
        for (int i = 0; i < width; i++) {
            values.at[i] =
                rotated(values.at[i], partners.at[i], cosines.at[i], sines.at[i], first_half);
        }
    }
    store_values(args.out, KG_F32, at, width, values);
}

KG_KERNEL(rotate_heads, rotate_heads_args) {
    uint32_t row = MATRIX_ROW;
    uint32_t column = MATRIX_COLUMN * args.width;
    if (row >= args.rows || column >= args.columns) {
        return;
    }
    if (args.width == PACK_SIZE) {
        rotate_by_id(args, row, column, PACK_SIZE);
    } else {
        rotate_by_id(args, row, column, 1);
    }
}

KG_DEVICE void rotate_by_position(position_ids_fused_args args, uint32_t row, uint32_t column,
                                  int width) {
    uint32_t token = quotient_by(row, args.all_heads);
    uint32_t head = row - token * args.all_heads.value;
    bool is_q = head < args.q_heads;
    uint32_t k_heads = args.all_heads.value - args.q_heads;
    uint32_t own_row = is_q ? token * args.q_heads + head : token * k_heads + head - args.q_heads;
    int64_t at = (int64_t)own_row * args.columns + column;
    const void *in = is_q ? args.q : args.k;
    void *out = is_q ? args.q_out : args.k_out;
    if (column >= 2 * args.half) {
        copy_values(out, at, in, at, args.dtype, width);
        return;
    }
    bool first_half = column < args.half;
    float_pack values = load_values(in, args.dtype, at, width);
    float_pack partners =
        load_values(in, args.dtype, first_half ? at + args.half : at - args.half, width);
    /* The tables' three rows for this token are shared by all its heads, so they stay in cache. */
    uint32_t time = (uint32_t)args.positions[token] * args.half;
    uint32_t down = (uint32_t)args.positions[args.tokens + token] * args.half;
    uint32_t across = (uint32_t)args.positions[2 * args.tokens + token] * args.half;
    uint32_t first_angle = first_half ? column : column - args.half;
    KG_UNROLL
    for (int i = 0; i < width; i++) {
        uint32_t angle = first_angle + (uint32_t)i;
        uint32_t axis = axis_of_column(angle, args.sections[1], args.sections[2]);
        uint32_t entry = (axis == 0 ? time : axis == 1 ? down : across) + angle;
        values.at[i] = rotated(values.at[i], partners.at[i], args.cos_table[entry],
                               args.sin_table[entry], first_half);
    }
    store_values(out, args.dtype, at, width, values);
}

KG_KERNEL(position_ids_fused, position_ids_fused_args) {
    uint32_t row = MATRIX_ROW;
    uint32_t column = MATRIX_COLUMN * args.width;
    if (row >= args.tokens * args.all_heads.value || column >= args.columns) {
        return;
    }
    if (args.width == PACK_SIZE) {
        rotate_by_position(args, row, column, PACK_SIZE);
    } else {
        rotate_by_position(args, row, column, 1);
    }
}
