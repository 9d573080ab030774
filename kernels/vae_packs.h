/* What the VAE's kernels share. Include kgate_kernel.h first.
 *
 * Each body is written once and compiled for three formats: packs of BF16, packs of FP32, and
 * single elements for shapes that packs do not divide. So FP32 mode checks the code that BF16 runs.
 */
#ifndef KGATE_KERNELS_VAE_PACKS_H
#define KGATE_KERNELS_VAE_PACKS_H

#include "packs.h"
#include "vae_extent.h"

/* Constants once a body is inlined, except for the dtype of single elements. */
typedef struct {
    kg_dtype dtype;
    unsigned size; /* how much of a float_pack is used: PACK_SIZE or 1 */
} pack_format;

KG_DEVICE pack_format format_of(kg_dtype dtype, unsigned size) {
    pack_format format = {dtype == KG_F32 ? KG_F32 : KG_BF16, size};
    return format;
}

/* Calls body(&args, format, image, thread), where `thread` counts within the image. */
#define RUN_IN_FORMAT(body)                                                                        \
    do {                                                                                           \
        uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;                                   \
        if (!args.extent.in_packs) {                                                               \
            body(&args, format_of(args.extent.dtype, 1), blockIdx.y, thread);                      \
        } else if (args.extent.dtype == KG_BF16) {                                                 \
            body(&args, format_of(KG_BF16, PACK_SIZE), blockIdx.y, thread);                        \
        } else {                                                                                   \
            body(&args, format_of(KG_F32, PACK_SIZE), blockIdx.y, thread);                         \
        }                                                                                          \
    } while (0)

/* Where a thread's pack begins. */
typedef struct {
    int64_t at; /* in the whole tensor */
    int64_t image;
    uint32_t index; /* in its image */
} pack_place;

/* Defines a kernel for vae_grid(). The body that follows handles one pack, and sees `args` (a
 * pointer), `format` and `place`. */
