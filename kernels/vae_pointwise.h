/* The VAE's pointwise passes. Launch them with vae_grid(); `out` may be the same as `x`. Each says
 * what PACK_SIZE must divide for `extent.in_packs`. */
#ifndef KGATE_KERNELS_VAE_POINTWISE_H
#define KGATE_KERNELS_VAE_POINTWISE_H

#include "vae_extent.h"

typedef struct {
    vae_extent extent;
    void *out;
    const void *x;
    const void *bias; /* one value a channel */
} vae_pointwise_args;

/* out = (x + bias) + (shortcut + shortcut_bias), channels-last. The last bias may be NULL. */
typedef struct {
    vae_extent extent; /* of out */
    void *out;
    const void *x, *bias, *shortcut, *shortcut_bias;
} vae_residual_args;

/* The image's elements. The bias of vae_clamp is optional, and channels-last. */
KG_DECLARE_KERNEL(vae_zero_fill, vae_pointwise_args);
KG_DECLARE_KERNEL(vae_silu, vae_pointwise_args);
KG_DECLARE_KERNEL(vae_clamp, vae_pointwise_args);
KG_DECLARE_KERNEL(vae_bias_add_channels_last, vae_pointwise_args);
KG_DECLARE_KERNEL(vae_residual_add, vae_residual_args);
/* The same; each pixel of x has its channels padded to a multiple of PACK_SIZE. */
KG_DECLARE_KERNEL(vae_clamp_padded, vae_pointwise_args);
/* The plane. */
KG_DECLARE_KERNEL(vae_bias_add_channels_first, vae_pointwise_args);
/* The channels. `out` has one more row and column than x and the shortcut, and they get zeros. */
KG_DECLARE_KERNEL(vae_residual_add_padded, vae_residual_args);

#endif
