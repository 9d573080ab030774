#include "kgate_tile.h"

#include "attention_flash.h"
#include "packs.h"

enum {
    WARPS = FLASH_THREADS / KG_WARP_SIZE,
    ROW_TILES = FLASH_QUERIES / KG_TILE_SIZE,
    COLUMN_TILES = FLASH_MOST_WIDTH / KG_TILE_SIZE / WARPS,
    /* A stage holds this much of the width of all the keys and queries, or one tile of values. */
    DEPTH = 96,
    VALUE_STEPS = FLASH_KEYS / KG_TILE_SIZE,
    DEPTH_STRIDE = DEPTH + PACK_SIZE,
    VALUE_STRIDE = FLASH_MOST_WIDTH + PACK_SIZE,
    SCORE_STRIDE = FLASH_KEYS + 4,
    WEIGHT_STRIDE = 2 * SCORE_STRIDE,
    PATCH_STRIDE = KG_TILE_SIZE + 4,
    LANES_PER_QUERY = FLASH_THREADS / FLASH_QUERIES,
    PACKS_PER_LANE = FLASH_KEYS / LANES_PER_QUERY / PACK_SIZE,
};

/* The copies run `stages - 1` steps ahead of the arithmetic, through a ring of stages. */
typedef struct {
    const attention_flash_args *args;
    unsigned thread;
    int64_t image_at;
    uint32_t first_query, depth_steps;
    unsigned char *ring;
    uint32_t key, step; /* of the next copy: the steps of a set of keys score first, and then mix */
    unsigned to_fill, to_use;
} pipeline;

KG_DEVICE kg_bf16 *next_stage(const pipeline *line, unsigned *number) {
    kg_bf16 *stage = (kg_bf16 *)(void *)(line->ring + *number * FLASH_STAGE_BYTES);
    *number = *number + 1 == line->args->stages ? 0 : *number + 1;
    return stage;
}

/* `lanes` threads share `count` columns of a token, from `first`. What does not exist is zero. */
KG_DEVICE void copy_row(const pipeline *line, kg_bf16 *to, const kg_bf16 *matrix, uint32_t token,
                        uint32_t first, unsigned count, unsigned lanes) {
    bool exists = token < line->args->tokens;
    unsigned own = line->thread % lanes * PACK_SIZE;
    const kg_bf16 *row =
        matrix + line->image_at + (int64_t)(exists ? token : 0) * line->args->row_stride;
    KG_UNROLL
    for (unsigned column = 0; column < count; column += lanes * PACK_SIZE) {
        bool real = exists && first + own + column < line->args->width;
        kg_copy_ahead(to + own + column, row + (real ? first + own + column : 0), real);
    }
}

KG_DEVICE void copy_next(pipeline *line) {
    enum { DEPTH_LANES = 4, VALUE_LANES = FLASH_THREADS / KG_TILE_SIZE };
    const attention_flash_args *args = line->args;
    kg_bf16 *stage = next_stage(line, &line->to_fill);
    if (line->key < args->tokens && line->step < line->depth_steps) {
        unsigned row = line->thread / DEPTH_LANES;
        KG_UNROLL
        for (unsigned key = 0; key < FLASH_KEYS; key += FLASH_THREADS / DEPTH_LANES) {
            copy_row(line, stage + (key + row) * DEPTH_STRIDE, args->k, line->key + key + row,
                     line->step * DEPTH, DEPTH, DEPTH_LANES);
        }
        if (row < FLASH_QUERIES) {
            copy_row(line, stage + (FLASH_KEYS + row) * DEPTH_STRIDE, args->q,
                     line->first_query + row, line->step * DEPTH, DEPTH, DEPTH_LANES);
        }
    } else if (line->key < args->tokens) {
        unsigned row = line->thread / VALUE_LANES;
        copy_row(line, stage + row * VALUE_STRIDE, args->v,
                 line->key + (line->step - line->depth_steps) * KG_TILE_SIZE + row, 0,
                 FLASH_MOST_WIDTH, VALUE_LANES);
    }
    kg_copies_commit();
    if (++line->step == line->depth_steps + VALUE_STEPS) {
        line->step = 0;
        line->key += FLASH_KEYS;
    }
}

/* The one barrier both shows the stage to all, and frees the last one for the next copy. */
KG_DEVICE const kg_bf16 *await_stage(pipeline *line) {
    if (line->args->stages == 3) {
        kg_copies_wait(1);
    } else {
        kg_copies_wait(0);
    }
    kg_sync_threads();
    copy_next(line);
    return next_stage(line, &line->to_use);
}

