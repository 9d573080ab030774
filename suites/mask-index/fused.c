/* One launch a layer, and no packs. The host already knows each row's kind and its place in its
 * pack, and a row's predecessor in its sequence is also its predecessor in the batch. */
#include "mask_index_suite.h"

void mask_index_prepare_fused(kg_case *c, void *state) {
    mask_index_state *m = state;
    m->terms = kg_pinned_alloc(c, m->rows, sizeof *m->terms);
}

/* Returns the number of plain rows. */
static uint32_t write_terms(const mask_index_state *m) {
    uint32_t packed[KINDS] = {0};
    row_terms *terms = m->terms;
    for (int64_t sequence = 0; sequence < m->sequences; sequence++) {
        bool speculative = m->is_speculative[sequence];
        for (int32_t i = 0; i < m->lengths[sequence]; i++) {
            *terms++ = terms_for(speculative, packed[speculative ? SPECULATIVE : PLAIN]++, i == 0);
        }
    }
    return packed[PLAIN];
}

/* The output shows a row's place only modulo 7, so the checker gets the places whole. */
static void give_order(kg_case *c, const mask_index_state *m, uint32_t plain_rows) {
    int32_t *order = kg_host_alloc(c, m->rows, sizeof *order);
    for (int32_t row = 0; order && row < m->rows; row++) {
        row_terms terms = m->terms[row];
        order[terms.position + (terms.factor == PLAIN_FACTOR ? 0 : plain_rows)] = row;
    }
    kg_output(c, "order", (kg_view){order, KG_I32, KG_SHAPE(m->rows), .on_host = true});
}

void mask_index_run_fused(kg_case *c, void *state) {
    const mask_index_state *m = state;
    kg_range_push(c, "metadata");
    uint32_t plain_rows = write_terms(m);
    row_terms *terms = kg_alloc(c, m->rows, sizeof *terms);
    kg_upload(c, terms, m->terms, (size_t)m->rows * sizeof *terms);
    kg_range_pop(c);
    if (kg_checking(c)) {
        give_order(c, m, plain_rows);
    }

    kg_bf16 *y = kg_alloc(c, m->layers * m->rows * m->v_width, sizeof *y);
    kg_grid grid = core_grid(m, m->rows);
    for (int64_t layer = 0; layer < m->layers && kg_ok(c); layer++) {
        core_inputs batch = view_layer(m, layer);
        mask_index_fused_args args = {operands_for(m, &batch, y + layer * m->rows * m->v_width),
                                      terms};
        kg_range_push(c, "core");
        (heads_are_aligned(m) ? mask_index_fused : mask_index_fused_unaligned)(c, grid, args);
        kg_range_pop(c);
    }
    kg_free(c, terms);
    finish_step(c, m, y);
}
