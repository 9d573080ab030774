/* After vLLM's pull request 26647: 25 launches an image. The four corners share their index
 * arithmetic and one reduction, and frames are repeated last. */
#include "pos_embed_suite.h"

static kg_bf16 *blend(scratch *s, const pos_embed_state *p, image_size image) {
    axis_lines y, x;
    pos_embed_find_lines(s, p, image, &y, &x);
    int64_t height = image.height, width = image.width;

    operand weights[CORNERS];
    operand a = operand_expanded(y.fraction, height, width), b = x.fraction;
    weights[3] = op_multiply(s, a, b);
    weights[2] = op_subtract(s, a, weights[3]);
    weights[1] = op_subtract(s, b, weights[3]);
    weights[0] = op_subtract(s, op_subtract(s, operand_constant(1), a), weights[1]);

    operand top = operand_expanded(y.low, height, width);
    operand bottom = operand_expanded(y.high, height, width);
    operand left = operand_expanded(x.low, height, width);
    operand right = operand_expanded(x.high, height, width);
    operand ys = op_stack(s, (operand[]){top, top, bottom, bottom});
    operand xs = op_stack(s, (operand[]){left, right, left, right});
    operand table_rows = op_add(s, op_multiply(s, ys, operand_constant((int32_t)p->grid_side)), xs);
    kg_bf16 *corners = pos_embed_weighted_corners(s, p, table_rows, op_stack(s, weights));

    int64_t patches = height * width;
    kg_bf16 *sum = scratch_alloc(s, patches * p->hidden, sizeof *sum);
    sum_corners(s->c, pos_embed_row_grid(p, patches),
                (sum_corners_args){sum, corners, (uint32_t)patches, (uint32_t)p->hidden});
    return sum;
}

static byte_span embed_image(kg_case *c, const pos_embed_state *p, image_size image) {
    scratch s = {.c = c};
    int64_t patches = image.height * image.width;
    size_t row_bytes = (size_t)p->hidden * sizeof(kg_bf16);
    kg_bf16 *result = blend(&s, p, image);
    if (pos_embed_needs_tiling(p, image)) {
        kg_bf16 *tiled = scratch_alloc(&s, patches, row_bytes);
        pos_embed_copy_to_tiles(c, p, image, tiled, result, patches);
        result = tiled;
    }
    /* Repeating a single row only takes a stride of 0. */
    bool is_view = image.frames > 1 && patches == 1;
    if (image.frames > 1 && !is_view) {
        kg_bf16 *frames = scratch_alloc(&s, image.frames * patches, row_bytes);
        launch_repeat(c, frames, result, (size_t)patches * row_bytes, image.frames);
        result = frames;
    }
    scratch_keep(&s, result);
    scratch_release(&s);
    return (byte_span){result, (size_t)(image.frames * patches) * row_bytes,
                       is_view ? (uint32_t)row_bytes : 0};
}

void pos_embed_optimized(kg_case *c, void *state) {
    pos_embed_each_image(c, state, embed_image);
}