KG_DEVICE void score_keys(pipeline *line, float *scores, unsigned warp) {
    kg_tile_sum sums[ROW_TILES];
    KG_UNROLL
    for (unsigned row = 0; row < ROW_TILES; row++) {
        kg_tile_zero(&sums[row]);
    }
    for (uint32_t step = 0; step < line->depth_steps; step++) {
        const kg_bf16 *stage = await_stage(line);
        KG_UNROLL
        for (unsigned depth = 0; depth < DEPTH; depth += KG_TILE_SIZE) {
            kg_tile_b keys;
            kg_tile_load_b(&keys, stage + warp * KG_TILE_SIZE * DEPTH_STRIDE + depth, DEPTH_STRIDE);
            KG_UNROLL
            for (unsigned row = 0; row < ROW_TILES; row++) {
                kg_tile_a queries;
                kg_tile_load_a(&queries,
                               stage + (FLASH_KEYS + row * KG_TILE_SIZE) * DEPTH_STRIDE + depth,
                               DEPTH_STRIDE);
                kg_tile_multiply_add(&sums[row], &queries, &keys);
            }
        }
    }
    KG_UNROLL
    for (unsigned row = 0; row < ROW_TILES; row++) {
        kg_tile_store(scores + (row * SCORE_STRIDE + warp) * KG_TILE_SIZE, SCORE_STRIDE,
                      &sums[row]);
    }
}

/* A query's largest score so far, and this lane's part of the sum of its weights. */
typedef struct {
    float largest, sum;
} running_softmax;

/* Turns a query's scores into weights in place, and returns the factor that its earlier results
 * need. A weight becomes two BF16 values, FLASH_KEYS apart, whose sum holds 16 of its bits. */
KG_DEVICE float weigh_scores(running_softmax *state, float *row, unsigned lane, uint32_t keys,
                             float scale) {
    float_pack scores[PACKS_PER_LANE];
    float largest = state->largest;
    KG_UNROLL
    for (unsigned pack = 0; pack < PACKS_PER_LANE; pack++) {
        unsigned first = (pack * LANES_PER_QUERY + lane) * PACK_SIZE;
        scores[pack] = pack_load_f32(row + first);
        KG_UNROLL
        for (unsigned i = 0; i < PACK_SIZE; i++) {
            scores[pack].at[i] = first + i < keys ? scores[pack].at[i] : -INFINITY;
            largest = fmaxf(largest, scores[pack].at[i]);
        }
    }
    KG_UNROLL
    for (int mask = LANES_PER_QUERY / 2; mask > 0; mask /= 2) {
        largest = fmaxf(largest, kg_shuffle_xor(largest, mask));
    }
    kg_sync_warp();

    float factor = expf((state->largest - largest) * scale);
    state->largest = largest;
    state->sum *= factor;
    KG_UNROLL
    for (unsigned pack = 0; pack < PACKS_PER_LANE; pack++) {
        float_pack weights = scores[pack];
        KG_UNROLL
        for (unsigned i = 0; i < PACK_SIZE; i++) {
            weights.at[i] = expf((weights.at[i] - largest) * scale);
            state->sum += weights.at[i];
        }
        kg_bf16 *to = (kg_bf16 *)row + (pack * LANES_PER_QUERY + lane) * PACK_SIZE;
        kg_vector high = pack_to_bf16(weights);
        kg_store_vector(to, high);
        kg_store_vector(to + FLASH_KEYS,
                        pack_to_bf16(pack_subtract(weights, pack_from_bf16(high))));
    }
    return factor;
}

/* A warp has every WARPS-th tile of the width, so that a narrow head still employs all. */
typedef struct {
    kg_tile_sum tiles[COLUMN_TILES][ROW_TILES];
} warp_results;

#define FOR_EACH_COLUMN_TILE(tile, column, warp)                                                   \
    KG_UNROLL                                                                                      \
    for (unsigned tile = 0, column = (warp)*KG_TILE_SIZE; tile < COLUMN_TILES;                     \
         tile++, column += WARPS * KG_TILE_SIZE)

KG_DEVICE void scale_results(warp_results *results, const float *factors) {
    KG_UNROLL
    for (unsigned i = 0; i < COLUMN_TILES * ROW_TILES; i++) {
        kg_tile_scale_rows(&results->tiles[i / ROW_TILES][i % ROW_TILES],
                           factors + i % ROW_TILES * KG_TILE_SIZE);
    }
}

