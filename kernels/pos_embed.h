/* Bilinear resampling of a BF16 position table: the steps that work on whole table rows. */
#ifndef KGATE_KERNELS_POS_EMBED_H
#define KGATE_KERNELS_POS_EMBED_H

#include "divisor.h"
#include "kgate.h"

#define CORNERS 4

/* These three take grid_for_matrix, with a thread for each pack if `hidden` is whole packs and
 * otherwise for each value. */

/* out[row, :] = in[row, :] * scales[row] */
typedef struct {
    kg_bf16 *out;
    const kg_bf16 *in, *scales;
    uint32_t rows, hidden;
} scale_rows_args;

/* out[row, :] = the FP32 sum of in[corner, row, :] */
typedef struct {
    kg_bf16 *out;
    const kg_bf16 *in;
    uint32_t rows, hidden;
} sum_corners_args;

/* Patches go in tiles of merge x merge, tiles row by row, and row by row within a tile. */
typedef struct {
    divisor merge, tiles_across;
} tile_layout;

/* Takes each frame's patches from row-major order into tiles. */
typedef struct {
    kg_bf16 *out;
    const kg_bf16 *in;
    uint32_t rows, hidden;
    tile_layout tiles;
} copy_to_tiles_args;

/* Maps one axis of an image onto the table's. */
typedef struct {
    divisor gaps; /* between its patches, or 1 when it has a single patch */
    float inverse_gaps;
} axis_scale;

/* A height and width that one or more frames have. Shapes number their patches end to end. */
typedef struct {
    uint32_t first_patch;
    uint32_t first_frame, frames; /* its part of `frame_rows` */
    tile_layout tiles;
    axis_scale down, across;
} frame_shape;

/* Takes grid_for_matrix(patches, n) for any n: a row's threads stride over its columns. */
typedef struct {
    kg_bf16 *out;
    const kg_bf16 *table;
    const frame_shape *shapes;
    const uint32_t *frame_rows; /* each frame's first output row */
    uint32_t shape_count, patches, grid_side, hidden;
} pos_embed_fused_args;

KG_DECLARE_KERNEL(scale_rows, scale_rows_args);
KG_DECLARE_KERNEL(sum_corners, sum_corners_args);
KG_DECLARE_KERNEL(copy_to_tiles, copy_to_tiles_args);
KG_DECLARE_KERNEL(pos_embed_fused, pos_embed_fused_args);
KG_DECLARE_KERNEL(pos_embed_fused_unaligned, pos_embed_fused_args);

#endif
