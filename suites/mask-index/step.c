/* One step through all the layers, as the baseline and the optimized variant both take it. */
#include "grids.h"
#include "mask_index_suite.h"
#include "rows.h"

void view_qkv(const mask_index_state *m, const kg_bf16 *qkv, int64_t rows, core_inputs *inputs) {
    if (!qkv) {
        return;
    }
    inputs->rows = rows;
    inputs->q = qkv;
    inputs->k = qkv + m->qk_width;
    inputs->v = qkv + 2 * m->qk_width;
    inputs->qk_stride = inputs->v_stride = m->qkv_width;
}

core_inputs view_layer(const mask_index_state *m, int64_t layer) {
    int64_t row = layer * m->rows;
    core_inputs inputs = {.g = m->g + row * m->v_heads, .beta = m->beta + row * m->v_heads};
    view_qkv(m, m->qkv + row * m->qkv_width, m->rows, &inputs);
    return inputs;
}

static const kg_bf16 *dense_copy(scratch *s, const kg_bf16 *in, int64_t stride, int64_t rows,
                                 int64_t width) {
    kg_bf16 *out = scratch_alloc(s, rows * width, sizeof *out);
    launch_dense_copy(s->c, out, in, (size_t)stride * sizeof *in, rows, (size_t)width * sizeof *in);
    return out;
}

void make_dense(scratch *s, const mask_index_state *m, core_inputs *inputs) {
    if (inputs->rows <= 1 || inputs->v_stride == m->v_width) {
        return;
    }
    inputs->q = dense_copy(s, inputs->q, inputs->qk_stride, inputs->rows, m->qk_width);
    inputs->k = dense_copy(s, inputs->k, inputs->qk_stride, inputs->rows, m->qk_width);
    inputs->v = dense_copy(s, inputs->v, inputs->v_stride, inputs->rows, m->v_width);
    inputs->qk_stride = m->qk_width;
    inputs->v_stride = m->v_width;
}

delta_operands operands_for(const mask_index_state *m, const core_inputs *inputs, kg_bf16 *y) {
    return (delta_operands){
        .y = y,
        .q = inputs->q,
        .k = inputs->k,
        .v = inputs->v,
        .g = inputs->g,
        .beta = inputs->beta,
        .rows = (uint32_t)inputs->rows,
        .v_heads = (uint32_t)m->v_heads,
        .qk_stride = (uint32_t)inputs->qk_stride,
        .v_stride = (uint32_t)inputs->v_stride,
        .k_dim = divisor_of(m->k_dim),
        .v_dim = divisor_of(m->v_dim),
        .heads_per_key = divisor_of(m->v_heads / m->k_heads),
    };
}

bool heads_are_aligned(const mask_index_state *m) {
    return m->k_dim % PACK_SIZE == 0 && m->v_dim % PACK_SIZE == 0;
}

kg_grid core_grid(const mask_index_state *m, int64_t rows) {
    return grid_for_matrix(divide_up(rows, RUN_ROWS),
                           heads_are_aligned(m) ? m->v_width / PACK_SIZE : m->v_width);
}

void finish_step(kg_case *c, const mask_index_state *m, kg_bf16 *y) {
    kg_output(c, "y", (kg_view){y, KG_BF16, KG_SHAPE(m->layers, m->rows, m->v_heads, m->v_dim)});
    kg_free(c, y);
}

typedef struct {
    kg_case *c;
    const mask_index_state *m;
    const step_method *method;
    group_metadata groups[MOST_GROUPS];
    chunk_caches caches;
} step;

static void run_core(step *t, int64_t layer, row_kind kind, core_inputs inputs, kg_bf16 *y) {
    const mask_index_state *m = t->m;
    const group_metadata *group = &t->groups[layer % m->groups];
    pack_layout pack = group->packs[kind];
    scratch s = {.c = t->c};
    make_dense(&s, m, &inputs);
    if (kind == PLAIN && group->has_prefill) {
        look_up_chunks(t->c, m, &t->caches, pack, layer == m->layers - 1);
    }
    delta_core_args args = {operands_for(m, &inputs, y), pack.offsets, (uint32_t)pack.sequences,
                            kind == SPECULATIVE};
    (heads_are_aligned(m) ? delta_core : delta_core_unaligned)(t->c, core_grid(m, inputs.rows),
                                                               args);
    scratch_release(&s);
}

static void run_layer(step *t, int64_t layer, kg_bf16 *y) {
    const mask_index_state *m = t->m;
    const group_metadata *group = &t->groups[layer % m->groups];
    bool mixed = group->packs[SPECULATIVE].rows > 0 && group->packs[PLAIN].rows > 0;
    core_inputs batch = view_layer(m, layer), packs[KINDS] = {batch, batch};
    kg_bf16 *results[KINDS] = {y, y};
    scratch s = {.c = t->c};

    kg_range_push(t->c, "split");
    if (mixed) {
        t->method->split(&s, m, group, &batch, packs);
    }
    kg_range_pop(t->c);

    kg_range_push(t->c, "core");
    for (row_kind kind = 0; kind < KINDS; kind++) {
        if (mixed) {
            results[kind] = scratch_alloc(&s, packs[kind].rows * m->v_width, sizeof *y);
        }
        if (group->packs[kind].rows > 0) {
            run_core(t, layer, kind, packs[kind], results[kind]);
        }
    }
    kg_range_pop(t->c);

    kg_range_push(t->c, "merge");
    if (mixed) {
        t->method->merge(&s, m, group, y, results);
    }
    kg_range_pop(t->c);
    scratch_release(&s);
}

void run_step(kg_case *c, const mask_index_state *m, const step_method *method) {
    /* Each step has new offsets, so nothing that an earlier step cached could hit. */
    step t = {c, m, method, .caches = {.capacity = method->cache_capacity}};
    kg_range_push(c, "metadata");
    for (int64_t i = 0; i < m->groups; i++) {
        build_metadata(c, m, method->by_row_numbers, &t.groups[i]);
    }
    kg_range_pop(c);
    operand order = t.groups[0].order;
    if (order.data) {
        kg_output(c, "order", (kg_view){order.data, KG_I64, KG_SHAPE(order.columns)});
    }

    kg_bf16 *y = kg_alloc(c, m->layers * m->rows * m->v_width, sizeof *y);
    for (int64_t layer = 0; layer < m->layers && kg_ok(c); layer++) {
        run_layer(&t, layer, y + layer * m->rows * m->v_width);
    }
    free_chunk_caches(c, &t.caches);
    for (int64_t i = 0; i < m->groups; i++) {
        scratch_release(&t.groups[i].memory);
    }
    finish_step(c, m, y);
}
