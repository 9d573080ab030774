/* Activations on the device, and the passes over them that serve either layout. A function that
 * returns a tensor allocates it for the caller, and leaves its arguments alone. */
#ifndef KGATE_SUITES_VAE_TENSOR_H
#define KGATE_SUITES_VAE_TENSOR_H

#include "kgate.h"
#include "vae_extent.h"

typedef struct {
    void *data;
    kg_dtype dtype;
    kg_layout layout;
    int64_t batch, channels, height, width;
} vae_tensor;

int64_t vae_image_elements(vae_tensor x);
int64_t vae_elements(vae_tensor x);
size_t vae_bytes(vae_tensor x);
void *vae_element_address(vae_tensor x, int64_t index);
/* `run` is the length that a kernel needs packs to divide. */
vae_extent vae_extent_of(vae_tensor x, int64_t run);

/* Uninitialised, and in all else like `like`. */
vae_tensor vae_new(kg_case *c, vae_tensor like);
/* Frees *x and puts `next` in its place, as `x = f(x)` does in a framework. */
void vae_replace(kg_case *c, vae_tensor *x, vae_tensor next);

/* One device-to-device copy. */
vae_tensor vae_clone(kg_case *c, vae_tensor x);

/* One kernel each. */

vae_tensor vae_cast(kg_case *c, vae_tensor x, kg_dtype dtype);
vae_tensor vae_in_layout(kg_case *c, vae_tensor x, kg_layout layout);
/* The same into memory that the caller has. */
void vae_move_to_layout(kg_case *c, void *to, vae_tensor x, kg_layout layout);
/* Channels-first, with each `side` by `side` block of pixels spread over neighbouring channels. */
vae_tensor vae_blocks_to_channels(kg_case *c, vae_tensor x, int64_t side);
vae_tensor vae_sum(kg_case *c, vae_tensor a, vae_tensor b);
/* x += addend, whose layout may differ. */
void vae_add_to(kg_case *c, vae_tensor x, vae_tensor addend);
void vae_add_bias(kg_case *c, vae_tensor x, const void *bias);
vae_tensor vae_silu_of(kg_case *c, vae_tensor x);

typedef struct {
    int64_t top, bottom, left, right;
} vae_border;

/* Channels-first, by two kernels: zeros everywhere, then x over the interior. */
vae_tensor vae_padded(kg_case *c, vae_tensor x, vae_border border);

#endif
