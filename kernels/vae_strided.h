/* Copies between strided views, as a framework pads, permutes and regroups. Launch them with
 * VAE_STRIDED_BLOCK_THREADS threads a block, and the batch along the grid's y. */
#ifndef KGATE_KERNELS_VAE_STRIDED_H
#define KGATE_KERNELS_VAE_STRIDED_H

#include "vae_extent.h"

#define VAE_STRIDED_MOST_AXES 5
#define VAE_STRIDED_BLOCK_THREADS 128
#define VAE_STRIDED_PER_THREAD 4

typedef struct {
    divisor size;
    uint32_t out_stride, x_stride;
} vae_axis;

typedef struct {
    kg_dtype dtype;
    uint32_t count; /* in one image: the product of the axes' sizes */
    int axis_count;
    vae_axis axes[VAE_STRIDED_MOST_AXES]; /* innermost first */
    void *out;
    const void *x;
    int64_t out_image_stride, x_image_stride;
} vae_strided_args;

/* out = x, under the names that tell their uses apart in a report. */
KG_DECLARE_KERNEL(vae_pad_copy, vae_strided_args);
KG_DECLARE_KERNEL(vae_permute, vae_strided_args);
/* out += x */
KG_DECLARE_KERNEL(vae_strided_add, vae_strided_args);

#endif
