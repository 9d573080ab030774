/* Arithmetic on the small vectors and matrices that hold indices, flags and weights. As in an eager
 * framework, each step is one launch into a new array, and broadcasting copies nothing. */
#ifndef KGATE_KERNELS_BROADCAST_H
#define KGATE_KERNELS_BROADCAST_H

#include "scratch.h"

/* A view of a KG_F32, KG_U8, KG_I32 or KG_I64 matrix on the device, or a constant. An axis whose
 * stride is 0 broadcasts. It has fewer than 2^31 elements. */
typedef struct {
    const void *data; /* NULL for a constant */
    kg_dtype dtype;
    uint32_t rows, columns, row_stride, column_stride;
    int32_t constant;
} operand;

operand operand_constant(int32_t value);
operand operand_vector(const void *data, kg_dtype dtype, int64_t count);
operand operand_transposed(operand x);
/* A vector as wide or as high as a grid, repeated to fill it. */
operand operand_expanded(operand x, int64_t rows, int64_t columns);

/* Each of these queues one kernel. The scratch owns the result, which is dense and has the type of
 * the array operands; a comparison gives KG_U8. */
operand op_add(scratch *s, operand a, operand b);
operand op_subtract(scratch *s, operand a, operand b);
operand op_multiply(scratch *s, operand a, operand b);
/* Integers only. Quotients are rounded toward zero. */
operand op_divide(scratch *s, operand a, operand b);
operand op_minimum(scratch *s, operand a, operand b);
operand op_equal(scratch *s, operand a, operand b);
operand op_at_least(scratch *s, operand a, operand b);
operand op_invert(scratch *s, operand flags);
/* KG_F32 to KG_I64. */
operand op_truncate(scratch *s, operand x);
/* `count` KG_F32 values from 0 to `last`, evenly spaced. */
operand op_ramp(scratch *s, int64_t last, int64_t count);
/* Four matrices of one shape and type, one below the other. */
operand op_stack(scratch *s, const operand parts[4]);

typedef struct {
    void *out;
    kg_dtype out_dtype;
    uint32_t count, columns;
    operand a, b;
} broadcast_args;

typedef struct {
    float *out;
    float last, step;
    uint32_t count;
} linear_ramp_args;

/* blockIdx.y is the part. */
typedef struct {
    void *out;
    uint32_t count;
    operand first, second, third, fourth;
} stack_matrices_args;

KG_DECLARE_KERNEL(float_add, broadcast_args);
KG_DECLARE_KERNEL(float_subtract, broadcast_args);
KG_DECLARE_KERNEL(float_multiply, broadcast_args);
KG_DECLARE_KERNEL(float_truncate, broadcast_args);
KG_DECLARE_KERNEL(integer_add, broadcast_args);
KG_DECLARE_KERNEL(integer_subtract, broadcast_args);
KG_DECLARE_KERNEL(integer_multiply, broadcast_args);
KG_DECLARE_KERNEL(integer_divide, broadcast_args);
KG_DECLARE_KERNEL(integer_minimum, broadcast_args);
KG_DECLARE_KERNEL(integer_equal, broadcast_args);
KG_DECLARE_KERNEL(integer_at_least, broadcast_args);
KG_DECLARE_KERNEL(invert_flags, broadcast_args);
KG_DECLARE_KERNEL(linear_ramp, linear_ramp_args);
KG_DECLARE_KERNEL(stack_matrices, stack_matrices_args);

#endif
