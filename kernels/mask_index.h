/* A stand-in for a gated delta net's core. Its value depends on a row's predecessor in its
 * sequence, on the row's place in its pack and on the pack's kind, so a misplaced row shows:
 *
 *     u[r] = q[r] * k[r] + beta[r] * v[r] + g[r]
 *     y[r] = u[r] + c * (u[r - 1], or 0 on a sequence's first row) + c * (r mod 7)
 */
#ifndef KGATE_KERNELS_MASK_INDEX_H
#define KGATE_KERNELS_MASK_INDEX_H

#include "divisor.h"
#include "kgate.h"

#define SPECULATIVE_FACTOR 0.5F
#define PLAIN_FACTOR (-0.25F)
#define POSITION_PERIOD 7

/* What a row's kind and place contribute, in one 16-byte load. */
typedef struct __attribute__((aligned(16))) {
    float factor, offset; /* c, and c * (r mod 7) */
    uint32_t is_first;
    uint32_t position; /* r */
} row_terms;

KG_INLINE row_terms terms_for(bool speculative, uint32_t position, bool is_first) {
    float factor = speculative ? SPECULATIVE_FACTOR : PLAIN_FACTOR;
    row_terms terms = {factor, factor * (float)(position % POSITION_PERIOD), is_first, position};
    return terms;
}

/* A thread takes this many rows, and keeps each one's u for the next. */
#define RUN_ROWS 4

/* Every array has fewer than 2^31 values. The grid is grid_for_matrix(runs, columns of y), and the
 * kernels not named "unaligned" count columns in packs: both head widths must be whole packs. */
typedef struct {
    kg_bf16 *y; /* [rows, v_heads, v_dim] */
    const kg_bf16 *q, *k, *v;
    const float *g;      /* [rows, v_heads] */
    const kg_bf16 *beta; /* likewise */
    uint32_t rows, v_heads;
    uint32_t qk_stride, v_stride; /* values between rows */
    divisor k_dim, v_dim, heads_per_key;
} delta_operands;

/* Rows of one kind. */
typedef struct {
    delta_operands operands;
    const int32_t *offsets; /* [sequences + 1] */
    uint32_t sequences;
    bool speculative;
} delta_core_args;

/* Rows of both kinds, where the batch has them. */
typedef struct {
    delta_operands operands;
    const row_terms *terms;
} mask_index_fused_args;

KG_DECLARE_KERNEL(delta_core, delta_core_args);
KG_DECLARE_KERNEL(delta_core_unaligned, delta_core_args);
KG_DECLARE_KERNEL(mask_index_fused, mask_index_fused_args);
KG_DECLARE_KERNEL(mask_index_fused_unaligned, mask_index_fused_args);

#endif
