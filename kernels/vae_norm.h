/* The VAE's norm over each pixel's channels, in one channels-last kernel:
 *
 *     y = x / max(|x|, 1e-12) * sqrt(channels) * gamma, rounded after each of the three steps.
 *
 * A few neighbouring lanes of a warp share a pixel. Each keeps its packs in registers while the
 * squares are summed by shuffles, so an activation is read once and written once. */
#ifndef KGATE_KERNELS_VAE_NORM_H
#define KGATE_KERNELS_VAE_NORM_H

#include "vae_extent.h"

#define VAE_NORM_MOST_CHANNELS 2048
/* A warp then holds 1280 channels, and reads any beyond them a second time, from the cache. */
#define VAE_NORM_KEPT_PACKS 5

typedef struct {
    vae_extent extent;   /* in packs if PACK_SIZE divides the channels */
    uint32_t lanes_log2; /* of the lanes that share a pixel */
    void *out;           /* may be the same as x */
    const void *x;
    const void *bias; /* optional: added to x first */
    const void *gamma;
    float scale; /* sqrt(channels) */
} vae_norm_args;

/* The floor is on the length, not under the root. It lets a NaN through. */
KG_INLINE float vae_norm_floored(float length) {
    return length < 1e-12F ? 1e-12F : length;
}

/* As few lanes as can keep the pixel, so that few idle. At 144 channels, 4 lanes take 18 packs. */
KG_INLINE uint32_t vae_norm_lanes_log2(vae_extent extent) {
    uint32_t packs = extent.channels.value / vae_elements_per_thread(extent);
    uint32_t lanes_log2 = 0;
    while (lanes_log2 < 5 && packs > (uint32_t)VAE_NORM_KEPT_PACKS << lanes_log2) {
        lanes_log2++;
    }
    return lanes_log2;
}

/* Launch these with one thread for each lane of each pixel. */

/* Followed by SiLU. It multiplies by the length's reciprocal. */
KG_DECLARE_KERNEL(vae_norm_silu, vae_norm_args);
/* It divides, and so gives the same bits as the steps of vae_norm_steps.h. */
KG_DECLARE_KERNEL(vae_norm, vae_norm_args);
/* The first of those steps: x is an FP32 copy, and `out` gets one FP32 length a pixel. */
KG_DECLARE_KERNEL(vae_norm_length_channels_last, vae_norm_args);

#endif
