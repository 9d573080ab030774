#include "kgate_kernel.h"

#include "vae_packs.h"
#include "vae_pointwise.h"

PACK_KERNEL(vae_zero_fill, vae_pointwise_args) {
    store_values(args->out, place.at, format, pack_splat(0));
}

PACK_KERNEL(vae_silu, vae_pointwise_args) {
    store_values(args->out, place.at, format, silu(load_values(args->x, place.at, format), format));
}

KG_DEVICE void store_clamped(const vae_pointwise_args *args, float_pack raw, pack_place place,
                             pack_format format) {
    divisor channels = args->extent.channels;
    float_pack x =
        with_bias(raw, args->bias, remainder_by(place.index, channels), channels.value, format);
    FOR_EACH_VALUE(i, format) {
        /* fminf and fmaxf would turn a NaN into a valid pixel. */
        x.at[i] = x.at[i] < -1 ? -1 : x.at[i] > 1 ? 1 : x.at[i];
    }
    store_values(args->out, place.at, format, x);
}

PACK_KERNEL(vae_clamp, vae_pointwise_args) {
    store_clamped(args, load_values(args->x, place.at, format), place, format);
}

PACK_KERNEL(vae_clamp_padded, vae_pointwise_args) {
    divisor channels = args->extent.channels;
    float_pack raw = pack_splat(0);
    if (format.size == PACK_SIZE && 2 * channels.value == PACK_SIZE) {
        /* RGBA: the first halves of two packs. */
        float_pack first = load_values(args->x, 2 * place.at, format);
        float_pack second = load_values(args->x, 2 * place.at + PACK_SIZE, format);
        FOR_EACH_VALUE(i, format) {
            raw.at[i] = i < PACK_SIZE / 2 ? first.at[i] : second.at[i % (PACK_SIZE / 2)];
        }
    } else {
        int64_t padded = (channels.value + PACK_SIZE - 1) / PACK_SIZE * PACK_SIZE;
        FOR_EACH_VALUE(i, format) {
            int64_t pixel =
                place.image * args->extent.plane.value + quotient_by(place.index + i, channels);
            raw.at[i] = kg_load_float(args->x, format.dtype,
                                      pixel * padded + remainder_by(place.index + i, channels));
        }
    }
    store_clamped(args, raw, place, format);
}

PACK_KERNEL(vae_bias_add_channels_first, vae_pointwise_args) {
    float_pack x = load_values(args->x, place.at, format);
    uint32_t channel = quotient_by(place.index, args->extent.plane);
    float_pack bias = pack_splat(kg_load_float(args->bias, format.dtype, channel));
    store_values(args->out, place.at, format, pack_add(x, bias));
}

PACK_KERNEL(vae_bias_add_channels_last, vae_pointwise_args) {
    float_pack x = load_values(args->x, place.at, format);
    divisor channels = args->extent.channels;
    float_pack bias =
        load_per_channel(args->bias, remainder_by(place.index, channels), channels.value, format);
    store_values(args->out, place.at, format, pack_add(x, bias));
}

KG_DEVICE float_pack residual_sum(const vae_residual_args *args, int64_t at, uint32_t channel,
                                  pack_format format) {
    uint32_t channels = args->extent.channels.value;
    float_pack x = load_values(args->x, at, format);
    float_pack shortcut = load_values(args->shortcut, at, format);
    return pack_add(with_bias(x, args->bias, channel, channels, format),
                    with_bias(shortcut, args->shortcut_bias, channel, channels, format));
}

PACK_KERNEL(vae_residual_add, vae_residual_args) {
    uint32_t channel = remainder_by(place.index, args->extent.channels);
    store_values(args->out, place.at, format, residual_sum(args, place.at, channel, format));
}

PACK_KERNEL(vae_residual_add_padded, vae_residual_args) {
    coordinates to = channels_last_coordinates(&args->extent, place.index);
    uint32_t height = args->extent.height.value - 1;
    uint32_t width = args->extent.width.value - 1;
    float_pack sum = pack_splat(0);
    if (to.row < height && to.column < width) {
        int64_t pixel = (place.image * height + to.row) * width + to.column;
        sum = residual_sum(args, pixel * args->extent.channels.value + to.channel, to.channel,
                           format);
    }
    store_values(args->out, place.at, format, sum);
}
