#include "kgate_kernel.h"

#include "mask_index.h"
#include "packs.h"

/* What a row has once for each head. */
typedef struct {
    float g;
    kg_bf16 beta;
} head_gates;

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

KG_DEVICE head_gates gates_of(delta_operands in, ptrdiff_t row) {
    head_gates gates = {in.g[row * in.v_heads], in.beta[row * in.v_heads]};
    return gates;
}

/* Products here and below are exact in FP32, so merging them into FMAs changes no bit. */
KG_DEVICE float_pack update_of(delta_operands in, ptrdiff_t row, head_gates gates, int width) {
    float_pack q = pack_load_bf16(in.q + row * in.qk_stride, width);
    float_pack k = pack_load_bf16(in.k + row * in.qk_stride, width);
    float_pack v = pack_load_bf16(in.v + row * in.v_stride, width);
    v = pack_scale(v, kg_bf16_to_float(gates.beta));
    return pack_offset(pack_add(pack_multiply(q, k), v), gates.g);
}

KG_DEVICE kg_vector output_of(float_pack u, float_pack previous, row_terms terms) {
    float_pack carried = pack_scale(terms.is_first ? pack_splat(0) : previous, terms.factor);
    return pack_to_bf16(pack_offset(pack_add(u, carried), terms.offset));
}

/* `rows` is a constant, so that every load can go out before the first store. Each row has `length`
 * values, which lie within one head of each array. */
KG_DEVICE void compute_rows(delta_operands in, uint32_t first_row, uint32_t column, uint32_t length,
                            const row_terms *terms, int rows, int width) {
    in = moved_to(in, first_row, column);
    ptrdiff_t before = first_row > 0 ? -1 : 0;
    head_gates gates_before = gates_of(in, before), gates[RUN_ROWS];
    row_terms held[RUN_ROWS];
    KG_UNROLL
    for (int row = 0; row < rows; row++) {
        gates[row] = gates_of(in, row);
        held[row] = terms[row];
    }
    for (uint32_t done = 0; done < length; done += (uint32_t)width) {
        kg_vector outputs[RUN_ROWS];
        /* A cache line holds four packs, so four steps ask for a line of each of the next rows. */
        ptrdiff_t ahead = RUN_ROWS + done / PACK_SIZE % RUN_ROWS;
        fetch_soon(in.q + ahead * in.qk_stride);
        fetch_soon(in.k + ahead * in.qk_stride);
        fetch_soon(in.v + ahead * in.v_stride);
        float_pack previous = update_of(in, before, gates_before, width);
        KG_UNROLL
        for (int row = 0; row < rows; row++) {
            float_pack u = update_of(in, row, gates[row], width);
            outputs[row] = output_of(u, previous, held[row]);
            previous = u;
        }
        KG_UNROLL
        for (int row = 0; row < rows; row++) {
            kg_bf16 *y = in.y + (size_t)row * in.v_heads * in.v_dim.value;
            /* Single packs would reach memory one by one. */
            if (length > (uint32_t)width) {
                stream_bf16s(y, width, outputs[row]);
            } else {
                store_bf16s(y, width, outputs[row]);
            }
        }
        in.q += width;
        in.k += width;
        in.v += width;
        in.y += width;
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
        compute_rows(args.operands, row, column, (uint32_t)width, terms, RUN_ROWS, width);
        return;
    }
    for (; is_inside(args.operands, row, column); row++) {
        terms[0] = next_terms(args, row, &sequence);
        compute_rows(args.operands, row, column, (uint32_t)width, terms, 1, width);
    }
}

KG_DEVICE void fused_run(mask_index_fused_args args, uint32_t run, uint32_t column, uint32_t length,
                         int width) {
    uint32_t row = run * RUN_ROWS;
    if (is_inside(args.operands, row + RUN_ROWS - 1, column)) {
        compute_rows(args.operands, row, column, length, args.terms + row, RUN_ROWS, width);
        return;
    }
    for (; is_inside(args.operands, row, column); row++) {
        compute_rows(args.operands, row, column, length, args.terms + row, 1, width);
    }
}

/* The values from `column` to the end of its head of v, or of q and k. */
KG_DEVICE uint32_t rest_of_heads(delta_operands in, uint32_t column) {
    uint32_t in_head = remainder_by(column, in.v_dim);
    uint32_t of_v = in.v_dim.value - in_head;
    uint32_t of_k = in.k_dim.value - remainder_by(in_head, in.k_dim);
    return of_v < of_k ? of_v : of_k;
}

KG_DEVICE void fused_whole_rows(mask_index_fused_args args, uint32_t run) {
    for (uint32_t column = 0; is_inside(args.operands, 0, column);) {
        uint32_t length = rest_of_heads(args.operands, column);
        fused_run(args, run, column, length, PACK_SIZE);
        column += length;
    }
}

KG_KERNEL(delta_core, delta_core_args) {
    core_run(args, MATRIX_ROW, MATRIX_COLUMN, PACK_SIZE);
}

KG_KERNEL(delta_core_unaligned, delta_core_args) {
    core_run(args, MATRIX_ROW, MATRIX_COLUMN, 1);
}

KG_KERNEL(mask_index_fused, mask_index_fused_args) {
    if (!ONE_THREAD_A_ROW) {
        fused_run(args, MATRIX_ROW, MATRIX_COLUMN * PACK_SIZE, PACK_SIZE, PACK_SIZE);
    } else if (MATRIX_COLUMN == 0) {
        fused_whole_rows(args, MATRIX_ROW);
    }
}

KG_KERNEL(mask_index_fused_unaligned, mask_index_fused_args) {
    fused_run(args, MATRIX_ROW, MATRIX_COLUMN, 1, 1);
}
