/* The layers in float64, a sequence at a time, and the index tables from the host's lengths. */
#include "mask_index_suite.h"

/* `row` counts through all layers. `previous` holds the last row's u, and gets this one's. */
static void compute_row(const mask_index_state *m, int64_t row, double factor, int64_t position,
                        double *previous, double *y) {
    const kg_bf16 *qkv = (const kg_bf16 *)m->host_qkv->data + row * m->qkv_width;
    double offset = factor * (double)(position % POSITION_PERIOD);
    for (int64_t head = 0; head < m->v_heads; head++) {
        const kg_bf16 *q = qkv + head / (m->v_heads / m->k_heads) * m->k_dim, *k = q + m->qk_width;
        const kg_bf16 *v = qkv + 2 * m->qk_width;
        double g = kg_tensor_get(m->host_g, row * m->v_heads + head);
        double beta = kg_tensor_get(m->host_beta, row * m->v_heads + head);
        int64_t e = 0;
        for (int64_t at = head * m->v_dim; at < (head + 1) * m->v_dim; at++) {
            double u = (double)kg_bf16_to_float(q[e]) * kg_bf16_to_float(k[e]) +
                       beta * kg_bf16_to_float(v[at]) + g;
            y[row * m->v_width + at] = u + factor * previous[at] + offset;
            previous[at] = u;
            e = e + 1 < m->k_dim ? e + 1 : 0;
        }
    }
}

static void expect_y(kg_case *c, const mask_index_state *m) {
    double *y = kg_expected(c, "y", KG_SHAPE(m->layers, m->rows, m->v_heads, m->v_dim));
    double *previous = kg_host_alloc(c, m->v_width, sizeof *previous);
    int64_t row = 0;
    for (int64_t layer = 0; layer < m->layers && kg_ok(c); layer++) {
        int64_t packed[KINDS] = {0};
        for (int64_t sequence = 0; sequence < m->sequences; sequence++) {
            bool speculative = m->is_speculative[sequence];
            memset(previous, 0, (size_t)m->v_width * sizeof *previous);
            for (int32_t i = 0; i < m->lengths[sequence]; i++) {
                compute_row(m, row++, speculative ? SPECULATIVE_FACTOR : PLAIN_FACTOR,
                            packed[speculative ? SPECULATIVE : PLAIN]++, previous, y);
            }
        }
    }
}

static void expect_order(kg_case *c, const mask_index_state *m) {
    double *order = kg_expected(c, "order", KG_SHAPE(m->rows));
    for (int flag = 0; order && flag <= 1; flag++) {
        int64_t row = 0;
        for (int64_t sequence = 0; sequence < m->sequences; sequence++) {
            for (int32_t i = 0; m->is_speculative[sequence] == flag && i < m->lengths[sequence];
                 i++) {
                *order++ = (double)(row + i);
            }
            row += m->lengths[sequence];
        }
    }
}

static void expect_chunks(kg_case *c, const mask_index_state *m, const char *name, int32_t size,
                          const char *offsets_name) {
    int64_t chunks = 0, plain = 0;
    for (int64_t sequence = 0; sequence < m->sequences; sequence++) {
        plain += !m->is_speculative[sequence];
        chunks += m->is_speculative[sequence] ? 0 : (m->lengths[sequence] + size - 1) / size;
    }
    double *pairs = kg_expected(c, name, KG_SHAPE(chunks, 2));
    double *offsets = offsets_name ? kg_expected(c, offsets_name, KG_SHAPE(plain + 1)) : NULL;
    chunks = plain = 0;
    for (int64_t sequence = 0; sequence < m->sequences && kg_ok(c); sequence++) {
        if (m->is_speculative[sequence]) {
            continue;
        }
        for (int32_t chunk = 0; chunk * size < m->lengths[sequence]; chunk++, chunks++) {
            pairs[2 * chunks] = (double)plain;
            pairs[2 * chunks + 1] = chunk;
        }
        plain++;
        if (offsets) {
            offsets[plain] = (double)chunks;
        }
    }
}

static bool has_prefill(const mask_index_state *m) {
    for (int64_t sequence = 0; sequence < m->sequences; sequence++) {
        if (!m->is_speculative[sequence] && m->lengths[sequence] > 1) {
            return true;
        }
    }
    return false;
}

void mask_index_reference(kg_case *c, void *state) {
    const mask_index_state *m = state;
    expect_y(c, m);
    expect_order(c, m);
    if (has_prefill(m)) {
        expect_chunks(c, m, "chunks16", 16, NULL);
        expect_chunks(c, m, "chunks64", 64, "chunk_offsets");
    }
}
