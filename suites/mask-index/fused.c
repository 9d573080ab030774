/* One launch a layer, and no packs. The host already knows each row's kind and its place in its
 * pack, and a row's predecessor in its sequence is also its predecessor in the batch. */
#include "grids.h"
#include "mask_index_suite.h"

static int64_t padded_rows(const mask_index_state *m) {
    return divide_up(m->rows, RUN_ROWS) * RUN_ROWS;
}

void mask_index_prepare_fused(kg_case *c, void *state) {
    mask_index_state *m = state;
    m->row_codes = kg_pinned_alloc(c, padded_rows(m), sizeof *m->row_codes);
    if (m->row_codes) {
        memset(m->row_codes, 0, (size_t)padded_rows(m) * sizeof *m->row_codes);
    }
}

/* Returns the number of plain rows. */
static uint32_t write_row_codes(const mask_index_state *m) {
    uint32_t packed[KINDS] = {0};
    uint32_t *code = m->row_codes;
    for (int64_t sequence = 0; sequence < m->sequences; sequence++) {
        bool speculative = m->is_speculative[sequence];
        uint32_t *position = &packed[speculative ? SPECULATIVE : PLAIN];
        for (int32_t i = 0; i < m->lengths[sequence]; i++) {
            *code++ = (*position)++ << ROW_POSITION_SHIFT | (i == 0 ? ROW_IS_FIRST : 0U) |
                      (speculative ? ROW_IS_SPECULATIVE : 0U);
        }
    }
    return packed[PLAIN];
}

/* The output shows a row's place only modulo 7, so the checker gets the places whole. */
static void give_order(kg_case *c, const mask_index_state *m, uint32_t plain_rows) {
    int32_t *order = kg_host_alloc(c, m->rows, sizeof *order);
    for (int32_t row = 0; order && row < m->rows; row++) {
        uint32_t code = m->row_codes[row];
        order[(code >> ROW_POSITION_SHIFT) + (code & ROW_IS_SPECULATIVE ? plain_rows : 0)] = row;
    }
    kg_output(c, "order", (kg_view){order, KG_I32, KG_SHAPE(m->rows), .on_host = true});
}

void mask_index_run_fused(kg_case *c, void *state) {
    const mask_index_state *m = state;
    kg_range_push(c, "metadata");
    uint32_t plain_rows = write_row_codes(m);
    uint32_t *row_codes = kg_alloc(c, padded_rows(m), sizeof *row_codes);
    kg_upload(c, row_codes, m->row_codes, (size_t)padded_rows(m) * sizeof *row_codes);
    kg_range_pop(c);
    if (kg_checking(c)) {
        give_order(c, m, plain_rows);
    }

    kg_bf16 *y = kg_alloc(c, m->layers * m->rows * m->v_width, sizeof *y);
    kg_grid grid = core_grid(m, m->rows);
    for (int64_t layer = 0; layer < m->layers && kg_ok(c); layer++) {
        core_inputs batch = view_layer(m, layer);
        mask_index_fused_args args = {operands_for(m, &batch, y + layer * m->rows * m->v_width),
                                      row_codes};
        kg_range_push(c, "core");
        (heads_are_aligned(m) ? mask_index_fused : mask_index_fused_unaligned)(c, grid, args);
        kg_range_pop(c);
    }
    kg_free(c, row_codes);
    finish_step(c, m, y);
}
