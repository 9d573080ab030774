#include "kgate_kernel.h"

#include "grids.h"
#include "rows.h"

KG_DEVICE void move_unit(uint8_t *out, const uint8_t *in, uint32_t unit_bytes) {
    if (unit_bytes == 16) {
        kg_store_vector(out, kg_load_vector(in));
    } else if (unit_bytes == 8) {
        *(uint64_t *)out = *(const uint64_t *)in;
    } else if (unit_bytes == 4) {
        *(uint32_t *)out = *(const uint32_t *)in;
    } else if (unit_bytes == 2) {
        *(uint16_t *)out = *(const uint16_t *)in;
    } else {
        *out = *in;
    }
}

KG_DEVICE void move_row_unit(move_rows_args args, size_t out_row, size_t in_row, size_t unit) {
    move_unit(args.out + (out_row * args.units + unit) * args.unit_bytes,
              args.in + in_row * args.in_stride_bytes + unit * args.unit_bytes, args.unit_bytes);
}

KG_KERNEL(gather_rows, move_rows_args) {
    uint32_t row = MATRIX_ROW, unit = MATRIX_COLUMN;
    if (row < args.rows && unit < args.units) {
        move_row_unit(args, row, (size_t)args.numbers[row], unit);
    }
}

KG_KERNEL(scatter_rows, move_rows_args) {
    uint32_t row = MATRIX_ROW, unit = MATRIX_COLUMN;
    if (row < args.rows && unit < args.units) {
        move_row_unit(args, (size_t)args.numbers[row], row, unit);
    }
}

KG_KERNEL(copy_rows, move_rows_args) {
    uint32_t row = MATRIX_ROW, unit = MATRIX_COLUMN;
    if (row < args.rows && unit < args.units) {
        move_row_unit(args, row, row, unit);
    }
}

KG_KERNEL(repeat_rows, repeat_rows_args) {
    size_t at = (size_t)KG_THREAD_INDEX * args.unit_bytes;
    if (at < args.bytes) {
        move_unit(args.out + blockIdx.y * args.bytes + at, args.in + at, args.unit_bytes);
    }
}

KG_KERNEL(concatenate, concatenate_args) {
    size_t start = args.starts[blockIdx.y];
    size_t bytes = args.starts[blockIdx.y + 1] - start;
    size_t stride = (size_t)gridDim.x * blockDim.x * args.unit_bytes;
    uint32_t period_bytes = args.period_bytes[blockIdx.y];
    for (size_t at = (size_t)KG_THREAD_INDEX * args.unit_bytes; at < bytes; at += stride) {
        const uint8_t *in = args.parts[blockIdx.y] + (period_bytes ? at % period_bytes : at);
        move_unit(args.out + start + at, in, args.unit_bytes);
    }
}
