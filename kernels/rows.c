#include "rows.h"

#include "grids.h"

/* `alignments` is the bitwise OR of every address, size and stride involved. */
static uint32_t widest_unit(uintptr_t alignments) {
    uint32_t unit_bytes = 16;
    while (alignments % unit_bytes != 0) {
        unit_bytes /= 2;
    }
    return unit_bytes;
}

static void move_rows(kg_case *c, const kg_kernel *kernel, void *out, const void *in,
                      size_t in_stride_bytes, const int64_t *numbers, int64_t rows,
                      size_t row_bytes) {
    uint32_t unit_bytes = widest_unit((uintptr_t)out | (uintptr_t)in | in_stride_bytes | row_bytes);
    uint32_t units = (uint32_t)(row_bytes / unit_bytes);
    move_rows_args args = {out, in, numbers, (uint32_t)rows, units, unit_bytes, in_stride_bytes};
    kg_launch(c, kernel, grid_for_matrix(rows, units), &args, sizeof args);
}

void launch_gather(kg_case *c, void *out, const void *in, const int64_t *numbers, int64_t rows,
                   size_t row_bytes) {
    move_rows(c, &gather_rows_entry, out, in, row_bytes, numbers, rows, row_bytes);
}

void launch_scatter(kg_case *c, void *out, const void *in, const int64_t *numbers, int64_t rows,
                    size_t row_bytes) {
    move_rows(c, &scatter_rows_entry, out, in, row_bytes, numbers, rows, row_bytes);
}

void launch_dense_copy(kg_case *c, void *out, const void *in, size_t in_stride_bytes, int64_t rows,
                       size_t row_bytes) {
    move_rows(c, &copy_rows_entry, out, in, in_stride_bytes, NULL, rows, row_bytes);
}

void launch_repeat(kg_case *c, void *out, const void *in, size_t bytes, int64_t times) {
    uint32_t unit_bytes = widest_unit((uintptr_t)out | (uintptr_t)in | bytes);
    kg_grid grid = kg_grid_for((int64_t)(bytes / unit_bytes));
    grid.blocks.y = (unsigned)times;
    repeat_rows(c, grid, (repeat_rows_args){out, in, bytes, unit_bytes});
}

/* Returns where the next part goes. */
static size_t concatenate_batch(kg_case *c, void *out, size_t start, const byte_span *parts,
                                int64_t count) {
    concatenate_args args = {.out = out, .starts = {start}};
    uintptr_t alignments = (uintptr_t)out | start;
    for (int64_t i = 0; i < count; i++) {
        args.parts[i] = parts[i].data;
        args.starts[i + 1] = args.starts[i] + parts[i].bytes;
        args.period_bytes[i] = parts[i].period_bytes;
        alignments |= (uintptr_t)parts[i].data | parts[i].bytes | parts[i].period_bytes;
    }
    args.unit_bytes = widest_unit(alignments);
    /* The grid fits the average part, and strides over a longer one. */
    int64_t units = (int64_t)((args.starts[count] - start) / args.unit_bytes);
    kg_grid grid = kg_grid_for(divide_up(units, count));
    grid.blocks.y = (unsigned)count;
    concatenate(c, grid, args);
    return args.starts[count];
}

void launch_concatenate(kg_case *c, void *out, const byte_span *parts, int64_t count) {
    if (count == 1 && parts[0].period_bytes == 0) {
        kg_copy(c, out, parts[0].data, parts[0].bytes);
        return;
    }
    size_t start = 0;
    for (int64_t done = 0; done < count; done += CONCATENATE_PARTS) {
        int64_t left = count - done;
        start = concatenate_batch(c, out, start, parts + done,
                                  left < CONCATENATE_PARTS ? left : CONCATENATE_PARTS);
    }
}
