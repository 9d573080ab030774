#include "kgate_kernel.h"

#include "vae_norm.h"
#include "vae_packs.h"

/* One lane's part of a pixel: the packs at channel `first`, `first + step` and so on. */
typedef struct {
    int64_t pixel, pixel_at;
    uint32_t first, step, channels, lanes;
} lane_share;

/* A pixel's lanes leave together, so every lane that stays finds its partners. */
KG_DEVICE bool has_pixel(const vae_norm_args *args, uint32_t thread) {
    bool idles = ONE_THREAD_A_ROW && thread % (1U << args->lanes_log2) != 0;
    return !idles && thread >> args->lanes_log2 < args->extent.plane.value;
}

KG_DEVICE lane_share share_of(const vae_norm_args *args, pack_format format, int64_t image,
                              uint32_t thread) {
    uint32_t lanes = ONE_THREAD_A_ROW ? 1 : 1U << args->lanes_log2;
    uint32_t channels = args->extent.channels.value;
    int64_t pixel = image * args->extent.plane.value + (thread >> args->lanes_log2);
    lane_share share = {pixel,
                        pixel * channels,
                        (thread & (lanes - 1)) * format.size,
                        lanes * format.size,
                        channels,
                        lanes};
    return share;
}

/* Each place in a pack has a sum of its own, so that no addition waits for the one before. */
KG_DEVICE float_pack add_squares(float_pack sums, float_pack x) {
    return pack_add(sums, pack_multiply_rn(x, x));
}

KG_DEVICE float pixel_length(float_pack sums, pack_format format, uint32_t lanes) {
    float lane_sum = sums.at[0];
    if (format.size == PACK_SIZE) {
        lane_sum = ((sums.at[0] + sums.at[4]) + (sums.at[2] + sums.at[6])) +
                   ((sums.at[1] + sums.at[5]) + (sums.at[3] + sums.at[7]));
    }
    for (int mask = (int)lanes / 2; mask > 0; mask /= 2) {
        lane_sum += kg_shuffle_xor(lane_sum, mask);
    }
    return sqrtf(lane_sum);
}

KG_DEVICE float_pack add_own_bias(const vae_norm_args *args, float_pack x, uint32_t channel,
                                  pack_format format) {
    if (!args->bias) {
        return x;
    }
    return rounded(pack_add(x, load_values(args->bias, channel, format)), format);
}

/* `unit` is the reciprocal of the pixel's length with SiLU, and the length itself without. */
KG_DEVICE float_pack normalised(const vae_norm_args *args, float_pack x, float unit,
                                uint32_t channel, pack_format format, bool with_silu) {
    x = with_silu ? pack_scale(x, unit) : over(x, pack_splat(unit), format);
    x = pack_scale(rounded(x, format), args->scale);
    x = pack_multiply(rounded(x, format), load_values(args->gamma, channel, format));
    return with_silu ? quick_silu(rounded(x, format), format) : x;
}

#define FOR_EACH_KEPT(k, channel, share)                                                           \
    KG_UNROLL                                                                                      \
    for (uint32_t k = 0, channel = (share).first; k < VAE_NORM_KEPT_PACKS;                         \
         k++, channel += (share).step)

#define FOR_EACH_UNKEPT(channel, share)                                                            \
    for (uint32_t channel = (share).first + VAE_NORM_KEPT_PACKS * (share).step;                    \
         channel < (share).channels; channel += (share).step)

KG_DEVICE void normalise_share(const vae_norm_args *args, pack_format format, lane_share share,
                               bool with_silu) {
    /* No branch, so that all the loads are in flight at once. A spare one repeats the first. */
    float_pack kept[VAE_NORM_KEPT_PACKS];
    FOR_EACH_KEPT(k, channel, share) {
        uint32_t wanted = channel < share.channels ? channel : share.first;
        kept[k] = load_values(args->x, share.pixel_at + wanted, format);
    }

    float_pack sums = pack_splat(0);
    FOR_EACH_KEPT(k, channel, share) {
        if (channel < share.channels) {
            kept[k] = add_own_bias(args, kept[k], channel, format);
            sums = add_squares(sums, kept[k]);
        }
    }
    FOR_EACH_UNKEPT(channel, share) {
        float_pack x = load_values(args->x, share.pixel_at + channel, format);
        sums = add_squares(sums, add_own_bias(args, x, channel, format));
    }
    float length = vae_norm_floored(pixel_length(sums, format, share.lanes));
    float unit = with_silu ? 1 / length : length;

    FOR_EACH_KEPT(k, channel, share) {
        if (channel < share.channels) {
            store_values(args->out, share.pixel_at + channel, format,
                         normalised(args, kept[k], unit, channel, format, with_silu));
        }
    }
    FOR_EACH_UNKEPT(channel, share) {
        float_pack x = load_values(args->x, share.pixel_at + channel, format);
        x = add_own_bias(args, x, channel, format);
        store_values(args->out, share.pixel_at + channel, format,
                     normalised(args, x, unit, channel, format, with_silu));
    }
}

