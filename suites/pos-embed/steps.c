#include "elementwise.h"
#include "grids.h"
#include "pos_embed_suite.h"

void pos_embed_find_lines(scratch *s, const pos_embed_state *p, image_size image, axis_lines *y,
                          axis_lines *x) {
    operand last = operand_constant((int32_t)p->grid_side - 1), one = operand_constant(1);
    operand down = operand_transposed(op_ramp(s, p->grid_side - 1, image.height));
    operand across = op_ramp(s, p->grid_side - 1, image.width);
    y->low = op_truncate(s, down);
    x->low = op_truncate(s, across);
    y->high = op_minimum(s, op_add(s, y->low, one), last);
    x->high = op_minimum(s, op_add(s, x->low, one), last);
    y->fraction = op_subtract(s, down, y->low);
    x->fraction = op_subtract(s, across, x->low);
}

kg_grid pos_embed_row_grid(const pos_embed_state *p, int64_t rows) {
    return grid_for_matrix(rows, p->hidden % PACK_SIZE ? p->hidden : p->hidden / PACK_SIZE);
}

kg_bf16 *pos_embed_weighted_corners(scratch *s, const pos_embed_state *p, operand table_rows,
                                    operand weights) {
    int64_t rows = (int64_t)weights.rows * weights.columns;
    size_t row_bytes = (size_t)p->hidden * sizeof(kg_bf16);
    kg_bf16 *rounded = scratch_alloc(s, rows, sizeof *rounded);
    launch_cast(s->c, rounded, KG_BF16, weights.data, KG_F32, rows);
    kg_bf16 *corners = scratch_alloc(s, rows, row_bytes);
    launch_gather(s->c, corners, p->table, table_rows.data, rows, row_bytes);
    kg_bf16 *scaled = scratch_alloc(s, rows, row_bytes);
    scale_rows(s->c, pos_embed_row_grid(p, rows),
               (scale_rows_args){scaled, corners, rounded, (uint32_t)rows, (uint32_t)p->hidden});
    return scaled;
}

tile_layout pos_embed_tiles(const pos_embed_state *p, image_size image) {
    return (tile_layout){divisor_of(p->merge), divisor_of(image.width / p->merge)};
}

bool pos_embed_needs_tiling(const pos_embed_state *p, image_size image) {
    return p->merge != 1 && image.width != p->merge;
}

void pos_embed_copy_to_tiles(kg_case *c, const pos_embed_state *p, image_size image, kg_bf16 *out,
                             const kg_bf16 *in, int64_t rows) {
    copy_to_tiles(c, pos_embed_row_grid(p, rows),
                  (copy_to_tiles_args){out, in, (uint32_t)rows, (uint32_t)p->hidden,
                                       pos_embed_tiles(p, image)});
}

void pos_embed_each_image(kg_case *c, pos_embed_state *p, image_embedder *embed) {
    for (int64_t i = 0; i < p->image_count; i++) {
        p->parts[i] = embed(c, p, p->images[i]);
    }
    kg_bf16 *out = kg_alloc(c, p->out_rows * p->hidden, sizeof *out);
    launch_concatenate(c, out, p->parts, p->image_count);
    for (int64_t i = 0; i < p->image_count; i++) {
        kg_free(c, (void *)p->parts[i].data);
    }
    pos_embed_finish(c, p, out);
}

void pos_embed_finish(kg_case *c, const pos_embed_state *p, kg_bf16 *out) {
    kg_output(c, "embed", (kg_view){out, KG_BF16, KG_SHAPE(p->out_rows, p->hidden)});
    kg_free(c, out);
}
