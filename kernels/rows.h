/* Moving whole rows. Each launch_ function queues one kernel, which moves the widest unit, up to 16
 * bytes, that the addresses and sizes allow. Row numbers are on the device. */
#ifndef KGATE_KERNELS_ROWS_H
#define KGATE_KERNELS_ROWS_H

#include "kgate.h"

/* out[i] = in[numbers[i]] */
void launch_gather(kg_case *c, void *out, const void *in, const int64_t *numbers, int64_t rows,
                   size_t row_bytes);
/* out[numbers[i]] = in[i] */
void launch_scatter(kg_case *c, void *out, const void *in, const int64_t *numbers, int64_t rows,
                    size_t row_bytes);
/* Makes dense the rows that lie `in_stride_bytes` apart. */
void launch_dense_copy(kg_case *c, void *out, const void *in, size_t in_stride_bytes, int64_t rows,
                       size_t row_bytes);
/* Writes the whole input `times` times over, 65,535 at most. */
void launch_repeat(kg_case *c, void *out, const void *in, size_t bytes, int64_t times);

typedef struct {
    const void *data;
    size_t bytes;
    uint32_t period_bytes; /* 0, or the size of the one row that a broadcast view repeats */
} byte_span;

#define CONCATENATE_PARTS 128

/* Joins the parts end to end: one launch for every 128, or a plain copy for one dense part. */
void launch_concatenate(kg_case *c, void *out, const byte_span *parts, int64_t count);

typedef struct {
    uint8_t *out;
    const uint8_t *in;
    const int64_t *numbers;
    uint32_t rows, units, unit_bytes;
    size_t in_stride_bytes;
} move_rows_args;

/* blockIdx.y is the copy. */
typedef struct {
    uint8_t *out;
    const uint8_t *in;
    size_t bytes;
    uint32_t unit_bytes;
} repeat_rows_args;

/* blockIdx.y is the part. It fills `out` from starts[part] to starts[part + 1]. */
typedef struct {
    uint8_t *out;
    uint32_t unit_bytes;
    const uint8_t *parts[CONCATENATE_PARTS];
    size_t starts[CONCATENATE_PARTS + 1];
    uint32_t period_bytes[CONCATENATE_PARTS];
} concatenate_args;

KG_DECLARE_KERNEL(gather_rows, move_rows_args);
KG_DECLARE_KERNEL(scatter_rows, move_rows_args);
KG_DECLARE_KERNEL(copy_rows, move_rows_args);
KG_DECLARE_KERNEL(repeat_rows, repeat_rows_args);
KG_DECLARE_KERNEL(concatenate, concatenate_args);

#endif