#ifndef __CUDACC__

/* A warp's pixels. */
enum { STRETCH_VALUES = VAE_NORM_MOST_CHANNELS };
_Static_assert(KG_WARP_SIZE *VAE_NORM_KEPT_PACKS *PACK_SIZE <= STRETCH_VALUES, "they must fit");

KG_DEVICE float as_stored(float value, pack_format format) {
    return format.dtype == KG_F32 ? value : kg_round_bf16(value);
}

/* From a pixel to its result is one long chain, and a CPU overlaps few of those. So one thread
 * takes a stretch of pixels through each step in turn, in loops that become wide vectors. */
KG_DEVICE void normalise_stretch(const vae_norm_args *args, pack_format format, int64_t first,
                                 uint32_t pixels) {
    float values[STRETCH_VALUES], units[KG_WARP_SIZE];
    size_t channels = args->extent.channels.value;
    int64_t at = first * (int64_t)channels;
    for (size_t pixel = 0; pixel < pixels; pixel++) {
        float_pack sums = pack_splat(0);
        for (uint32_t channel = 0; channel < channels; channel += format.size) {
            size_t i = pixel * channels + channel;
            float_pack x = load_values(args->x, at + (int64_t)i, format);
            x = add_own_bias(args, x, channel, format);
            sums = add_squares(sums, x);
            memcpy(values + i, &x, format.size * sizeof *values);
        }
        units[pixel] = 1 / vae_norm_floored(pixel_length(sums, format, 1));
    }
    for (size_t pixel = 0; pixel < pixels; pixel++) {
        float *x = values + pixel * channels;
        for (size_t i = 0; i < channels; i++) {
            float scaled = as_stored(as_stored(x[i] * units[pixel], format) * args->scale, format);
            x[i] = as_stored(scaled * kg_load_float(args->gamma, format.dtype, (int64_t)i), format);
        }
    }
    void *out = args->out;
    for (size_t i = 0; i < pixels * channels; i++) {
        kg_store_float(out, format.dtype, at + (int64_t)i, silu_of(values[i]));
    }
}

#endif

KG_DEVICE void norm_and_silu(const vae_norm_args *args, pack_format format, int64_t image,
                             uint32_t thread) {
#ifndef __CUDACC__
    if (ONE_THREAD_A_ROW) {
        uint32_t pixel = thread >> args->lanes_log2, plane = args->extent.plane.value;
        uint32_t most = KG_WARP_SIZE >> args->lanes_log2;
        if (thread % KG_WARP_SIZE == 0 && pixel < plane) {
            normalise_stretch(args, format, image * plane + pixel,
                              plane - pixel < most ? plane - pixel : most);
        }
        return;
    }
#endif
    if (has_pixel(args, thread)) {
        normalise_share(args, format, share_of(args, format, image, thread), true);
    }
}

KG_DEVICE void norm_alone(const vae_norm_args *args, pack_format format, int64_t image,
                          uint32_t thread) {
    if (has_pixel(args, thread)) {
        normalise_share(args, format, share_of(args, format, image, thread), false);
    }
}

/* It sums in the same order as normalise_share. */
KG_DEVICE void length_alone(const vae_norm_args *args, pack_format format, int64_t image,
                            uint32_t thread) {
    if (!has_pixel(args, thread)) {
        return;
    }
    lane_share share = share_of(args, format, image, thread);
    float_pack sums = pack_splat(0);
    for (uint32_t channel = share.first; channel < share.channels; channel += share.step) {
        sums = add_squares(sums, load_fp32_values(args->x, share.pixel_at + channel, format));
    }
    float length = pixel_length(sums, format, share.lanes);
    if (share.first == 0) {
        ((float *)args->out)[share.pixel] = length;
    }
}

ROW_KERNEL(vae_norm_silu, vae_norm_args) {
    RUN_IN_FORMAT(norm_and_silu);
}

ROW_KERNEL(vae_norm, vae_norm_args) {
    RUN_IN_FORMAT(norm_alone);
}

ROW_KERNEL(vae_norm_length_channels_last, vae_norm_args) {
    RUN_IN_FORMAT(length_alone);
}
