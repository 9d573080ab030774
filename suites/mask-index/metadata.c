/* vLLM's attention metadata for gated-delta-net layers. A mixed batch takes eight downloads here,
 * before and after the change. */
#include "elementwise.h"
#include "mask_index_suite.h"
#include "rows.h"
#include "scan.h"

static operand masked_lengths(scratch *s, const mask_index_state *m, operand lengths,
                              operand flags) {
    int64_t count;
    const void *chosen = read_masked(s, m, lengths.data, sizeof(int32_t), flags, &count);
    return operand_vector(chosen, KG_I32, count);
}

/* Repeats each sequence's flag for each of its rows, as repeat_interleave does. */
static operand expand_flags(scratch *s, const mask_index_state *m, operand flags, operand lengths,
                            scratch *owner) {
    int64_t *ends = scratch_alloc(s, m->sequences, sizeof *ends);
    if (!ends) {
        return operand_vector(NULL, KG_U8, 0);
    }
    launch_running_sum(s->c, ends, KG_I64, lengths);
    int64_t rows = fetch_scalar(s, m, operand_vector(ends + m->sequences - 1, KG_I64, 1));
    if (!fetch_scalar(s, m, op_all(s, op_at_least(s, lengths, operand_constant(0))))) {
        kg_wrong(s->c, "the device found a negative sequence length");
    }
    operand numbers = op_number_runs(s, operand_vector(ends, KG_I64, m->sequences), rows);
    uint8_t *mask = scratch_alloc(owner, rows, 1);
    launch_gather(s->c, mask, flags.data, numbers.data, rows, 1);
    return operand_vector(mask, KG_U8, rows);
}

static void build_offsets(scratch *s, const mask_index_state *m, operand flags, operand lengths,
                          row_kind kind, group_metadata *group) {
    pack_layout *pack = &group->packs[kind];
    int32_t *offsets = scratch_alloc(&group->memory, pack->sequences + 1, sizeof *offsets);
    if (!offsets) {
        return;
    }
    launch_fill(s->c, offsets, KG_I32, pack->sequences + 1, 0, 0);
    operand chosen = masked_lengths(s, m, lengths, kind == PLAIN ? op_invert(s, flags) : flags);
    launch_running_sum(s->c, offsets + 1, KG_I32, chosen);
    pack->offsets = offsets;
}

static void describe_mixed(scratch *s, const mask_index_state *m, operand flags, operand lengths,
                           bool by_row_numbers, group_metadata *group) {
    group->mask = expand_flags(s, m, flags, lengths, &group->memory);
    if (by_row_numbers) {
        group->order = op_sort_flags(&group->memory, group->mask);
    }
    build_offsets(s, m, flags, lengths, SPECULATIVE, group);
    build_offsets(s, m, flags, lengths, PLAIN, group);
}

/* No layer reads what this fills in, but upstream builds it. */
static void describe_all_speculative(scratch *s, const mask_index_state *m, bool by_row_numbers,
                                     group_metadata *group) {
    int64_t rows = fetch_scalar(s, m, operand_vector(m->offsets + m->sequences, KG_I32, 1));
    if (by_row_numbers) {
        int64_t *order = scratch_alloc(&group->memory, rows, sizeof *order);
        launch_fill(s->c, order, KG_I64, rows, 0, 1);
        group->order = operand_vector(order, KG_I64, rows);
    } else {
        uint8_t *mask = scratch_alloc(&group->memory, rows, 1);
        launch_fill(s->c, mask, KG_U8, rows, 1, 0);
        group->mask = operand_vector(mask, KG_U8, rows);
    }
    group->packs[SPECULATIVE].offsets = m->offsets;
}

static void describe_with_drafts(scratch *s, const mask_index_state *m, bool by_row_numbers,
                                 group_metadata *group) {
    uint8_t *uploaded = scratch_alloc(s, m->sequences, 1);
    kg_upload(s->c, uploaded, m->is_speculative, (size_t)m->sequences);
    operand flags = operand_vector(uploaded, KG_U8, m->sequences);
    operand lengths = op_subtract(s, operand_vector(m->offsets + 1, KG_I32, m->sequences),
                                  operand_vector(m->offsets, KG_I32, m->sequences));
    operand plain_lengths = masked_lengths(s, m, lengths, op_invert(s, flags));
    int64_t decodes =
        fetch_scalar(s, m, op_sum(s, op_equal(s, plain_lengths, operand_constant(1))));
    pack_layout *plain = &group->packs[PLAIN];
    plain->sequences = plain_lengths.columns;
    plain->rows = fetch_scalar(s, m, op_sum(s, plain_lengths));
    group->has_prefill = plain->sequences > decodes;

    int64_t rows = by_row_numbers ? fetch_scalar(s, m, op_sum(s, lengths)) : 0;
    if (plain->sequences > 0) {
        describe_mixed(s, m, flags, lengths, by_row_numbers, group);
    } else {
        describe_all_speculative(s, m, by_row_numbers, group);
    }
    /* The baseline has no use for the total until the end. */
    if (!by_row_numbers) {
        rows = fetch_scalar(s, m, op_sum(s, lengths));
    }
    group->packs[SPECULATIVE].rows = rows - plain->rows;
}

void build_metadata(kg_case *c, const mask_index_state *m, bool by_row_numbers,
                    group_metadata *group) {
    *group = (group_metadata){.memory = {.c = c}};
    for (int64_t i = 0; i < m->sequences; i++) {
        group->packs[SPECULATIVE].sequences += m->is_speculative[i];
    }
    if (group->packs[SPECULATIVE].sequences == 0) {
        group->packs[PLAIN] = (pack_layout){m->sequences, m->rows, m->offsets};
        group->has_prefill = m->rows > m->sequences;
        return;
    }
    scratch s = {.c = c};
    describe_with_drafts(&s, m, by_row_numbers, group);
    scratch_release(&s);
}
