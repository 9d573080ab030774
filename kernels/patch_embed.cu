#include "kgate_kernel.h"

#include "kgate_tile.h"
#include "packs.h"
#include "patch_embed.h"

/* PyTorch's division of the work: here it leaves a whole patch to three threads. */
KG_KERNEL(vol2col_kernel, vol2col_args) {
    uint32_t channel = (uint32_t)KG_THREAD_INDEX;
    if (channel >= args.channels) {
        return;
    }
    uint32_t volume = args.frames * args.side * args.side;
    const kg_bf16 *in = args.patch + (size_t)channel * volume;
    kg_bf16 *out = args.column + (size_t)channel * volume;
    for (uint32_t frame = 0; frame < args.frames; frame++) {
        for (uint32_t row = 0; row < args.side; row++) {
            for (uint32_t column = 0; column < args.side; column++) {
                *out++ = in[(frame * args.side + row) * args.side + column];
            }
        }
    }
}

KG_KERNEL(patches_to_channels_last, to_channels_last_args) {
    uint32_t i = (uint32_t)KG_THREAD_INDEX;
    if (i < args.count) {
        uint32_t point = quotient_by(i, args.channels);
        uint32_t plane =
            quotient_by(point, args.volume) * args.channels.value + remainder_by(i, args.channels);
        args.out[i] = args.in[plane * args.volume.value + remainder_by(point, args.volume)];
    }
}

/* The fused kernel. A block walks the depth in steps. While the tensor cores work on one stage of
 * shared memory, the next step's values are on their way into registers, and then go to the other
 * stage. A stage holds the block's rows of x and then its rows of the weight, all as BF16. */

/* The most that either layout needs. */
#define MOST_X_PACKS 3
#define MOST_WEIGHT_PACKS 6
#define MOST_TILES_DOWN 4
#define MOST_TILES_ACROSS 2
#define SHARED_VECTORS 2560

/* The layout and `aligned` are constants once inlined. */
typedef struct {
    block_layout layout;
    bool aligned;
    uint32_t thread, first_row, first_column;
} block_place;

/* One thread's share of a step. x stays FP32 here, because rounding it would wait for the load. */
typedef struct {
    float_pack x[MOST_X_PACKS];
    kg_vector weight[MOST_WEIGHT_PACKS];
} fetched_step;

typedef struct {
    kg_tile_sum at[MOST_TILES_DOWN][MOST_TILES_ACROSS];
} warp_sums;

/* One more pack a row puts eight neighbouring rows in different banks. */
KG_DEVICE uint32_t stage_stride(block_layout layout) {
    return layout.step_depth + PACK_SIZE;
}

KG_DEVICE uint32_t packs_per_thread(block_layout layout, uint32_t rows) {
    return rows * layout.step_depth / PACK_SIZE / block_threads(layout);
}

/* Where a thread's `i`th pack lies in a step of x or of the weight. */
typedef struct {
    uint32_t row, k;
} pack_place;

KG_DEVICE pack_place place_of_pack(block_place block, uint32_t i) {
    uint32_t value = (i * block_threads(block.layout) + block.thread) * PACK_SIZE;
    pack_place place = {value / block.layout.step_depth, value % block.layout.step_depth};
    return place;
}

/* Beyond the depth these two give zeros. Beyond the last row they repeat it, for sums that are
 * never stored. */

KG_DEVICE float_pack fetch_x(patch_embed_fused_args args, uint32_t row, uint32_t k, bool aligned) {
    uint32_t at = (row < args.rows ? row : args.rows - 1) * args.depth + k;
    float_pack pack = {{0}};
    if (aligned) {
        return k < args.depth ? pack_load(args.x, KG_F32, at) : pack;
    }
    KG_UNROLL
    for (uint32_t i = 0; i < PACK_SIZE; i++) {
        pack.at[i] = k + i < args.depth ? args.x[at + i] : 0.0F;
    }
    return pack;
}

