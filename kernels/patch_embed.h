/* A 3-D convolution whose kernel covers its whole input, and so is a matrix product. */
#ifndef KGATE_KERNELS_PATCH_EMBED_H
#define KGATE_KERNELS_PATCH_EMBED_H

#include "divisor.h"
#include "kgate.h"

/* Unfolds one patch into a column, with a thread for each input channel and output position. There
 * is one position. */
typedef struct {
    kg_bf16 *column;
    const kg_bf16 *patch;
    uint32_t channels, frames, side;
} vol2col_args;

/* [patches, channels, volume] to [patches, volume, channels], with a thread for each value. */
typedef struct {
    kg_bf16 *out;
    const kg_bf16 *in;
    uint32_t count;
    divisor channels, volume;
} to_channels_last_args;

/* y[rows, columns] = round(round(x[rows, depth]) weight[columns, depth]' + bias) */
typedef struct {
    kg_bf16 *y;
    const float *x;
    const kg_bf16 *weight, *bias; /* the bias is optional */
    uint32_t rows, columns, depth;
} patch_embed_fused_args;

/* How a block divides its part of y. blockIdx.x counts across y and blockIdx.y down. */
typedef struct {
    uint32_t warps_down, warps_across;
    uint32_t tiles_down, tiles_across; /* 16 x 16 tiles in each warp */
    uint32_t step_depth;               /* how much of the depth a stage of shared memory holds */
    uint32_t stages;
} block_layout;

/* 32 x 64, so that a few hundred rows fill a GPU. Deep steps make up for having few warps. */
#define SMALL_BLOCKS                                                                               \
    { 2, 2, 1, 2, 64, SMALL_STAGES }
#define SMALL_STAGES 4
/* 128 x 128, which reads each operand less often. A warp spans the block, so that each value of x
 * is rounded once. */
#define LARGE_BLOCKS                                                                               \
    { 4, 1, 2, 8, 32, LARGE_STAGES }
#define LARGE_STAGES 3

KG_INLINE uint32_t block_rows(block_layout layout) {
    return layout.warps_down * layout.tiles_down * 16;
}

KG_INLINE uint32_t block_columns(block_layout layout) {
    return layout.warps_across * layout.tiles_across * 16;
}

KG_INLINE uint32_t block_threads(block_layout layout) {
    return layout.warps_down * layout.warps_across * 32;
}

/* In values. Eight more a row put the rows that are read together in different banks. */
KG_INLINE uint32_t stage_stride(block_layout layout) {
    return layout.step_depth + 8;
}

/* A stage holds the block's rows of x in FP32, and then its rows of the weight. */
KG_INLINE size_t stage_weight_offset(block_layout layout) {
    return sizeof(float) * block_rows(layout) * stage_stride(layout);
}

KG_INLINE size_t stage_bytes(block_layout layout) {
    return stage_weight_offset(layout) +
           sizeof(kg_bf16) * block_columns(layout) * stage_stride(layout);
}

KG_DECLARE_KERNEL(vol2col_kernel, vol2col_args);
KG_DECLARE_KERNEL(patches_to_channels_last, to_channels_last_args);
/* The first two need a depth of whole packs. The third takes any, in small blocks. */
KG_DECLARE_KERNEL(patch_embed_fused, patch_embed_fused_args);
KG_DECLARE_KERNEL(patch_embed_fused_large, patch_embed_fused_args);
KG_DECLARE_KERNEL(patch_embed_fused_unaligned, patch_embed_fused_args);

#endif
