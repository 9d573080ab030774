#include "kgate_kernel.h"

#include "vae_norm.h"
#include "vae_norm_steps.h"
#include "vae_packs.h"

KG_SYNC_KERNEL(vae_norm_length_channels_first, vae_norm_step_args) {
    KG_SHARED(float, sums, VAE_LENGTH_BLOCK_THREADS);
    uint32_t plane = args.extent.plane.value;
    uint32_t pixel = blockIdx.x * blockDim.x + threadIdx.x;
    const float *image = (const float *)args.x + (int64_t)blockIdx.y * args.extent.count;
    float sum = 0;
    if (pixel < plane) {
        for (uint32_t channel = threadIdx.y; channel < args.extent.channels.value;
             channel += blockDim.y) {
            float x = image[channel * plane + pixel];
            sum += x * x;
        }
    }
    sums[threadIdx.y * blockDim.x + threadIdx.x] = sum;
    kg_sync_threads();
    if (pixel < plane && threadIdx.y == 0) {
        for (uint32_t slice = 1; slice < blockDim.y; slice++) {
            sum += sums[slice * blockDim.x + threadIdx.x];
        }
        args.lengths[(int64_t)blockIdx.y * plane + pixel] = sqrtf(sum);
    }
}

KG_DEVICE float_pack floored(float_pack lengths, pack_format format) {
    FOR_EACH_VALUE(i, format) {
        lengths.at[i] = vae_norm_floored(lengths.at[i]);
    }
    return lengths;
}

PACK_KERNEL(vae_norm_scale_channels_first, vae_norm_step_args) {
    divisor plane = args->extent.plane;
    int64_t pixel = place.image * plane.value + remainder_by(place.index, plane);
    float_pack x = load_fp32_values(args->x, place.at, format);
    float_pack lengths = load_fp32_values(args->lengths, pixel, format);
    float gamma = kg_load_float(args->gamma, format.dtype, quotient_by(place.index, plane));
    x = rounded(over(x, floored(lengths, format), format), format);
    x = rounded(pack_scale(x, args->scalar), format);
    store_values(args->out, place.at, format, pack_scale(x, gamma));
}

PACK_KERNEL(vae_norm_floor, vae_norm_step_args) {
    float_pack lengths = load_values(args->x, place.at, format);
    store_values(args->out, place.at, format, floored(lengths, format));
}

PACK_KERNEL(vae_norm_divide, vae_norm_step_args) {
    int64_t pixel =
        place.image * args->extent.plane.value + quotient_by(place.index, args->extent.channels);
    float_pack x = load_values(args->x, place.at, format);
    store_values(args->out, place.at, format, over(x, pack_splat(args->lengths[pixel]), format));
}

PACK_KERNEL(vae_norm_times_scalar, vae_norm_step_args) {
    float_pack x = load_values(args->x, place.at, format);
    store_values(args->out, place.at, format, pack_scale(x, args->scalar));
}

PACK_KERNEL(vae_norm_times_gamma, vae_norm_step_args) {
    float_pack x = load_values(args->x, place.at, format);
    float_pack gamma =
        load_values(args->gamma, remainder_by(place.index, args->extent.channels), format);
    store_values(args->out, place.at, format, pack_multiply(x, gamma));
}

PACK_KERNEL(vae_norm_plus_scalar, vae_norm_step_args) {
    float_pack x = load_values(args->x, place.at, format);
    store_values(args->out, place.at, format, pack_add(x, pack_splat(args->scalar)));
}