KG_DEVICE kg_vector fetch_weight(patch_embed_fused_args args, uint32_t row, uint32_t k,
                                 bool aligned) {
    uint32_t at = (row < args.columns ? row : args.columns - 1) * args.depth + k;
    kg_vector vector;
    KG_UNROLL
    for (uint32_t i = 0; i < PACK_SIZE; i += 2) {
        uint32_t low = !aligned && k + i < args.depth ? args.weight[at + i] : 0U;
        uint32_t high = !aligned && k + i + 1 < args.depth ? args.weight[at + i + 1] : 0U;
        vector.u32[i / 2] = low | high << 16;
    }
    return aligned && k < args.depth ? kg_load_vector(args.weight + at) : vector;
}

KG_DEVICE void fetch_step(fetched_step *step, patch_embed_fused_args args, block_place block,
                          uint32_t k) {
    KG_UNROLL
    for (uint32_t i = 0; i < packs_per_thread(block.layout, block_rows(block.layout)); i++) {
        pack_place at = place_of_pack(block, i);
        step->x[i] = fetch_x(args, block.first_row + at.row, k + at.k, block.aligned);
    }
    KG_UNROLL
    for (uint32_t i = 0; i < packs_per_thread(block.layout, block_columns(block.layout)); i++) {
        pack_place at = place_of_pack(block, i);
        step->weight[i] = fetch_weight(args, block.first_column + at.row, k + at.k, block.aligned);
    }
}

KG_DEVICE void fill_stage(kg_bf16 *stage, const fetched_step *step, block_place block) {
    uint32_t stride = stage_stride(block.layout), rows = block_rows(block.layout);
    KG_UNROLL
    for (uint32_t i = 0; i < packs_per_thread(block.layout, rows); i++) {
        pack_place at = place_of_pack(block, i);
        kg_store_vector(stage + (at.row * stride + at.k), pack_to_bf16(step->x[i]));
    }
    KG_UNROLL
    for (uint32_t i = 0; i < packs_per_thread(block.layout, block_columns(block.layout)); i++) {
        pack_place at = place_of_pack(block, i);
        kg_store_vector(stage + ((rows + at.row) * stride + at.k), step->weight[i]);
    }
}

/* Where one of this warp's tiles begins within the block. */

KG_DEVICE uint32_t tile_row(block_place block, uint32_t down) {
    uint32_t warp = block.thread / KG_WARP_SIZE;
    return (warp / block.layout.warps_across * block.layout.tiles_down + down) * KG_TILE_SIZE;
}

KG_DEVICE uint32_t tile_column(block_place block, uint32_t across) {
    uint32_t warp = block.thread / KG_WARP_SIZE;
    return (warp % block.layout.warps_across * block.layout.tiles_across + across) * KG_TILE_SIZE;
}

KG_DEVICE void multiply_stage(warp_sums *sums, const kg_bf16 *stage, block_place block) {
    uint32_t stride = stage_stride(block.layout);
    KG_UNROLL
    for (uint32_t k = 0; k < block.layout.step_depth; k += KG_TILE_SIZE) {
        kg_tile_b weights[MOST_TILES_ACROSS];
        KG_UNROLL
        for (uint32_t across = 0; across < block.layout.tiles_across; across++) {
            uint32_t row = block_rows(block.layout) + tile_column(block, across);
            kg_tile_load_b(&weights[across], stage + (row * stride + k), stride);
        }
        KG_UNROLL
        for (uint32_t down = 0; down < block.layout.tiles_down; down++) {
            kg_tile_a x;
            kg_tile_load_a(&x, stage + (tile_row(block, down) * stride + k), stride);
            KG_UNROLL
            for (uint32_t across = 0; across < block.layout.tiles_across; across++) {
                kg_tile_multiply_add(&sums->at[down][across], &x, &weights[across]);
            }
        }
    }
}

