/* The norm of vae_norm.h as a framework runs it, one operator to a kernel, on an FP32 copy. */
#ifndef KGATE_KERNELS_VAE_NORM_STEPS_H
#define KGATE_KERNELS_VAE_NORM_STEPS_H

#include "vae_extent.h"

#define VAE_LENGTH_BLOCK_THREADS 256

typedef struct {
    vae_extent extent; /* of out */
    void *out;
    const void *x;
    float *lengths; /* one a pixel */
    const void *gamma;
    float scalar;
} vae_norm_step_args;

/* Channels-first. */

/* From the FP32 copy x to `lengths`. A block has VAE_LENGTH_BLOCK_THREADS threads: pixels along x,
 * and along y the threads that share a pixel's channels. */
KG_DECLARE_KERNEL(vae_norm_length_channels_first, vae_norm_step_args);
/* All the rest, from the FP32 copy x. In packs if PACK_SIZE divides the plane. */
KG_DECLARE_KERNEL(vae_norm_scale_channels_first, vae_norm_step_args);

/* Channels-last, in packs if PACK_SIZE divides the channels. `out` may be the same as x. */

KG_DECLARE_KERNEL(vae_norm_floor, vae_norm_step_args);
KG_DECLARE_KERNEL(vae_norm_divide, vae_norm_step_args);
KG_DECLARE_KERNEL(vae_norm_times_scalar, vae_norm_step_args);
KG_DECLARE_KERNEL(vae_norm_times_gamma, vae_norm_step_args);
KG_DECLARE_KERNEL(vae_norm_plus_scalar, vae_norm_step_args);

#endif
