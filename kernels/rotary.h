/* Rotary position embedding, and the graph operators around it. */
#ifndef KGATE_KERNELS_ROTARY_H
#define KGATE_KERNELS_ROTARY_H

#include "divisor.h"
#include "grids.h"

/* Each kernel takes grid_for_matrix(rows, columns / width). `width` is PACK_SIZE where rows allow
 * 16-byte accesses, and otherwise 1. */

/* out[row, column] = mask[column] ? chosen[row, column] : other[row, column] */
typedef struct {
    float *out;
    const uint8_t *mask;
    const float *chosen, *other;
    uint32_t rows, columns;
} select_columns_args;

/* [outer, first, second, columns] to [outer, second, first, columns] */
typedef struct {
    void *out;
    const void *in;
    kg_dtype dtype;
    uint32_t rows, columns, width;
    divisor first, second;
} swap_middle_axes_args;

/* On [batch, heads, tokens, columns]. ids[batch, tokens] gives rows of cosines and sines. */
typedef struct {
    float *out;
    const float *in;
    const int64_t *ids;
    const float *cosines, *sines;
    uint32_t rows, columns, width, half;
    divisor heads, tokens;
} rotate_heads_args;

/* On q and k as they lie, [tokens, heads, columns], straight from positions[3, tokens] and the
 * tables. A token's rows are its q heads and then its k heads. The type is KG_F32 or KG_F16. */
typedef struct {
    void *q_out, *k_out;
    const void *q, *k;
    const int64_t *positions;
    const float *cos_table, *sin_table;
    kg_dtype dtype;
    uint32_t tokens, q_heads, columns, half;
    uint32_t sections[3];
    divisor all_heads;
} position_ids_fused_args;

/* The axis of position (time, height or width) that a column of the tables follows. */
KG_INLINE uint32_t axis_of_column(uint32_t column, uint32_t height_section,
                                  uint32_t width_section) {
    uint32_t axis = column % 3;
    return column / 3 < (axis == 1 ? height_section : width_section) ? axis : 0;
}

KG_DECLARE_KERNEL(select_columns, select_columns_args);
KG_DECLARE_KERNEL(swap_middle_axes, swap_middle_axes_args);
KG_DECLARE_KERNEL(rotate_heads, rotate_heads_args);
/* The first has a thread for each pack of `half`; it and `columns` must be whole packs. The second
 * has one for each column. */
KG_DECLARE_KERNEL(position_ids_fused, position_ids_fused_args);
KG_DECLARE_KERNEL(position_ids_fused_unaligned, position_ids_fused_args);

#endif
