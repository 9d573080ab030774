#include "scan.h"

#include "grids.h"

enum { WARP = 32 };

static void launch_scan(kg_case *c, const kg_kernel *kernel, void *out, kg_dtype out_dtype,
                        operand x) {
    int64_t threads = (x.columns / (WARP * SCAN_ITEMS) + 1) * (int64_t)WARP;
    kg_grid grid = {{1, 1, 1}, {threads < SCAN_THREADS ? (unsigned)threads : SCAN_THREADS, 1, 1}};
    scan_args args = {out, x.data, out_dtype, x.dtype, x.columns};
    kg_launch(c, kernel, grid, &args, sizeof args);
}

static operand scan_into_new(scratch *s, const kg_kernel *kernel, kg_dtype dtype, int64_t count,
                             operand x) {
    void *out = scratch_alloc(s, count, kg_dtype_bytes(dtype));
    launch_scan(s->c, kernel, out, dtype, x);
    return operand_vector(out, dtype, count);
}

operand op_sum(scratch *s, operand x) {
    return scan_into_new(s, &sum_integers_entry, KG_I64, 1, x);
}

operand op_count(scratch *s, operand flags) {
    return scan_into_new(s, &count_flags_entry, KG_I32, 1, flags);
}

operand op_all(scratch *s, operand flags) {
    return scan_into_new(s, &all_flags_entry, KG_U8, 1, flags);
}

operand op_compact(scratch *s, operand flags, int64_t count) {
    return scan_into_new(s, &compact_flags_entry, KG_I64, count, flags);
}

operand op_sort_flags(scratch *s, operand flags) {
    return scan_into_new(s, &stable_sort_flags_entry, KG_I64, flags.columns, flags);
}

void launch_running_sum(kg_case *c, void *out, kg_dtype out_dtype, operand x) {
    launch_scan(c, &running_sum_entry, out, out_dtype, x);
}

operand op_number_runs(scratch *s, operand ends, int64_t total) {
    int64_t *out = scratch_alloc(s, total, sizeof *out);
    number_runs(s->c, kg_grid_for((int64_t)ends.columns * WARP),
                (number_runs_args){out, ends.data, ends.columns});
    return operand_vector(out, KG_I64, total);
}
