/* Upsampling, and the weightless shortcuts around the VAE's levels. Launch them with vae_grid().
 * They go in packs if PACK_SIZE divides the innermost dimension of `extent`. */
#ifndef KGATE_KERNELS_VAE_RESAMPLE_H
#define KGATE_KERNELS_VAE_RESAMPLE_H

#include "vae_extent.h"

typedef struct {
    vae_extent extent;
    void *out;
    const void *x;
} vae_upsample_args;

/* Each pixel becomes 2x2. The first takes the extent of `out`, and the second that of x. */
KG_DECLARE_KERNEL(vae_upsample_channels_first, vae_upsample_args);
KG_DECLARE_KERNEL(vae_upsample_channels_last, vae_upsample_args);

/* A filter [K,3,3,C] for an upsampled image becomes one of [2,2,K][2,2,C] for the image itself: a
 * 2x2 filter for each phase of the output. The extent is [1,C,K,1], channels-last, and 16 K C is
 * below 2^31. */
KG_DECLARE_KERNEL(vae_fold_filter, vae_upsample_args);

/* out = (out + bias) + a shortcut from x, the level's input. */
typedef struct {
    vae_extent extent; /* of out */
    void *out;
    const void *bias; /* optional, for channels-last */
    const void *x;
    uint32_t x_channels;
    uint32_t time_factor, space_factor; /* each 1 or 2 */
    divisor group;
    const void *phases; /* for vae_join_phases_add */
} vae_shortcut_args;

/* The decoder's: x is spread over twice the height and width, and over `time_factor` frames of
 * which the last is kept. Each of its values serves `group` positions. */
KG_DECLARE_KERNEL(vae_duplicate_add_channels_first, vae_shortcut_args);
KG_DECLARE_KERNEL(vae_duplicate_add_channels_last, vae_shortcut_args);
/* The same, but what it adds to comes from `phases`: the output of the folded filter, with a border
 * of 1. Phase (i,j) of the pixel at (y,x) lies at (y + i, x + j) there. */
KG_DECLARE_KERNEL(vae_join_phases_add, vae_shortcut_args);
/* The encoder's: x comes after `time_factor - 1` empty frames, blocks of space and time become
 * channels, and each `group` of those is averaged. */
KG_DECLARE_KERNEL(vae_average_add_channels_last, vae_shortcut_args);

/* The unfused average: x is [channels, group, plane]. In packs if PACK_SIZE divides the plane. */
typedef struct {
    vae_extent extent; /* of out */
    void *out;
    const void *x;
    uint32_t group;
} vae_group_mean_args;

KG_DECLARE_KERNEL(vae_group_mean, vae_group_mean_args);

#endif
