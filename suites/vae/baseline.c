/* The lossless path's blocks. Activations are channels-first, so the library transposes around each
 * convolution. Padding is a copy, and a norm goes through an FP32 copy. */
#include <math.h>

#include "pass.h"
#include "vae_norm_steps.h"

enum { MOST_CHANNEL_SLICES = 8, LEAST_CHANNELS_PER_SLICE = 32 };

static vae_tensor conv(const vae_pass *pass, const vae_conv *layer, vae_tensor x) {
    int64_t side = layer->filter / 2;
    /* A framework's pad copies its input even when there is nothing to add. */
    vae_tensor t = side > 0 ? vae_padded(pass->c, x, (vae_border){side, side, side, side})
                            : vae_clone(pass->c, x);
    vae_replace(pass->c, &t, vae_convolve(pass, layer, t, 0));
    vae_add_bias(pass->c, t, vae_values(pass, &layer->bias));
    return t;
}

/* Wide layers have few pixels, so several threads share each. */
static kg_grid length_grid(vae_tensor x) {
    unsigned slices = 1;
    while (slices < MOST_CHANNEL_SLICES && x.channels >= 2 * slices * LEAST_CHANNELS_PER_SLICE) {
        slices *= 2;
    }
    unsigned pixels = VAE_LENGTH_BLOCK_THREADS / slices;
    unsigned blocks = (unsigned)divide_up(x.height * x.width, pixels);
    return (kg_grid){{blocks, (unsigned)x.batch, 1}, {pixels, slices, 1}};
}

static vae_tensor norm(const vae_pass *pass, const vae_parameter *gamma, vae_tensor x) {
    kg_case *c = pass->c;
    int64_t plane = x.height * x.width;
    vae_tensor copy = vae_cast(c, x, KG_F32);
    vae_tensor out = vae_new(c, x);
    vae_norm_step_args step = {
        .extent = vae_extent_of(x, plane),
        .out = out.data,
        .x = copy.data,
        .lengths = kg_alloc(c, x.batch * plane, sizeof(float)),
        .gamma = vae_values(pass, gamma),
        .scalar = sqrtf((float)x.channels),
    };
    vae_norm_length_channels_first(c, length_grid(x), step);
    vae_norm_scale_channels_first(c, vae_grid(step.extent), step);
    kg_free(c, step.lengths);
    kg_free(c, copy.data);
    return out;
}

static vae_tensor act(const vae_pass *pass, const vae_parameter *gamma, vae_tensor x) {
    vae_tensor t = norm(pass, gamma, x);
    vae_replace(pass->c, &t, vae_silu_of(pass->c, t));
    return t;
}

static vae_tensor attention(const vae_pass *pass, const vae_attention *block, vae_tensor x) {
    kg_case *c = pass->c;
    vae_tensor t = norm(pass, &block->norm, x);
    vae_replace(c, &t, vae_library_conv(pass, &block->qkv, t));
    vae_replace(c, &t, vae_in_layout(c, t, KG_CHANNELS_LAST));
    vae_replace(c, &t, vae_attend(c, t));
    vae_replace(c, &t, vae_in_layout(c, t, KG_CHANNELS_FIRST));
    vae_replace(c, &t, vae_library_conv(pass, &block->proj, t));
    vae_replace(c, &t, vae_sum(c, t, x));
    return t;
}

const vae_blocks vae_baseline_blocks = {KG_CHANNELS_FIRST, conv, act, vae_stepwise_res, attention};
