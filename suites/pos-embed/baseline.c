/* vLLM's fast_pos_embed_interpolate before pull request 26647: 31 launches an image. Each corner's
 * table rows are worked out apart, and the corners are added one at a time. */
#include "elementwise.h"
#include "pos_embed_suite.h"

static kg_bf16 *blend(scratch *s, const pos_embed_state *p, image_size image) {
    axis_lines y, x;
    pos_embed_find_lines(s, p, image, &y, &x);
    int64_t height = image.height, width = image.width;
    operand side = operand_constant((int32_t)p->grid_side);
    operand top = op_multiply(s, operand_expanded(y.low, height, width), side);
    operand bottom = op_multiply(s, operand_expanded(y.high, height, width), side);

    operand weights[CORNERS];
    operand a = operand_expanded(y.fraction, height, width), b = x.fraction;
    weights[3] = op_multiply(s, a, b);
    weights[2] = op_subtract(s, a, weights[3]);
    weights[1] = op_subtract(s, b, weights[3]);
    weights[0] = op_add(s, op_subtract(s, op_subtract(s, operand_constant(1), a), b), weights[3]);

    operand rows[CORNERS];
    rows[0] = op_add(s, top, x.low);
    rows[1] = op_add(s, top, x.high);
    rows[2] = op_add(s, bottom, x.low);
    rows[3] = op_add(s, bottom, x.high);
    operand table_rows = op_stack(s, rows);
    kg_bf16 *corners = pos_embed_weighted_corners(s, p, table_rows, op_stack(s, weights));

    int64_t count = height * width * p->hidden;
    kg_bf16 *sum = corners;
    for (int corner = 1; corner < CORNERS && kg_ok(s->c); corner++) {
        kg_bf16 *next = scratch_alloc(s, count, sizeof *next);
        launch_add(s->c, next, sum, corners + corner * count, KG_BF16, count);
        if (sum != corners) {
            scratch_free(s, sum);
        }
        sum = next;
    }
    return sum;
}

static byte_span embed_image(kg_case *c, const pos_embed_state *p, image_size image) {
    scratch s = {.c = c};
    int64_t patches = image.height * image.width, rows = image.frames * patches;
    size_t row_bytes = (size_t)p->hidden * sizeof(kg_bf16);
    kg_bf16 *result = blend(&s, p, image);
    if (image.frames > 1) {
        kg_bf16 *frames = scratch_alloc(&s, rows, row_bytes);
        launch_repeat(c, frames, result, (size_t)patches * row_bytes, image.frames);
        result = frames;
    }
    if (pos_embed_needs_tiling(p, image)) {
        kg_bf16 *tiled = scratch_alloc(&s, rows, row_bytes);
        pos_embed_copy_to_tiles(c, p, image, tiled, result, rows);
        result = tiled;
    }
    scratch_keep(&s, result);
    scratch_release(&s);
    return (byte_span){result, (size_t)rows * row_bytes};
}

void pos_embed_baseline(kg_case *c, void *state) {
    pos_embed_each_image(c, state, embed_image);
}
