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

/* The fused kernel. A block walks the depth in steps, through a ring of stages in shared memory.
 * While the tensor cores work on one, asynchronous copies fill the others. */

/* The most that either layout needs. */
#define MOST_TILES_DOWN 2
#define MOST_TILES_ACROSS 8

/* The layout and `aligned` are constants once inlined. */
typedef struct {
    block_layout layout;
    bool aligned;
    uint32_t thread, first_row, first_column;
} block_place;

typedef struct {
    kg_tile_sum at[MOST_TILES_DOWN][MOST_TILES_ACROSS];
} warp_sums;

/* A block's rows of x or of the weight. */
typedef struct {
    const void *data;
    uint32_t value_bytes, first_row, block_rows, all_rows;
} operand_rows;

/* For rows that are not whole vectors, which an asynchronous copy cannot take. */
KG_DEVICE kg_vector gather_vector(operand_rows from, uint32_t at, uint32_t k, uint32_t depth) {
    kg_vector vector;
    KG_UNROLL
    for (uint32_t word = 0; word < 4; word++) {
        const kg_bf16 *halves = (const kg_bf16 *)from.data + at;
        if (from.value_bytes == sizeof(float)) {
            vector.f32[word] = k + word < depth ? ((const float *)from.data)[at + word] : 0.0F;
        } else {
            size_t low = 2 * (size_t)word, high = low + 1;
            vector.u32[word] = (k + low < depth ? halves[low] : 0U) |
                               (uint32_t)(k + high < depth ? halves[high] : 0U) << 16;
        }
    }
    return vector;
}

KG_DEVICE uint32_t source_row(operand_rows from, uint32_t row) {
    return from.first_row + row < from.all_rows ? from.first_row + row : from.all_rows - 1;
}

KG_DEVICE void fetch_whole_rows(char *stage, operand_rows from, block_place block, uint32_t k,
                                uint32_t depth) {
    size_t bytes = from.value_bytes, wanted = block.layout.step_depth;
    for (uint32_t row = block.thread / KG_WARP_SIZE; row < from.block_rows;
         row += block_threads(block.layout) / KG_WARP_SIZE) {
        char *to = stage + row * bytes * stage_stride(block.layout);
        const char *at = (const char *)from.data + (source_row(from, row) * depth + k) * bytes;
        if (k + wanted <= depth) {
            memcpy(to, at, wanted * bytes);
        } else {
            memset(to, 0, wanted * bytes);
            memcpy(to, at, (depth - k) * bytes);
        }
    }
}

/* Beyond the depth it gives zeros. Beyond the last row it repeats that, for sums that are never
 * stored. */
KG_DEVICE void fetch_rows(char *stage, operand_rows from, block_place block, uint32_t first_k,
                          uint32_t depth) {
    if (ONE_THREAD_A_ROW) {
        fetch_whole_rows(stage, from, block, first_k, depth);
        return;
    }
    uint32_t per_vector = (uint32_t)sizeof(kg_vector) / from.value_bytes;
    uint32_t across = block.layout.step_depth / per_vector;
    uint32_t down = block_threads(block.layout) / across;
    uint32_t column = block.thread % across * per_vector, k = first_k + column;
    bool inside = k < depth;
    KG_UNROLL
    for (uint32_t i = 0; i < from.block_rows / down; i++) {
        uint32_t row = i * down + block.thread / across;
        uint32_t at = source_row(from, row) * depth + (inside ? k : 0);
        char *to = stage + (size_t)(row * stage_stride(block.layout) + column) * from.value_bytes;
        if (block.aligned) {
            kg_copy_ahead(to, (const char *)from.data + (size_t)at * from.value_bytes, inside);
        } else {
            kg_store_vector(to, gather_vector(from, at, k, depth));
        }
    }
}

