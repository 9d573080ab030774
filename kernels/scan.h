/* Sums and prefix sums of short integer vectors, and what is built on them. Values are not negative
 * and total less than 2^31. Each function queues one kernel; the scratch owns a result. */
#ifndef KGATE_KERNELS_SCAN_H
#define KGATE_KERNELS_SCAN_H

#include "broadcast.h"

/* One KG_I64. */
operand op_sum(scratch *s, operand x);
/* One KG_I32: how many flags are set. */
operand op_count(scratch *s, operand flags);
/* One KG_U8: whether all are. */
operand op_all(scratch *s, operand flags);
/* The KG_I64 positions of the `count` flags that are set. */
operand op_compact(scratch *s, operand flags, int64_t count);
/* A stable sort by flag: the KG_I64 positions of the clear flags, then those of the set ones. */
operand op_sort_flags(scratch *s, operand flags);
/* out[i] = x[0] + ... + x[i] */
void launch_running_sum(kg_case *c, void *out, kg_dtype out_dtype, operand x);
/* Given the KG_I64 running sum of some runs' lengths, each of `total` items' KG_I64 run number. */
operand op_number_runs(scratch *s, operand ends, int64_t total);

/* One block walks the vector, as many values at a time as a tile of CUB's holds. */
#define SCAN_THREADS 256
#define SCAN_ITEMS 16

typedef struct {
    void *out;
    const void *in;
    kg_dtype out_dtype, in_dtype;
    uint32_t count;
} scan_args;

/* One warp for each run. */
typedef struct {
    int64_t *out;
    const int64_t *ends;
    uint32_t runs;
} number_runs_args;

KG_DECLARE_KERNEL(sum_integers, scan_args);
KG_DECLARE_KERNEL(count_flags, scan_args);
KG_DECLARE_KERNEL(all_flags, scan_args);
KG_DECLARE_KERNEL(compact_flags, scan_args);
KG_DECLARE_KERNEL(stable_sort_flags, scan_args);
KG_DECLARE_KERNEL(running_sum, scan_args);
KG_DECLARE_KERNEL(number_runs, number_runs_args);

#endif
