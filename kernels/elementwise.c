#include "elementwise.h"

#include "grids.h"

void launch_cast(kg_case *c, void *out, kg_dtype out_dtype, const void *in, kg_dtype in_dtype,
                 int64_t count) {
    cast_floats(c, kg_grid_for(divide_up(count, PACK_SIZE)),
                (cast_floats_args){out, in, out_dtype, in_dtype, count});
}

void launch_add(kg_case *c, void *out, const void *a, const void *b, kg_dtype dtype,
                int64_t count) {
    add_floats(c, kg_grid_for(divide_up(count, PACK_SIZE)),
               (add_floats_args){out, a, b, dtype, count});
}

void launch_add_bias(kg_case *c, void *data, const void *bias, kg_dtype dtype, int64_t rows,
                     int64_t columns) {
    bool in_packs = columns % PACK_SIZE == 0 && is_vector_aligned(data) && is_vector_aligned(bias);
    add_row_bias(
        c, grid_for_matrix(rows, in_packs ? columns / PACK_SIZE : columns),
        (add_row_bias_args){data, bias, dtype, (uint32_t)rows, (uint32_t)columns, in_packs});
}

void launch_fill(kg_case *c, void *out, kg_dtype dtype, int64_t count, int64_t first,
                 int64_t step) {
    fill_integers(c, kg_grid_for(count), (fill_integers_args){out, dtype, count, first, step});
}
