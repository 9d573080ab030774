#include "kgate_kernel.h"

#include "vae_packs.h"
#include "vae_resample.h"

/* In a channels-first image of half the height and width, the offset under `to`. */
KG_DEVICE uint32_t half_size_pixel(const vae_extent *extent, coordinates to) {
    return to.row / 2 * (extent->width.value / 2) + to.column / 2;
}

PACK_KERNEL(vae_upsample_channels_first, vae_upsample_args) {
    coordinates to = channels_first_coordinates(&args->extent, place.index);
    int64_t channel = place.image * args->extent.channels.value + to.channel;
    int64_t from = channel * (args->extent.plane.value / 4) + half_size_pixel(&args->extent, to);
    float_pack pack = pack_splat(0);
    FOR_EACH_VALUE(i, format) {
        pack.at[i] = kg_load_float(args->x, format.dtype, from + i / 2);
    }
    store_values(args->out, place.at, format, pack);
}

PACK_KERNEL(vae_upsample_channels_last, vae_upsample_args) {
    coordinates from = channels_last_coordinates(&args->extent, place.index);
    int64_t channels = args->extent.channels.value;
    int64_t row_elements = 2 * channels * args->extent.width.value;
    int64_t row = 2 * (place.image * args->extent.height.value + from.row);
    int64_t to = row * row_elements + 2 * channels * from.column + from.channel;
    float_pack pack = load_values(args->x, place.at, format);
    store_values(args->out, to, format, pack);
    store_values(args->out, to + channels, format, pack);
    store_values(args->out, to + row_elements, format, pack);
    store_values(args->out, to + row_elements + channels, format, pack);
}

/* Along one axis, the first phase sees the taps as (0, 1 + 2), and the second as (0 + 1, 2). */
KG_DEVICE float_pack folded_taps(const float_pack taps[3], unsigned phase, unsigned place) {
    float_pack outer = taps[2 * place];
    return phase == place ? outer : pack_add(outer, taps[1]);
}

PACK_KERNEL(vae_fold_filter, vae_upsample_args) {
    uint32_t channels = args->extent.channels.value;
    uint32_t filter = quotient_by(place.index, args->extent.channels);
    uint32_t channel = remainder_by(place.index, args->extent.channels);
    float_pack taps[3][3];
    KG_UNROLL
    for (unsigned tap = 0; tap < 9; tap++) {
        taps[tap / 3][tap % 3] =
            load_values(args->x, (9 * filter + tap) * channels + channel, format);
    }
    KG_UNROLL
    for (unsigned across = 0; across < 4; across++) {
        float_pack rows[3];
        KG_UNROLL
        for (unsigned row = 0; row < 3; row++) {
            rows[row] = folded_taps(taps[row], across / 2, across % 2);
        }
        KG_UNROLL
        for (unsigned down = 0; down < 4; down++) {
            uint32_t phase = down / 2 * 2 + across / 2, tap = down % 2 * 2 + across % 2;
            uint32_t at = 4 * phase * args->extent.count + (4 * filter + tap) * channels + channel;
            store_values(args->out, at, format, folded_taps(rows, down / 2, down % 2));
        }
    }
}

/* The channel of x that the decoder's shortcut puts at a position of its output. */
KG_DEVICE uint32_t duplicated_channel(const vae_shortcut_args *args, uint32_t channel, uint32_t row,
                                      uint32_t column) {
    uint32_t last_frame = (channel + 1) * args->time_factor - 1;
    return quotient_by(4 * last_frame + 2 * (row % 2) + column % 2, args->group);
}

PACK_KERNEL(vae_duplicate_add_channels_first, vae_shortcut_args) {
    coordinates to = channels_first_coordinates(&args->extent, place.index);
    int64_t x_plane = args->extent.plane.value / 4;
    int64_t from = place.image * args->x_channels * x_plane + half_size_pixel(&args->extent, to);
    float_pack shortcut = pack_splat(0);
    FOR_EACH_VALUE(i, format) {
        uint32_t channel = duplicated_channel(args, to.channel, to.row, to.column + i);
        shortcut.at[i] = kg_load_float(args->x, format.dtype, from + channel * x_plane + i / 2);
    }
    float_pack out = load_values(args->out, place.at, format);
    store_values(args->out, place.at, format, pack_add(out, shortcut));
}

KG_DEVICE float_pack every_other(float_pack low, float_pack high, bool odd) {
    float_pack pack;
    KG_UNROLL
    for (unsigned i = 0; i < PACK_SIZE; i += 2) {
        pack.at[i / 2] = odd ? low.at[i + 1] : low.at[i];
        pack.at[(PACK_SIZE + i) / 2] = odd ? high.at[i + 1] : high.at[i];
    }
    return pack;
}

/* The real model's levels keep the width or halve it, and then read whole packs. */
KG_DEVICE float_pack duplicate(const vae_shortcut_args *args, int64_t pixel_at, coordinates to,
                               pack_format format) {
    uint32_t channels = args->extent.channels.value;
    if (args->x_channels == channels) {
        return load_values(args->x, pixel_at + to.channel, format);
    }
    if (args->x_channels == 2 * channels && format.size == PACK_SIZE) {
        int64_t at = pixel_at + 2 * to.channel;
        bool odd = duplicated_channel(args, to.channel, to.row, to.column) % 2;
        return every_other(load_values(args->x, at, format),
                           load_values(args->x, at + PACK_SIZE, format), odd);
    }
    float_pack pack = pack_splat(0);
    FOR_EACH_VALUE(i, format) {
        uint32_t channel = duplicated_channel(args, to.channel + i, to.row, to.column);
        pack.at[i] = kg_load_float(args->x, format.dtype, pixel_at + channel);
    }
    return pack;
}