#define PACK_KERNEL(name, args_type)                                                               \
    KG_DEVICE void name##_pack(const args_type *args, pack_format format, pack_place place);       \
    KG_DEVICE void name##_place(const args_type *args, pack_format format, int64_t image,          \
                                uint32_t thread) {                                                 \
        uint32_t index = thread * format.size;                                                     \
        pack_place place = {image * args->extent.count + index, image, index};                     \
        if (index < args->extent.count) {                                                          \
            name##_pack(args, format, place);                                                      \
        }                                                                                          \
    }                                                                                              \
    KG_KERNEL(name, args_type) {                                                                   \
        RUN_IN_FORMAT(name##_place);                                                               \
    }                                                                                              \
    KG_DEVICE void name##_pack(const args_type *args, pack_format format, pack_place place)

/* Without the constant bound, nvcc gives up on the loop early and packs land in local memory. */
#define FOR_EACH_VALUE(i, format)                                                                  \
    KG_UNROLL                                                                                      \
    for (unsigned i = 0; i < PACK_SIZE && i < (format).size; i++)

KG_DEVICE float_pack load_values(const void *data, int64_t at, pack_format format) {
    return format.size == PACK_SIZE ? pack_load(data, format.dtype, at)
                                    : pack_splat(kg_load_float(data, format.dtype, at));
}

KG_DEVICE float_pack load_fp32_values(const void *data, int64_t at, pack_format format) {
    return load_values(data, at, format_of(KG_F32, format.size));
}

/* Storing rounds. */
KG_DEVICE void store_values(void *data, int64_t at, pack_format format, float_pack pack) {
    if (format.size == PACK_SIZE) {
        pack_store(data, format.dtype, at, pack);
    } else {
        kg_store_float(data, format.dtype, at, pack.at[0]);
    }
}

/* What a store and a load would leave: this is how a fused pass keeps an unfused one's bits. */
KG_DEVICE float_pack rounded(float_pack pack, pack_format format) {
    if (format.dtype == KG_F32) {
        return pack;
    }
    return format.size == PACK_SIZE ? pack_round_bf16(pack) : pack_splat(kg_round_bf16(pack.at[0]));
}

#ifdef __CUDACC__

KG_DEVICE float_pack over(float_pack a, float_pack b, pack_format format) {
    FOR_EACH_VALUE(i, format) {
        a.at[i] /= b.at[i];
    }
    return a;
}

KG_DEVICE float_pack silu(float_pack x, pack_format format) {
    FOR_EACH_VALUE(i, format) {
        x.at[i] /= 1 + expf(-x.at[i]);
    }
    return x;
}

/* Good to a few FP32 units, at a third of the instructions. */
KG_DEVICE float_pack quick_silu(float_pack x, pack_format format) {
    FOR_EACH_VALUE(i, format) {
        x.at[i] = __fdividef(x.at[i], 1 + __expf(-x.at[i]));
    }
    return x;
}

#else

KG_DEVICE float_pack over(float_pack a, float_pack b, KG_MAYBE_UNUSED pack_format format) {
    return (float_pack){a.at / b.at};
}

/* The C library's expf is one call for each value. This is 2^n e^r with |r| <= ln(2) / 2, good to
 * two FP32 units. It is infinite from 88.4, and stays at 1.6e-38 below -87. */
KG_DEVICE float exponential(float x) {
    const float rounder = 0x1.8p23F, ln2_high = 0x1.63p-1F, ln2_low = -2.12194440e-4F;
    x = x < -87 ? -87 : x;
    x = x > 89 ? 89 : x;
    float shifted = x * 1.44269504F + rounder, n = shifted - rounder;
    float r = x - n * ln2_high - n * ln2_low, square = r * r;
    float tail = (r * (1.0F / 5040) + 1.0F / 720) * square + (r * (1.0F / 120) + 1.0F / 24);
    float series = (tail * square + (r * (1.0F / 6) + 0.5F)) * square + r + 1.0F;
    return series * kg_bits_to_float((kg_float_to_bits(shifted) + 127U) << 23);
}

KG_DEVICE float silu_of(float x) {
    return x / (1 + exponential(-x));
}

/* A loop that was unrolled would not become one of vectors. */
KG_DEVICE float_pack silu(float_pack x, pack_format format) {
    float values[PACK_SIZE];
    memcpy(values, &x, sizeof values);
#pragma GCC unroll 1
    for (unsigned i = 0; i < format.size; i++) {
        values[i] = silu_of(values[i]);
    }
    memcpy(&x, values, sizeof values);
    return x;
}

#define quick_silu silu

#endif

/* A per-channel parameter for a channels-last pack that begins at `channel`. With few channels, as
 * in an RGBA image, one pack spans several pixels. */
KG_DEVICE float_pack load_per_channel(const void *values, uint32_t channel, uint32_t channels,
                                      pack_format format) {
    if (channels % format.size == 0) {
        return load_values(values, channel, format);
    }
    float_pack pack = pack_splat(0);
    FOR_EACH_VALUE(i, format) {
        pack.at[i] = kg_load_float(values, format.dtype, channel);
        channel = channel + 1 == channels ? 0 : channel + 1;
    }
    return pack;
}

/* A channels-last convolution's output, from its raw result and the bias that it left to this
 * pass. Without a bias, the values as they are. */
KG_DEVICE float_pack with_bias(float_pack raw, const void *bias, uint32_t channel,
                               uint32_t channels, pack_format format) {
    if (!bias) {
        return raw;
    }
    return rounded(pack_add(raw, load_per_channel(bias, channel, channels, format)), format);
}

typedef struct {
    uint32_t channel, row, column;
} coordinates;

KG_DEVICE coordinates channels_last_coordinates(const vae_extent *extent, uint32_t index) {
    uint32_t pixel = quotient_by(index, extent->channels);
    coordinates found = {remainder_by(index, extent->channels), quotient_by(pixel, extent->width),
                         remainder_by(pixel, extent->width)};
    return found;
}

KG_DEVICE coordinates channels_first_coordinates(const vae_extent *extent, uint32_t index) {
    uint32_t pixel = remainder_by(index, extent->plane);
    coordinates found = {quotient_by(index, extent->plane), quotient_by(pixel, extent->width),
                         remainder_by(pixel, extent->width)};
    return found;
}

#endif
