/* vLLM's gated-delta-net layer before pull request 26437. Rows are chosen by a boolean mask on the
 * device, and each of a layer's eight uses of it stops for a download. */
#include "mask_index_suite.h"

static operand mask_for(scratch *s, const group_metadata *group, row_kind kind) {
    return kind == SPECULATIVE ? group->mask : op_invert(s, group->mask);
}

static void split(scratch *s, const mask_index_state *m, const group_metadata *group,
                  const core_inputs *batch, core_inputs packs[KINDS]) {
    int64_t rows;
    for (row_kind kind = 0; kind < KINDS; kind++) {
        const kg_bf16 *qkv = read_masked(s, m, batch->q, (size_t)m->qkv_width * sizeof *qkv,
                                         mask_for(s, group, kind), &rows);
        view_qkv(m, qkv, rows, &packs[kind]);
    }
    for (row_kind kind = 0; kind < KINDS; kind++) {
        packs[kind].g = read_masked(s, m, batch->g, (size_t)m->v_heads * sizeof *batch->g,
                                    mask_for(s, group, kind), &rows);
        packs[kind].beta = read_masked(s, m, batch->beta, (size_t)m->v_heads * sizeof *batch->beta,
                                       mask_for(s, group, kind), &rows);
    }
}

static void merge(scratch *s, const mask_index_state *m, const group_metadata *group, kg_bf16 *y,
                  kg_bf16 *const results[KINDS]) {
    for (row_kind kind = 0; kind < KINDS; kind++) {
        write_masked(s, m, y, (size_t)m->v_width * sizeof *y, mask_for(s, group, kind),
                     results[kind]);
    }
}

void mask_index_baseline(kg_case *c, void *state) {
    const mask_index_state *m = state;
    run_step(c, m, &(step_method){false, m->baseline_cache, split, merge});
}
