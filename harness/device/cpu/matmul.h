/* The CPU's matrix product: tiles are widened to FP32 and multiplied by OpenBLAS, or by plain loops
 * where that is not installed. The tiling ignores the number of threads, so results do too. */
#ifndef KGATE_DEVICE_CPU_MATMUL_H
#define KGATE_DEVICE_CPU_MATMUL_H

#include "device/cpu/workers.h"
#include "kgate.h"

/* Writes elements [first, first + count) of one row of the left operand, as floats. */
typedef void row_reader(const void *source, int64_t row, int64_t first, int64_t count, float *to);

/* With `read_row`, the left operand comes from it and `source`, not from args->a. */
status matmul_run(worker_pool *workers, const kg_gemm_args *args, row_reader *read_row,
                  const void *source, failure *why);
void widen_to_floats(const void *data, kg_dtype dtype, int64_t first, int64_t count, float *to);
/* OpenBLAS's description of itself once a product has loaded it; otherwise NULL. */
const char *matmul_library(void);

#endif
