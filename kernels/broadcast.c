#include "broadcast.h"

static operand dense(const void *data, kg_dtype dtype, uint32_t rows, uint32_t columns) {
    return (operand){data, dtype, rows, columns, rows == 1 ? 0 : columns, columns == 1 ? 0 : 1, 0};
}

operand operand_constant(int32_t value) {
    return (operand){.dtype = KG_I32, .rows = 1, .columns = 1, .constant = value};
}

operand operand_vector(const void *data, kg_dtype dtype, int64_t count) {
    return dense(data, dtype, 1, (uint32_t)count);
}

operand operand_transposed(operand x) {
    return (operand){x.data, x.dtype, x.columns, x.rows, x.column_stride, x.row_stride, x.constant};
}

operand operand_expanded(operand x, int64_t rows, int64_t columns) {
    x.rows = (uint32_t)rows;
    x.columns = (uint32_t)columns;
    return x;
}

static operand apply(scratch *s, const kg_kernel *kernel, kg_dtype dtype, operand a, operand b) {
    uint32_t rows = a.rows == 1 ? b.rows : a.rows;
    uint32_t columns = a.columns == 1 ? b.columns : a.columns;
    uint32_t count = rows * columns;
    void *out = scratch_alloc(s, count, kg_dtype_bytes(dtype));
    broadcast_args args = {out, dtype, count, columns, a, b};
    kg_launch(s->c, kernel, kg_grid_for(count), &args, sizeof args);
    return dense(out, dtype, rows, columns);
}

static operand apply_promoted(scratch *s, const kg_kernel *for_floats,
                              const kg_kernel *for_integers, operand a, operand b) {
    if (a.dtype == KG_F32 || b.dtype == KG_F32) {
        return apply(s, for_floats, KG_F32, a, b);
    }
    return apply(s, for_integers, a.data ? a.dtype : b.dtype, a, b);
}

operand op_add(scratch *s, operand a, operand b) {
    return apply_promoted(s, &float_add_entry, &integer_add_entry, a, b);
}

operand op_subtract(scratch *s, operand a, operand b) {
    return apply_promoted(s, &float_subtract_entry, &integer_subtract_entry, a, b);
}

operand op_multiply(scratch *s, operand a, operand b) {
    return apply_promoted(s, &float_multiply_entry, &integer_multiply_entry, a, b);
}

operand op_divide(scratch *s, operand a, operand b) {
    return apply(s, &integer_divide_entry, a.dtype, a, b);
}

operand op_minimum(scratch *s, operand a, operand b) {
    return apply(s, &integer_minimum_entry, a.dtype, a, b);
}

operand op_equal(scratch *s, operand a, operand b) {
    return apply(s, &integer_equal_entry, KG_U8, a, b);
}

operand op_at_least(scratch *s, operand a, operand b) {
    return apply(s, &integer_at_least_entry, KG_U8, a, b);
}

operand op_invert(scratch *s, operand flags) {
    return apply(s, &invert_flags_entry, KG_U8, flags, operand_constant(0));
}

operand op_truncate(scratch *s, operand x) {
    return apply(s, &float_truncate_entry, KG_I64, x, operand_constant(0));
}

operand op_ramp(scratch *s, int64_t last, int64_t count) {
    linear_ramp_args args = {scratch_alloc(s, count, sizeof(float)), 0, 0, (uint32_t)count};
    if (count > 1) {
        args.last = (float)last;
        args.step = (float)last / (float)(count - 1);
    }
    linear_ramp(s->c, kg_grid_for(count), args);
    return operand_vector(args.out, KG_F32, count);
}

operand op_stack(scratch *s, const operand parts[4]) {
    operand first = parts[0];
    uint32_t count = first.rows * first.columns;
    void *out = scratch_alloc(s, (int64_t)4 * count, kg_dtype_bytes(first.dtype));
    kg_grid grid = kg_grid_for(count);
    grid.blocks.y = 4;
    stack_matrices(s->c, grid,
                   (stack_matrices_args){out, count, first, parts[1], parts[2], parts[3]});
    return dense(out, first.dtype, 4 * first.rows, first.columns);
}
