#include "kgate_kernel.h"

#include "packs.h"
#include "pos_embed.h"

/* Runs a step on this thread's pack, or on its one value where rows are not whole packs. */
#define FOR_THIS_THREAD(step)                                                                      \
    uint32_t row = MATRIX_ROW, column = MATRIX_COLUMN;                                             \
    bool in_packs = args.hidden % PACK_SIZE == 0;                                                  \
    if (row < args.rows && in_packs && column < args.hidden / PACK_SIZE) {                         \
        step(args, row, column *PACK_SIZE, PACK_SIZE);                                             \
    } else if (row < args.rows && !in_packs && column < args.hidden) {                             \
        step(args, row, column, 1);                                                                \
    }

KG_DEVICE void scale_pack(scale_rows_args args, size_t row, uint32_t column, int width) {
    size_t at = row * args.hidden + column;
    float scale = kg_bf16_to_float(args.scales[row]);
    float_pack pack = pack_scale(pack_load_bf16(args.in + at, width), scale);
    store_bf16s(args.out + at, width, pack_to_bf16(pack));
}

KG_KERNEL(scale_rows, scale_rows_args){FOR_THIS_THREAD(scale_pack)}

KG_DEVICE void sum_packs(sum_corners_args args, size_t row, uint32_t column, int width) {
    size_t at = row * args.hidden + column, corner_stride = (size_t)args.rows * args.hidden;
    float_pack sum = pack_load_bf16(args.in + at, width);
    KG_UNROLL
    for (size_t corner = 1; corner < CORNERS; corner++) {
        sum = pack_add(sum, pack_load_bf16(args.in + corner * corner_stride + at, width));
    }
    store_bf16s(args.out + at, width, pack_to_bf16(sum));
}

KG_KERNEL(sum_corners, sum_corners_args) {
    FOR_THIS_THREAD(sum_packs)
}

typedef struct {
    uint32_t y, x;
} patch_place;

KG_DEVICE patch_place place_in_image(uint32_t tiled_number, tile_layout tiles) {
    uint32_t line = quotient_by(tiled_number, tiles.merge);
    uint32_t tile = quotient_by(line, tiles.merge);
    uint32_t merge = tiles.merge.value;
    patch_place place = {
        quotient_by(tile, tiles.tiles_across) * merge + remainder_by(line, tiles.merge),
        remainder_by(tile, tiles.tiles_across) * merge + remainder_by(tiled_number, tiles.merge),
    };
    return place;
}

/* Frames are whole rows of tiles, so a stack of frames is just a taller image. */
KG_DEVICE void copy_pack(copy_to_tiles_args args, uint32_t row, uint32_t column, int width) {
    patch_place place = place_in_image(row, args.tiles);
    size_t in_row = place.y * args.tiles.tiles_across.value * args.tiles.merge.value + place.x;
    const kg_bf16 *in = args.in + in_row * args.hidden + column;
    store_bf16s(args.out + (size_t)row * args.hidden + column, width, load_bf16s(in, width));
}

KG_KERNEL(copy_to_tiles, copy_to_tiles_args) {
    FOR_THIS_THREAD(copy_pack)
}

/* The two table lines around a patch, and how far it lies toward the second. */
typedef struct {
    uint32_t low, high;
    float fraction;
} axis_sample;

/* In integers, so that the coordinate carries no rounding error. */
KG_DEVICE axis_sample sample_axis(uint32_t index, axis_scale scale, uint32_t grid_side) {
    uint32_t scaled = index * (grid_side - 1);
    uint32_t low = quotient_by(scaled, scale.gaps);
    uint32_t rest = scaled - low * scale.gaps.value;
    /* A line without weight is not read. */
    axis_sample sample = {low, rest ? low + 1 : low, (float)rest * scale.inverse_gaps};
    return sample;
}

KG_DEVICE const frame_shape *shape_of(pos_embed_fused_args args, uint32_t patch) {
    uint32_t low = 0, high = args.shape_count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        if (args.shapes[middle].first_patch <= patch) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return args.shapes + low;
}

/* Blends every `column_stride`th pack of one patch, and stores it in each frame of that shape. */
KG_DEVICE void blend_patch(pos_embed_fused_args args, uint32_t patch, uint32_t column,
                           uint32_t column_stride, int width) {
    const frame_shape shape = *shape_of(args, patch);
    uint32_t number = patch - shape.first_patch;
    patch_place place = place_in_image(number, shape.tiles);
    axis_sample y = sample_axis(place.y, shape.down, args.grid_side);
    axis_sample x = sample_axis(place.x, shape.across, args.grid_side);
    const float weights[CORNERS] = {
        (1 - y.fraction) * (1 - x.fraction),
        (1 - y.fraction) * x.fraction,
        y.fraction * (1 - x.fraction),
        y.fraction * x.fraction,
    };
    const kg_bf16 *top = args.table + y.low * args.grid_side * (size_t)args.hidden;
    const kg_bf16 *bottom = args.table + y.high * args.grid_side * (size_t)args.hidden;
    uint32_t left = x.low * args.hidden, right = x.high * args.hidden;
    const kg_bf16 *corners[CORNERS] = {top + left, top + right, bottom + left, bottom + right};
    const uint32_t *frame_rows = args.frame_rows + shape.first_frame;

    for (; column < args.hidden; column += column_stride) {
        float_pack sum = pack_scale(pack_load_bf16(corners[0] + column, width), weights[0]);
        KG_UNROLL
        for (int i = 1; i < CORNERS; i++) {
            sum = pack_add(sum, pack_scale(pack_load_bf16(corners[i] + column, width), weights[i]));
        }
        kg_vector rounded = pack_to_bf16(sum);
        kg_bf16 *out = args.out + (size_t)number * args.hidden + column;
        for (uint32_t frame = 0; frame < shape.frames; frame++) {
            store_bf16s(out + (size_t)frame_rows[frame] * args.hidden, width, rounded);
        }
    }
}

KG_KERNEL(pos_embed_fused, pos_embed_fused_args) {
    uint32_t threads = ONE_THREAD_A_ROW ? 1 : gridDim.y * blockDim.x;
    if (MATRIX_ROW < args.patches && (!ONE_THREAD_A_ROW || MATRIX_COLUMN == 0)) {
        blend_patch(args, MATRIX_ROW, MATRIX_COLUMN * PACK_SIZE, threads * PACK_SIZE, PACK_SIZE);
    }
}

KG_KERNEL(pos_embed_fused_unaligned, pos_embed_fused_args) {
    if (MATRIX_ROW < args.patches) {
        blend_patch(args, MATRIX_ROW, MATRIX_COLUMN, gridDim.y * blockDim.x, 1);
    }
}
