#include "kgate_kernel.h"

#include "mask_index.h"
#include "packs.h"

/* Where one thread's columns lie in each input. */
typedef struct {
    uint32_t head, qk_column, v_column;
} columns;

/* One row's inputs, as loaded. */
typedef struct {
    kg_vector q, k, v;
    float g;
    kg_bf16 beta;
} row_inputs;

KG_DEVICE columns columns_for(delta_operands in, uint32_t v_column) {
    uint32_t head = quotient_by(v_column, in.v_dim);
    uint32_t in_key = remainder_by(v_column - head * in.v_dim.value, in.k_dim);
    columns at = {head, quotient_by(head, in.heads_per_key) * in.k_dim.value + in_key, v_column};
    return at;
}

KG_DEVICE row_inputs load_row(delta_operands in, columns at, uint32_t row, int width) {
    row_inputs inputs;
    inputs.q = load_bf16s(in.q + (row * in.qk_stride + at.qk_column), width);
    inputs.k = load_bf16s(in.k + (row * in.qk_stride + at.qk_column), width);
    inputs.v = load_bf16s(in.v + (row * in.v_stride + at.v_column), width);
    inputs.g = in.g[row * in.v_heads + at.head];
    inputs.beta = in.beta[row * in.v_heads + at.head];
    return inputs;
}

/* Products here and below are exact in FP32, so merging them into FMAs changes no bit. */
KG_DEVICE float_pack update_of(row_inputs inputs) {
    float_pack q = pack_from_bf16(inputs.q), k = pack_from_bf16(inputs.k);
    float_pack v = pack_from_bf16(inputs.v), u;
    float beta = kg_bf16_to_float(inputs.beta);
    KG_UNROLL
    for (int i = 0; i < PACK_SIZE; i++) {
        u.at[i] = (q.at[i] * k.at[i] + beta * v.at[i]) + inputs.g;
    }
    return u;
}

KG_DEVICE kg_vector output_of(float_pack u, float_pack previous, uint32_t code) {
    float factor = code & ROW_IS_SPECULATIVE ? SPECULATIVE_FACTOR : PLAIN_FACTOR;
    float offset = factor * (float)((code >> ROW_POSITION_SHIFT) % POSITION_PERIOD);
    KG_UNROLL
    for (int i = 0; i < PACK_SIZE; i++) {
        float carried = code & ROW_IS_FIRST ? 0.0F : previous.at[i];
        u.at[i] = (u.at[i] + factor * carried) + offset;
    }
    return pack_to_bf16(u);
}

KG_DEVICE void compute_run(delta_operands in, uint32_t first_row, uint32_t column, kg_vector codes,
                           int width) {
    columns at = columns_for(in, column);
    /* All loads go out before the first store. Clamping the rows keeps them free of branches. */
    row_inputs before = load_row(in, at, first_row > 0 ? first_row - 1 : 0, width);
    row_inputs inputs[RUN_ROWS];
    KG_UNROLL
    for (uint32_t i = 0; i < RUN_ROWS; i++) {
        inputs[i] = load_row(in, at, first_row + i < in.rows ? first_row + i : first_row, width);
    }
    float_pack previous = update_of(before);
    uint32_t y_stride = in.v_heads * in.v_dim.value;
    KG_UNROLL
    for (uint32_t i = 0; i < RUN_ROWS; i++) {
        float_pack u = update_of(inputs[i]);
        kg_vector y = output_of(u, previous, codes.u32[i]);
        if (first_row + i < in.rows) {
            store_bf16s(in.y + ((first_row + i) * y_stride + column), width, y);
        }
        previous = u;
    }
}

KG_DEVICE bool is_inside(delta_operands in, uint32_t first_row, uint32_t column) {
    return first_row < in.rows && column < in.v_heads * in.v_dim.value;
}

KG_DEVICE kg_vector codes_from_offsets(delta_core_args args, uint32_t first_row) {
    /* The first sequence that starts at or after the run. */
    uint32_t next = 0, high = args.sequences;
    while (next < high) {
        uint32_t middle = (next + high) / 2;
        if ((uint32_t)args.offsets[middle] < first_row) {
            next = middle + 1;
        } else {
            high = middle;
        }
    }
    kg_vector codes;
    KG_UNROLL
    for (uint32_t i = 0; i < RUN_ROWS; i++) {
        bool is_first = next < args.sequences && (uint32_t)args.offsets[next] == first_row + i;
        codes.u32[i] = (first_row + i) << ROW_POSITION_SHIFT | (is_first ? ROW_IS_FIRST : 0U) |
                       (args.speculative ? ROW_IS_SPECULATIVE : 0U);
        next += is_first;
    }
    return codes;
}

KG_DEVICE void core_run(delta_core_args args, uint32_t run, uint32_t item, int width) {
    uint32_t first_row = run * RUN_ROWS, column = item * (uint32_t)width;
    if (is_inside(args.operands, first_row, column)) {
        compute_run(args.operands, first_row, column, codes_from_offsets(args, first_row), width);
    }
}

KG_DEVICE void fused_run(mask_index_fused_args args, uint32_t run, uint32_t item, int width) {
    uint32_t first_row = run * RUN_ROWS, column = item * (uint32_t)width;
    if (is_inside(args.operands, first_row, column)) {
        compute_run(args.operands, first_row, column, kg_load_vector(args.row_codes + first_row),
                    width);
    }
}

KG_KERNEL(delta_core, delta_core_args) {
    core_run(args, MATRIX_ROW, MATRIX_COLUMN, PACK_SIZE);
}

KG_KERNEL(delta_core_unaligned, delta_core_args) {
    core_run(args, MATRIX_ROW, MATRIX_COLUMN, 1);
}

KG_KERNEL(mask_index_fused, mask_index_fused_args) {
    fused_run(args, MATRIX_ROW, MATRIX_COLUMN, PACK_SIZE);
}

KG_KERNEL(mask_index_fused_unaligned, mask_index_fused_args) {
    fused_run(args, MATRIX_ROW, MATRIX_COLUMN, 1);
}
