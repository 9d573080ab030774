#include "kgate_kernel.h"

#include "mask_index.h"
#include "packs.h"

/* One row's inputs, as loaded. */
typedef struct {
    kg_vector q, k, v;
    float g;
    kg_bf16 beta;
} row_inputs;

/* Moves each array to one thread's first value. */
KG_DEVICE delta_operands moved_to(delta_operands in, size_t row, uint32_t column) {
    uint32_t head = quotient_by(column, in.v_dim);
    uint32_t qk_column = quotient_by(head, in.heads_per_key) * in.k_dim.value +
                         remainder_by(column - head * in.v_dim.value, in.k_dim);
    in.q += row * in.qk_stride + qk_column;
    in.k += row * in.qk_stride + qk_column;
    in.v += row * in.v_stride + column;
    in.g += row * in.v_heads + head;
    in.beta += row * in.v_heads + head;
    in.y += row * in.v_heads * in.v_dim.value + column;
    return in;
}

KG_DEVICE row_inputs load_row(delta_operands in, ptrdiff_t row, int width) {
    row_inputs inputs;
    inputs.q = load_bf16s(in.q + row * in.qk_stride, width);
    inputs.k = load_bf16s(in.k + row * in.qk_stride, width);
    inputs.v = load_bf16s(in.v + row * in.v_stride, width);
    inputs.g = in.g[row * in.v_heads];
    inputs.beta = in.beta[row * in.v_heads];
    return inputs;
}

/* Products here and below are exact in FP32, so merging them into FMAs changes no bit. */
KG_DEVICE float_pack update_of(row_inputs inputs) {
    float_pack qk = pack_multiply(pack_from_bf16(inputs.q), pack_from_bf16(inputs.k));
    float_pack v = pack_scale(pack_from_bf16(inputs.v), kg_bf16_to_float(inputs.beta));
    return pack_offset(pack_add(qk, v), inputs.g);
}

KG_DEVICE kg_vector output_of(float_pack u, float_pack previous, row_terms terms) {
    float_pack carried = pack_scale(terms.is_first ? pack_splat(0) : previous, terms.factor);
    return pack_to_bf16(pack_offset(pack_add(u, carried), terms.offset));
}

/* `rows` is a constant, so that every load can go out before the first store. */
KG_DEVICE void compute_rows(delta_operands in, uint32_t first_row, uint32_t column,
                            const row_terms *terms, int rows, int width) {
    in = moved_to(in, first_row, column);
    kg_vector outputs[RUN_ROWS];
    float_pack previous = update_of(load_row(in, first_row > 0 ? -1 : 0, width));
    KG_UNROLL
    for (int row = 0; row < rows; row++) {
        float_pack u = update_of(load_row(in, row, width));
        outputs[row] = output_of(u, previous, terms[row]);
        previous = u;
    }
    KG_UNROLL
    for (int row = 0; row < rows; row++) {
        store_bf16s(in.y + (size_t)row * in.v_heads * in.v_dim.value, width, outputs[row]);
    }
}

KG_DEVICE bool is_inside(delta_operands in, uint32_t row, uint32_t column) {
    return row < in.rows && column < in.v_heads * in.v_dim.value;
}

/* The first sequence that starts at or after a row. */
KG_DEVICE uint32_t next_sequence(delta_core_args args, uint32_t row) {
    uint32_t low = 0, high = args.sequences;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if ((uint32_t)args.offsets[middle] < row) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* For rows in order. The last offset is the end of the pack, which no row reaches. */
KG_DEVICE row_terms next_terms(delta_core_args args, uint32_t row, uint32_t *sequence) {
    bool is_first = (uint32_t)args.offsets[*sequence] == row;
    *sequence += is_first;
    return terms_for(args.speculative, row, is_first);
}

KG_DEVICE void core_run(delta_core_args args, uint32_t run, uint32_t item, int width) {
    uint32_t row = run * RUN_ROWS, column = item * (uint32_t)width;
    uint32_t sequence = next_sequence(args, row);
    row_terms terms[RUN_ROWS];
    if (is_inside(args.operands, row + RUN_ROWS - 1, column)) {
        KG_UNROLL
        for (uint32_t i = 0; i < RUN_ROWS; i++) {
            terms[i] = next_terms(args, row + i, &sequence);
        }
        compute_rows(args.operands, row, column, terms, RUN_ROWS, width);
        return;
    }
    for (; is_inside(args.operands, row, column); row++) {
        terms[0] = next_terms(args, row, &sequence);
        compute_rows(args.operands, row, column, terms, 1, width);
    }
}

KG_DEVICE void fused_run(mask_index_fused_args args, uint32_t run, uint32_t item, int width) {
    uint32_t row = run * RUN_ROWS, column = item * (uint32_t)width;
    if (is_inside(args.operands, row + RUN_ROWS - 1, column)) {
        compute_rows(args.operands, row, column, args.terms + row, RUN_ROWS, width);
        return;
    }
    for (; is_inside(args.operands, row, column); row++) {
        compute_rows(args.operands, row, column, args.terms + row, 1, width);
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
