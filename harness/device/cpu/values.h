/* Moves the operands of a product into a library's buffers, and its sums out. */
#ifndef KGATE_DEVICE_CPU_VALUES_H
#define KGATE_DEVICE_CPU_VALUES_H

#include "kgate.h"

/* `as` is the type that the values have, or KG_F32. */
typedef struct {
    void *data;
    kg_dtype as;
} staging;

staging staging_at(staging start, int64_t index);
void stage_values(const void *data, kg_dtype dtype, int64_t first, int64_t count, staging to);
void stage_zeros(int64_t count, staging to);

/* Writes elements [first, first + count) of one row of a product's left operand. */
typedef void row_reader(const void *source, int64_t row, int64_t first, int64_t count, staging to);
/* The reader of a matrix in memory, whose `source` is the kg_gemm_args. */
row_reader read_matrix_row;

/* Adds the bias or the old output to `count` sums of one row, which it overwrites, and rounds. */
void store_sums(const kg_gemm_args *args, int64_t row, int64_t column, int64_t count, float *sums);

#endif