/* Past the last step it commits an empty group, so that every wait counts alike. */
KG_DEVICE void fetch_step(char *stage, patch_embed_fused_args args, block_place block, uint32_t k) {
    if (k < args.depth) {
        operand_rows x = {args.x, sizeof(float), block.first_row, block_rows(block.layout),
                          args.rows};
        operand_rows weight = {args.weight, sizeof(kg_bf16), block.first_column,
                               block_columns(block.layout), args.columns};
        fetch_rows(stage, x, block, k, args.depth);
        fetch_rows(stage + stage_weight_offset(block.layout), weight, block, k, args.depth);
    }
    kg_copies_commit();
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

KG_DEVICE void multiply_stage(warp_sums *sums, const char *stage, block_place block) {
    uint32_t stride = stage_stride(block.layout);
    const float *x = (const float *)stage;
    const kg_bf16 *weight = (const kg_bf16 *)(stage + stage_weight_offset(block.layout));
    KG_UNROLL
    for (uint32_t k = 0; k < block.layout.step_depth; k += KG_TILE_SIZE) {
        kg_tile_a rows[MOST_TILES_DOWN];
        KG_UNROLL
        for (uint32_t down = 0; down < block.layout.tiles_down; down++) {
            kg_tile_round_a(&rows[down], x + (tile_row(block, down) * stride + k), stride);
        }
        KG_UNROLL
        for (uint32_t across = 0; across < block.layout.tiles_across; across++) {
            kg_tile_b columns;
            kg_tile_load_b(&columns, weight + (tile_column(block, across) * stride + k), stride);
            KG_UNROLL
            for (uint32_t down = 0; down < block.layout.tiles_down; down++) {
                kg_tile_multiply_add(&sums->at[down][across], &rows[down], &columns);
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
    float *tile = shared + block.thread / KG_WARP_SIZE * (size_t)(KG_TILE_SIZE * KG_TILE_SIZE);
    KG_UNROLL
    for (uint32_t down = 0; down < block.layout.tiles_down; down++) {
        KG_UNROLL
        for (uint32_t across = 0; across < block.layout.tiles_across; across++) {
            kg_tile_store(tile, KG_TILE_SIZE, &sums->at[down][across]);
            kg_sync_warp();
            for (uint32_t i = 0; i < (ONE_THREAD_A_ROW ? KG_WARP_SIZE : 1); i++) {
                uint32_t lane = block.thread % KG_WARP_SIZE + i;
                store_with_bias(args, block.first_row + tile_row(block, down) + lane / 2,
                                block.first_column + tile_column(block, across) +
                                    lane % 2 * PACK_SIZE,
                                pack_load(tile, KG_F32, (int64_t)lane * PACK_SIZE));
            }
            kg_sync_warp();
        }
    }
}

KG_DEVICE void await_oldest_stage(block_layout layout) {
    if (layout.stages == LARGE_STAGES) {
        kg_copies_wait(LARGE_STAGES - 2);
        return;
    }
    kg_copies_wait(SMALL_STAGES - 2);
}

KG_DEVICE void multiply_block(patch_embed_fused_args args, char *shared, block_place block) {
    /* A CPU switches fibers at every barrier, so a warp's first lane does the work of all. */
    if (ONE_THREAD_A_ROW && block.thread % KG_WARP_SIZE != 0) {
        return;
    }
    block_layout layout = block.layout;
    uint32_t ahead = layout.stages - 1;
    KG_UNROLL
    for (uint32_t step = 0; step < ahead; step++) {
        fetch_step(shared + step * stage_bytes(layout), args, block, step * layout.step_depth);
    }
    warp_sums sums;
    KG_UNROLL
    for (uint32_t i = 0; i < layout.tiles_down * layout.tiles_across; i++) {
        kg_tile_zero(&sums.at[i / layout.tiles_across][i % layout.tiles_across]);
    }
    for (uint32_t k = 0, turn = 0, last_turn = ahead; k < args.depth; k += layout.step_depth) {
        await_oldest_stage(layout);
        /* One barrier says both that this stage is full and that the last one is free. */
        kg_sync_threads();
        fetch_step(shared + last_turn * stage_bytes(layout), args, block,
                   k + ahead * layout.step_depth);
        multiply_stage(&sums, shared + turn * stage_bytes(layout), block);
        last_turn = turn;
        turn = turn == ahead ? 0 : turn + 1;
    }
    kg_sync_threads();
    store_sums(&sums, (float *)shared, args, block);
}

#define FUSED_KERNEL(name, blocks, is_aligned)                                                     \
    KG_SYNC_KERNEL(name, patch_embed_fused_args) {                                                 \
        const block_layout layout = blocks;                                                        \
        const block_place block = {layout, is_aligned, threadIdx.x,                                \
                                   blockIdx.y * block_rows(layout),                                \
                                   blockIdx.x * block_columns(layout)};                            \
        multiply_block(args, (char *)kg_dynamic_shared(), block);                                  \
    }

FUSED_KERNEL(patch_embed_fused, SMALL_BLOCKS, true)
FUSED_KERNEL(patch_embed_fused_large, LARGE_BLOCKS, true)
FUSED_KERNEL(patch_embed_fused_unaligned, SMALL_BLOCKS, false)