KG_DEVICE void add_duplicate(const vae_shortcut_args *args, float_pack raw, pack_place place,
                             coordinates to, pack_format format) {
    int64_t pixel =
        place.image * (args->extent.plane.value / 4) + half_size_pixel(&args->extent, to);
    float_pack shortcut = duplicate(args, pixel * args->x_channels, to, format);
    raw = with_bias(raw, args->bias, to.channel, args->extent.channels.value, format);
    store_values(args->out, place.at, format, pack_add(raw, shortcut));
}

PACK_KERNEL(vae_duplicate_add_channels_last, vae_shortcut_args) {
    coordinates to = channels_last_coordinates(&args->extent, place.index);
    add_duplicate(args, load_values(args->out, place.at, format), place, to, format);
}

PACK_KERNEL(vae_join_phases_add, vae_shortcut_args) {
    coordinates to = channels_last_coordinates(&args->extent, place.index);
    uint32_t height = args->extent.height.value / 2 + 1, width = args->extent.width.value / 2 + 1;
    uint32_t pixel = (to.row + 1) / 2 * width + (to.column + 1) / 2;
    uint32_t phase = to.row % 2 * 2 + to.column % 2;
    int64_t run = 4 * (place.image * (height * width) + pixel) + phase;
    float_pack raw =
        load_values(args->phases, run * args->extent.channels.value + to.channel, format);
    add_duplicate(args, raw, place, to, format);
}

/* The square of x's pixels, `space_factor` on a side, under one pixel of the output. */
typedef struct {
    int64_t at;
    uint32_t row_elements, pixel_elements;
    uint32_t side_log2;
} pixel_block;

KG_DEVICE int64_t block_pixel_at(pixel_block block, uint32_t number) {
    uint32_t row = (number >> block.side_log2) & block.side_log2;
    uint32_t column = number & block.side_log2;
    return block.at + (row * block.row_elements + column * block.pixel_elements);
}

KG_DEVICE float_pack sum_block(const void *x, pixel_block block, uint32_t channel,
                               pack_format format) {
    float_pack sum = load_values(x, block.at + channel, format);
    if (block.side_log2 > 0) {
        KG_UNROLL
        for (uint32_t number = 1; number < 4; number++) {
            float_pack term = load_values(x, block_pixel_at(block, number) + channel, format);
            sum = pack_add(sum, term);
        }
    }
    return sum;
}

/* Half of a pack, with a zero before each value. */
KG_DEVICE float_pack after_zeros(float_pack half, bool upper) {
    float_pack pack = pack_splat(0);
    KG_UNROLL
    for (unsigned i = 0; i < PACK_SIZE / 2; i++) {
        pack.at[2 * i + 1] = upper ? half.at[PACK_SIZE / 2 + i] : half.at[i];
    }
    return pack;
}

KG_DEVICE float sum_any_group(const vae_shortcut_args *args, pixel_block block, uint32_t channel,
                              kg_dtype dtype) {
    uint32_t last_frame = args->time_factor - 1;
    float sum = 0;
    for (uint32_t term = channel * args->group.value; term < (channel + 1) * args->group.value;
         term++) {
        uint32_t frame = term >> (2 * block.side_log2);
        if ((frame & last_frame) == last_frame) {
            sum +=
                kg_load_float(args->x, dtype, block_pixel_at(block, term) + (frame >> last_frame));
        }
    }
    return sum;
}

/* The real model's levels keep the width, or double it with an empty frame, and then read whole
 * packs. Every branch adds in the order of vae_group_mean. */
KG_DEVICE float_pack sum_groups(const vae_shortcut_args *args, pixel_block block, uint32_t channel,
                                pack_format format) {
    uint32_t channels = args->extent.channels.value;
    if (channels == args->x_channels) {
        return sum_block(args->x, block, channel, format);
    }
    if (channels == 2 * args->x_channels && args->time_factor == 2 && format.size == PACK_SIZE &&
        args->x_channels % PACK_SIZE == 0) {
        float_pack sum = sum_block(args->x, block, channel / (2 * PACK_SIZE) * PACK_SIZE, format);
        return after_zeros(sum, channel / PACK_SIZE % 2);
    }
    float_pack sums = pack_splat(0);
    FOR_EACH_VALUE(i, format) {
        sums.at[i] = sum_any_group(args, block, channel + i, format.dtype);
    }
    return sums;
}

PACK_KERNEL(vae_average_add_channels_last, vae_shortcut_args) {
    coordinates to = channels_last_coordinates(&args->extent, place.index);
    uint32_t side = args->space_factor;
    uint32_t row_elements = side * args->extent.width.value * args->x_channels;
    int64_t row = side * (place.image * args->extent.height.value + to.row);
    pixel_block block = {row * row_elements + (int64_t)side * to.column * args->x_channels,
                         row_elements, args->x_channels, side - 1};
    float_pack out = load_values(args->out, place.at, format);
    float_pack sums = sum_groups(args, block, to.channel, format);
    float_pack mean = rounded(over(sums, pack_splat((float)args->group.value), format), format);
    out = with_bias(out, args->bias, to.channel, args->extent.channels.value, format);
    store_values(args->out, place.at, format, pack_add(out, mean));
}

PACK_KERNEL(vae_group_mean, vae_group_mean_args) {
    divisor plane = args->extent.plane;
    int64_t channel = place.image * args->extent.channels.value + quotient_by(place.index, plane);
    int64_t from = channel * args->group * plane.value + remainder_by(place.index, plane);
    float_pack sum = pack_splat(0);
    for (uint32_t term = 0; term < args->group; term++, from += plane.value) {
        sum = pack_add(sum, load_values(args->x, from, format));
    }
    store_values(args->out, place.at, format, over(sum, pack_splat((float)args->group), format));
}
