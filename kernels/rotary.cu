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

/* One head of q or k. */
typedef struct {
    const char *in;
    char *out;
    uint32_t token;
} head_row;

KG_DEVICE head_row head_at(position_ids_fused_args args, uint32_t row, kg_dtype dtype) {
    uint32_t token = quotient_by(row, args.all_heads);
    uint32_t head = row - token * args.all_heads.value;
    bool is_q = head < args.q_heads;
    uint32_t k_heads = args.all_heads.value - args.q_heads;
    size_t own_row = is_q ? token * args.q_heads + head : token * k_heads + head - args.q_heads;
    size_t offset = own_row * args.columns * kg_dtype_bytes(dtype);
    head_row found = {(const char *)(is_q ? args.q : args.k) + offset,
                      (char *)(is_q ? args.q_out : args.k_out) + offset, token};
    return found;
}

KG_DEVICE uint32_t table_row(position_ids_fused_args args, uint32_t axis, uint32_t token) {
    return (uint32_t)args.positions[axis * args.tokens + token] * args.half;
}

/* Bit i says whether column `first` + i follows that axis, height or width. */
KG_DEVICE uint32_t columns_of_axis(uint32_t first, uint32_t axis, uint32_t section) {
    uint32_t reach = 3 * section > first ? 3 * section - first : 0;
    uint32_t every_third = 0x249U << axis >> first % 3;
    return reach < PACK_SIZE ? every_third & ((1U << reach) - 1) : every_third;
}

/* A token's three rows of a table are shared by all its heads, so they stay in cache. */
KG_DEVICE float_pack angles_of(const float *table, const uint32_t *rows, uint32_t of_height,
                               uint32_t of_width) {
    float_pack pack = pack_load_f32(table + rows[0]);
    pack = pack_choose(of_height, pack_load_f32(table + rows[1]), pack);
    return pack_choose(of_width, pack_load_f32(table + rows[2]), pack);
}

typedef struct {
    float_pack cosine, sine;
} turn_pack;

KG_DEVICE turn_pack turn_of(position_ids_fused_args args, const uint32_t *rows, uint32_t column) {
    uint32_t of_height = columns_of_axis(column, 1, args.sections[1]);
    uint32_t of_width = columns_of_axis(column, 2, args.sections[2]);
    turn_pack turn = {angles_of(args.cos_table, rows, of_height, of_width),
                      angles_of(args.sin_table, rows, of_height, of_width)};
    return turn;
}

KG_DEVICE void store_turned(char *out, kg_dtype dtype, uint32_t column, uint32_t half,
                            float_pack first, float_pack second, turn_pack turn) {
    pack_store(
        out, dtype, column,
        pack_subtract(pack_multiply_rn(first, turn.cosine), pack_multiply_rn(second, turn.sine)));
    pack_store(out, dtype, column + half,
               pack_add(pack_multiply_rn(second, turn.cosine), pack_multiply_rn(first, turn.sine)));
}

/* On a CPU the threads of a token's first head serve all its heads, and find the angles once. */
KG_DEVICE void rotate_token(position_ids_fused_args args, uint32_t first_row, uint32_t column,
                            kg_dtype dtype, turn_pack turn) {
    size_t rest = kg_dtype_bytes(dtype) * 2 * args.half, end = kg_dtype_bytes(dtype) * args.columns;
    for (uint32_t row = first_row; row < first_row + args.all_heads.value; row++) {
        head_row head = head_at(args, row, dtype);
        store_turned(head.out, dtype, column, args.half, pack_load(head.in, dtype, column),
                     pack_load(head.in, dtype, column + args.half), turn);
        if (column == 0) {
            memcpy(head.out + rest, head.in + rest, end - rest);
        }
    }
}

/* How many vectors of the unrotated rest a thread has in flight with its pair of packs. */
#define CARRIED_VECTORS 6

/* A thread rotates one pack of each half, and copies its share of the rest. So a warp takes one
 * path, and every load of the head is on its way before the tables' loads wait for the positions.
 */
KG_DEVICE void rotate_by_position(position_ids_fused_args args, uint32_t row, uint32_t column,
                                  kg_dtype dtype) {
    head_row head = head_at(args, row, dtype);
    uint32_t rows[3];
    KG_UNROLL
    for (uint32_t axis = 0; axis < 3; axis++) {
        rows[axis] = table_row(args, axis, head.token) + column;
    }
    if (ONE_THREAD_A_ROW) {
        rotate_token(args, row, column, dtype, turn_of(args, rows, column));
        return;
    }
    float_pack first = pack_load(head.in, dtype, column);
    float_pack second = pack_load(head.in, dtype, column + args.half);
    size_t end = args.columns * kg_dtype_bytes(dtype);
    size_t stride = args.half / PACK_SIZE * sizeof(kg_vector);
    size_t rest = kg_dtype_bytes(dtype) * 2 * args.half + column / PACK_SIZE * sizeof(kg_vector);
    kg_vector carried[CARRIED_VECTORS];
    KG_UNROLL
    for (size_t i = 0; i < CARRIED_VECTORS; i++) {
        size_t at = rest + i * stride;
        carried[i] = kg_load_vector(head.in + (at < end ? at : 0));
    }

    store_turned(head.out, dtype, column, args.half, first, second, turn_of(args, rows, column));
    KG_UNROLL
    for (size_t i = 0; i < CARRIED_VECTORS; i++) {
        if (rest + i * stride < end) {
            kg_store_vector(head.out + (rest + i * stride), carried[i]);
        }
    }
    for (size_t at = rest + CARRIED_VECTORS * stride; at < end; at += stride) {
        kg_store_vector(head.out + at, kg_load_vector(head.in + at));
    }
}

KG_KERNEL(position_ids_fused, position_ids_fused_args) {
    uint32_t row = MATRIX_ROW, column = MATRIX_COLUMN * PACK_SIZE;
    bool idles = ONE_THREAD_A_ROW && remainder_by(row, args.all_heads) != 0;
    if (idles || row >= args.tokens * args.all_heads.value || column >= args.half) {
        return;
    }
    if (args.dtype == KG_F32) {
        rotate_by_position(args, row, column, KG_F32);
    } else {
        rotate_by_position(args, row, column, KG_F16);
    }
}

KG_KERNEL(position_ids_fused_unaligned, position_ids_fused_args) {
    uint32_t row = MATRIX_ROW, column = MATRIX_COLUMN;
    if (row >= args.tokens * args.all_heads.value || column >= args.columns) {
        return;
    }
    head_row head = head_at(args, row, args.dtype);
    if (column >= 2 * args.half) {
        copy_values(head.out, column, head.in, column, args.dtype, 1);
        return;
    }
    bool first_half = column < args.half;
    uint32_t angle = first_half ? column : column - args.half;
    uint32_t axis = axis_of_column(angle, args.sections[1], args.sections[2]);
    uint32_t entry = table_row(args, axis, head.token) + angle;
    float partner = kg_load_float(head.in, args.dtype, first_half ? column + args.half : angle);
    kg_store_float(head.out, args.dtype, column,
                   rotated(kg_load_float(head.in, args.dtype, column), partner,
                           args.cos_table[entry], args.sin_table[entry], first_half));
}
