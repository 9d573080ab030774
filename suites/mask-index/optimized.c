/* After vLLM's pull requests 26437 and 30632. The metadata sorts the row numbers by kind, stably,
 * so the host knows every size and a layer never asks the device for one. The chunk-table cache is
 * also large enough for all three groups. */
#include "mask_index_suite.h"
#include "rows.h"

static const int64_t *row_numbers(const group_metadata *group, row_kind kind) {
    return (const int64_t *)group->order.data + (kind == PLAIN ? 0 : group->packs[PLAIN].rows);
}

static const void *gather(scratch *s, const group_metadata *group, row_kind kind, const void *in,
                          size_t row_bytes) {
    int64_t rows = group->packs[kind].rows;
    void *out = scratch_alloc(s, rows, row_bytes);
    launch_gather(s->c, out, in, row_numbers(group, kind), rows, row_bytes);
    return out;
}

static void split(scratch *s, const mask_index_state *m, const group_metadata *group,
                  const core_inputs *batch, core_inputs packs[KINDS]) {
    for (row_kind kind = 0; kind < KINDS; kind++) {
        const kg_bf16 *qkv = gather(s, group, kind, batch->q, (size_t)m->qkv_width * sizeof *qkv);
        view_qkv(m, qkv, group->packs[kind].rows, &packs[kind]);
    }
    /* The cores would make these copies anyway. */
    for (row_kind kind = 0; kind < KINDS; kind++) {
        make_dense(s, m, &packs[kind]);
    }
    for (row_kind kind = 0; kind < KINDS; kind++) {
        packs[kind].g = gather(s, group, kind, batch->g, (size_t)m->v_heads * sizeof *batch->g);
        packs[kind].beta =
            gather(s, group, kind, batch->beta, (size_t)m->v_heads * sizeof *batch->beta);
    }
}

static void merge(scratch *s, const mask_index_state *m, const group_metadata *group, kg_bf16 *y,
                  kg_bf16 *const results[KINDS]) {
    for (row_kind kind = 0; kind < KINDS; kind++) {
        launch_scatter(s->c, y, results[kind], row_numbers(group, kind), group->packs[kind].rows,
                       (size_t)m->v_width * sizeof *y);
    }
}

void mask_index_optimized(kg_case *c, void *state) {
    const mask_index_state *m = state;
    run_step(c, m, &(step_method){true, m->optimized_cache, split, merge});
}
