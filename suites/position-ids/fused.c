/* One upload of the positions, then one kernel a layer, which rotates q and k where they lie. The
 * layers stay apart, since in the real model each waits for the one before. */
#include "position_ids_suite.h"
#include "rotary.h"

void position_ids_run_fused(kg_case *c, void *state) {
    const position_ids_state *p = state;
    int64_t tokens = p->batch * p->seq;
    int64_t all_heads = p->heads[QUERY] + p->heads[KEY];
    int64_t *positions = kg_alloc(c, p->positions->count, sizeof *positions);
    kg_upload(c, positions, p->positions->data, (size_t)p->positions->count * sizeof *positions);

    position_ids_fused_args args = {
        .positions = positions,
        .cos_table = p->tables[COSINE],
        .sin_table = p->tables[SINE],
        .dtype = p->dtype,
        .tokens = (uint32_t)tokens,
        .q_heads = (uint32_t)p->heads[QUERY],
        .columns = (uint32_t)p->head_dim,
        .half = (uint32_t)p->half,
        .sections = {(uint32_t)p->sections[0], (uint32_t)p->sections[1], (uint32_t)p->sections[2]},
        .all_heads = divisor_of(all_heads),
    };
    void *rotated[PROJECTIONS][MOST_LAYERS] = {{0}};
    size_t head_bytes = (size_t)p->head_dim * kg_dtype_bytes(p->dtype);
    for (int layer = 0; layer < p->layers; layer++) {
        kg_node_begin(c, "FusedRotary", false);
        args.q = p->inputs[QUERY][layer];
        args.k = p->inputs[KEY][layer];
        args.q_out = rotated[QUERY][layer] = kg_alloc(c, tokens * p->heads[QUERY], head_bytes);
        args.k_out = rotated[KEY][layer] = kg_alloc(c, tokens * p->heads[KEY], head_bytes);
        if ((p->head_dim | p->half) % PACK_SIZE == 0) {
            position_ids_fused(c, grid_for_matrix(tokens * all_heads, p->half / PACK_SIZE), args);
        } else {
            position_ids_fused_unaligned(c, grid_for_matrix(tokens * all_heads, p->head_dim), args);
        }
        kg_node_end(c);
    }
    for (int projection = 0; projection < PROJECTIONS; projection++) {
        position_ids_output(c, p, projection, rotated[projection]);
        for (int layer = 0; layer < p->layers; layer++) {
            kg_free(c, rotated[projection][layer]);
        }
    }
    kg_free(c, positions);
}
