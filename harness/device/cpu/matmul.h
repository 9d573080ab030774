/* The products that oneDNN does not take: tiles are widened to FP32 and multiplied by OpenBLAS, or
 * by plain loops without it. The tiling ignores the number of threads, so results do too. */
#ifndef KGATE_DEVICE_CPU_MATMUL_H
#define KGATE_DEVICE_CPU_MATMUL_H

#include "device/cpu/values.h"
#include "device/cpu/workers.h"

/* Tries $KGATE_OPENBLAS or the system's library, once in a process. */
void matmul_load(void);
/* The left operand comes from `read_row` and `source`. */
status matmul_run(worker_pool *workers, const kg_gemm_args *args, row_reader *read_row,
                  const void *source, failure *why);
/* OpenBLAS's description of itself once it is loaded; otherwise NULL. */
const char *matmul_library(void);

#endif