KG_DEVICE void store_with_bias(patch_embed_fused_args args, uint32_t row, uint32_t column,
                               float_pack sum) {
    if (row >= args.rows || column >= args.columns) {
        return;
    }
    kg_bf16 *y = args.y + (row * args.columns + column);
    if (args.columns % PACK_SIZE == 0) {
        if (args.bias) {
            sum = pack_add(sum, pack_load_bf16(args.bias + column, PACK_SIZE));
        }
        kg_store_vector(y, pack_to_bf16(sum));
        return;
    }
    KG_UNROLL
    for (uint32_t i = 0; i < PACK_SIZE; i++) {
        if (column + i < args.columns) {
            float bias = args.bias ? kg_bf16_to_float(args.bias[column + i]) : 0.0F;
            y[i] = kg_float_to_bf16(sum.at[i] + bias);
        }
    }
}

/* A tile is opaque, so it goes through shared memory, and each lane takes half of one row. */
KG_DEVICE void store_sums(const warp_sums *sums, float *shared, patch_embed_fused_args args,
                          block_place block) {
    uint32_t lane = block.thread % KG_WARP_SIZE;
    float *tile = shared + block.thread / KG_WARP_SIZE * (size_t)(KG_TILE_SIZE * KG_TILE_SIZE);
    KG_UNROLL
    for (uint32_t down = 0; down < block.layout.tiles_down; down++) {
        KG_UNROLL
        for (uint32_t across = 0; across < block.layout.tiles_across; across++) {
            kg_tile_store(tile, KG_TILE_SIZE, &sums->at[down][across]);
            kg_sync_warp();
            float_pack sum = pack_load(tile, KG_F32, (int64_t)lane * PACK_SIZE);
            kg_sync_warp();
            store_with_bias(args, block.first_row + tile_row(block, down) + lane / 2,
                            block.first_column + tile_column(block, across) + lane % 2 * PACK_SIZE,
                            sum);
        }
    }
}

KG_DEVICE void multiply_block(patch_embed_fused_args args, kg_vector *shared, block_place block) {
    block_layout layout = block.layout;
    warp_sums sums;
    KG_UNROLL
    for (uint32_t i = 0; i < layout.tiles_down * layout.tiles_across; i++) {
        kg_tile_zero(&sums.at[i / layout.tiles_across][i % layout.tiles_across]);
    }
    size_t stage_values =
        (block_rows(layout) + block_columns(layout)) * (size_t)stage_stride(layout);
    fetched_step step;
    fetch_step(&step, args, block, 0);
    for (uint32_t k = 0, turn = 0; k < args.depth; k += layout.step_depth, turn ^= 1) {
        kg_bf16 *stage = (kg_bf16 *)shared + turn * stage_values;
        fill_stage(stage, &step, block);
        /* One barrier a step is enough: whoever refills this stage has passed the next one. */
        kg_sync_threads();
        fetch_step(&step, args, block, k + layout.step_depth);
        multiply_stage(&sums, stage, block);
    }
    kg_sync_threads();
    store_sums(&sums, (float *)shared, args, block);
}

#define FUSED_KERNEL(name, blocks, is_aligned)                                                     \
    KG_SYNC_KERNEL(name, patch_embed_fused_args) {                                                 \
        KG_SHARED(kg_vector, shared, SHARED_VECTORS);                                              \
        const block_layout layout = blocks;                                                        \
        const block_place block = {layout, is_aligned, threadIdx.x,                                \
                                   blockIdx.y * block_rows(layout),                                \
                                   blockIdx.x * block_columns(layout)};                            \
        multiply_block(args, shared, block);                                                       \
    }

FUSED_KERNEL(patch_embed_fused, SMALL_BLOCKS, true)
FUSED_KERNEL(patch_embed_fused_large, LARGE_BLOCKS, true)
FUSED_KERNEL(patch_embed_fused_unaligned, SMALL_BLOCKS, false)
