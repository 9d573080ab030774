/* An activation as the VAE's kernels see it, and the launch shape that goes with it.
 *
 * blockIdx.y picks the image, with a 64-bit offset. An image has fewer than 2^31 elements, so an
 * index inside it takes 32 bits and is split into coordinates without a division. */
#ifndef KGATE_KERNELS_VAE_EXTENT_H
#define KGATE_KERNELS_VAE_EXTENT_H

#include "divisor.h"
#include "grids.h"
#include "kgate.h"

#define VAE_MOST_IMAGE_ELEMENTS INT32_MAX

typedef struct {
    kg_dtype dtype; /* KG_BF16 or KG_F32 */
    bool in_packs;  /* a thread takes PACK_SIZE aligned neighbours, and not one element */
    uint32_t batch;
    uint32_t count; /* elements in one image */
    divisor channels, height, width, plane;
} vae_extent;

KG_INLINE unsigned vae_elements_per_thread(vae_extent extent) {
    return extent.in_packs ? PACK_SIZE : 1;
}

#ifndef KG_IN_KERNEL_FILE
KG_INLINE kg_grid vae_grid_of(int64_t threads_per_image, int64_t batch) {
    kg_grid grid = kg_grid_for(threads_per_image);
    grid.blocks.y = (unsigned)batch;
    return grid;
}

/* One thread for each pack, or for each element. */
KG_INLINE kg_grid vae_grid(vae_extent extent) {
    return vae_grid_of(extent.count / vae_elements_per_thread(extent), extent.batch);
}
#endif

#endif