KG_DEVICE void mix_values(warp_results *results, const kg_bf16 *weights, const kg_bf16 *values,
                          unsigned warp, uint32_t width) {
    kg_tile_a parts[2 * ROW_TILES];
    KG_UNROLL
    for (unsigned i = 0; i < 2 * ROW_TILES; i++) {
        kg_tile_load_a(&parts[i],
                       weights + i % ROW_TILES * KG_TILE_SIZE * WEIGHT_STRIDE +
                           i / ROW_TILES * FLASH_KEYS,
                       WEIGHT_STRIDE);
    }
    FOR_EACH_COLUMN_TILE(tile, column, warp) {
        if (column < width) {
            kg_tile_b value;
            kg_tile_load_b_rows(&value, values + column, VALUE_STRIDE);
            KG_UNROLL
            for (unsigned i = 0; i < 2 * ROW_TILES; i++) {
                kg_tile_multiply_add(&results->tiles[tile][i % ROW_TILES], &parts[i], &value);
            }
        }
    }
}

/* Each tile goes through the warp's own patch of shared memory, to leave in 16-byte stores. */
KG_DEVICE void store_results(const pipeline *line, const warp_results *results, kg_bf16 *out) {
    unsigned warp = line->thread / KG_WARP_SIZE, lane = line->thread % KG_WARP_SIZE;
    uint32_t width = line->args->width, own = lane % 2 * PACK_SIZE;
    float *patch = (float *)(void *)line->ring + warp * KG_TILE_SIZE * PATCH_STRIDE;
    FOR_EACH_COLUMN_TILE(tile, column, warp) {
        KG_UNROLL
        for (unsigned row = 0; row < ROW_TILES; row++) {
            if (column < width) {
                uint32_t query = line->first_query + row * KG_TILE_SIZE + lane / 2;
                kg_tile_store(patch, PATCH_STRIDE, &results->tiles[tile][row]);
                kg_sync_warp();
                if (query < line->args->tokens && column + own < width) {
                    pack_store(out, KG_BF16, (int64_t)query * width + column + own,
                               pack_load_f32(patch + lane / 2 * PATCH_STRIDE + own));
                }
                kg_sync_warp();
            }
        }
    }
}

KG_SYNC_KERNEL(attention_flash, attention_flash_args) {
    unsigned char *shared = (unsigned char *)kg_dynamic_shared();
    float *scores = (float *)(void *)shared;
    float *factors = (float *)(void *)(shared + FLASH_SCORES_BYTES);
    unsigned warp = threadIdx.x / KG_WARP_SIZE;
    unsigned query = threadIdx.x / LANES_PER_QUERY, lane = threadIdx.x % LANES_PER_QUERY;
    int64_t first_token = (int64_t)blockIdx.y * args.tokens;
    pipeline line = {&args,
                     threadIdx.x,
                     first_token * args.row_stride,
                     blockIdx.x * FLASH_QUERIES,
                     (args.width + DEPTH - 1) / DEPTH,
                     shared + FLASH_FIXED_BYTES};
    for (uint32_t ahead = 1; ahead < args.stages; ahead++) {
        copy_next(&line);
    }

    warp_results results;
    KG_UNROLL
    for (unsigned i = 0; i < COLUMN_TILES * ROW_TILES; i++) {
        kg_tile_zero(&results.tiles[i / ROW_TILES][i % ROW_TILES]);
    }
    running_softmax softmax = {-INFINITY, 0};
    for (uint32_t key = 0; key < args.tokens; key += FLASH_KEYS) {
        score_keys(&line, scores, warp);
        kg_sync_threads();
        float factor = weigh_scores(&softmax, scores + query * SCORE_STRIDE, lane,
                                    args.tokens - key, args.scale);
        if (lane == 0) {
            factors[query] = factor;
        }
        kg_sync_threads();
        scale_results(&results, factors);
        for (unsigned next = 0; next < FLASH_KEYS && key + next < args.tokens;
             next += KG_TILE_SIZE) {
            const kg_bf16 *values = await_stage(&line);
            mix_values(&results, (const kg_bf16 *)scores + next, values, warp, args.width);
        }
    }

    KG_UNROLL
    for (int mask = LANES_PER_QUERY / 2; mask > 0; mask /= 2) {
        softmax.sum += kg_shuffle_xor(softmax.sum, mask);
    }
    if (lane == 0) {
        factors[query] = 1 / softmax.sum;
    }
    kg_copies_wait(0);
    kg_sync_threads();
    scale_results(&results, factors);
    store_results(&line, &results, args.out + first_token * args.width);
}
