#include "kgate_kernel.h"

#include "broadcast.h"
#include "elementwise.h"

KG_DEVICE uint32_t offset_in(operand x, uint32_t index, uint32_t columns) {
    return index / columns * x.row_stride + index % columns * x.column_stride;
}

KG_DEVICE int64_t integer_at(operand x, uint32_t index, uint32_t columns) {
    return x.data ? load_integer(x.data, x.dtype, offset_in(x, index, columns)) : x.constant;
}

KG_DEVICE float float_at(operand x, uint32_t index, uint32_t columns) {
    if (x.dtype == KG_F32) {
        return ((const float *)x.data)[offset_in(x, index, columns)];
    }
    return (float)integer_at(x, index, columns);
}

#define FLOAT_KERNEL(name, operation)                                                              \
    KG_KERNEL(name, broadcast_args) {                                                              \
        uint32_t i = (uint32_t)KG_THREAD_INDEX;                                                    \
        if (i < args.count) {                                                                      \
            ((float *)args.out)[i] =                                                               \
                operation(float_at(args.a, i, args.columns), float_at(args.b, i, args.columns));   \
        }                                                                                          \
    }

#define INTEGER_KERNEL(name, expression)                                                           \
    KG_KERNEL(name, broadcast_args) {                                                              \
        uint32_t i = (uint32_t)KG_THREAD_INDEX;                                                    \
        if (i < args.count) {                                                                      \
            int64_t a = integer_at(args.a, i, args.columns);                                       \
            int64_t b = integer_at(args.b, i, args.columns);                                       \
            store_integer(args.out, args.out_dtype, i, expression);                                \
        }                                                                                          \
    }

FLOAT_KERNEL(float_add, kg_add_rn)
FLOAT_KERNEL(float_subtract, kg_sub_rn)
FLOAT_KERNEL(float_multiply, kg_mul_rn)
INTEGER_KERNEL(integer_add, (a + b))
INTEGER_KERNEL(integer_subtract, (a - b))
INTEGER_KERNEL(integer_multiply, (a * b))
INTEGER_KERNEL(integer_divide, (a / b))
INTEGER_KERNEL(integer_minimum, (a < b ? a : b))
INTEGER_KERNEL(integer_equal, (a == b))
INTEGER_KERNEL(integer_at_least, (a >= b))

KG_KERNEL(invert_flags, broadcast_args) {
    uint32_t i = (uint32_t)KG_THREAD_INDEX;
    if (i < args.count) {
        ((uint8_t *)args.out)[i] = integer_at(args.a, i, args.columns) == 0;
    }
}

KG_KERNEL(float_truncate, broadcast_args) {
    uint32_t i = (uint32_t)KG_THREAD_INDEX;
    if (i < args.count) {
        ((int64_t *)args.out)[i] = (int64_t)float_at(args.a, i, args.columns);
    }
}

/* Each half counts from its own end with one rounding, so both ends are exact. */
KG_KERNEL(linear_ramp, linear_ramp_args) {
    uint32_t i = (uint32_t)KG_THREAD_INDEX;
    if (i < args.count) {
        args.out[i] = i < args.count / 2 ? args.step * (float)i
                                         : fmaf(-args.step, (float)(args.count - 1 - i), args.last);
    }
}

KG_KERNEL(stack_matrices, stack_matrices_args) {
    uint32_t i = (uint32_t)KG_THREAD_INDEX;
    if (i >= args.count) {
        return;
    }
    operand even = blockIdx.y < 2 ? args.first : args.third;
    operand odd = blockIdx.y < 2 ? args.second : args.fourth;
    operand part = blockIdx.y % 2 ? odd : even;
    uint32_t at = blockIdx.y * args.count + i;
    if (part.dtype == KG_F32) {
        ((float *)args.out)[at] = float_at(part, i, part.columns);
    } else {
        store_integer(args.out, part.dtype, at, integer_at(part, i, part.columns));
    }
}
