/* A masked read's size depends on the mask's contents, so the host has to stop and ask for it. */
#include "elementwise.h"
#include "mask_index_suite.h"
#include "rows.h"
#include "scan.h"

int64_t fetch_scalar(scratch *s, const mask_index_state *m, operand scalar) {
    kg_download(s->c, m->fetched, scalar.data, kg_dtype_bytes(scalar.dtype));
    kg_wait(s->c);
    return load_integer(m->fetched, scalar.dtype, 0);
}

operand find_set_flags(scratch *s, const mask_index_state *m, operand flags) {
    operand count = op_count(s, flags);
    operand positions = op_compact(s, flags, fetch_scalar(s, m, count));
    scratch_free(s, count.data);
    return positions;
}

void *read_masked(scratch *s, const mask_index_state *m, const void *in, size_t row_bytes,
                  operand flags, int64_t *rows) {
    operand positions = find_set_flags(s, m, flags);
    *rows = positions.columns;
    void *out = scratch_alloc(s, *rows, row_bytes);
    launch_gather(s->c, out, in, positions.data, *rows, row_bytes);
    scratch_free(s, positions.data);
    return out;
}

void write_masked(scratch *s, const mask_index_state *m, void *out, size_t row_bytes, operand flags,
                  const void *in) {
    operand positions = find_set_flags(s, m, flags);
    launch_scatter(s->c, out, in, positions.data, positions.columns, row_bytes);
    scratch_free(s, positions.data);
}
