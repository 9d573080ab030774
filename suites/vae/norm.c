#include "norm.h"

#include <math.h>

#include "vae_norm.h"
#include "vae_norm_steps.h"

static vae_norm_args norm_args(vae_tensor x, void *out, const void *gamma) {
    vae_extent extent = vae_extent_of(x, x.channels);
    return (vae_norm_args){
        .extent = extent,
        .lanes_log2 = vae_norm_lanes_log2(extent),
        .out = out,
        .x = x.data,
        .gamma = gamma,
        .scale = sqrtf((float)x.channels),
    };
}

static kg_grid norm_grid(const vae_norm_args *args) {
    return vae_grid_of((int64_t)args->extent.plane.value << args->lanes_log2, args->extent.batch);
}

static vae_norm_step_args step_on(vae_tensor x) {
    return (vae_norm_step_args){vae_extent_of(x, x.channels), x.data, x.data};
}

/* x / max(|x|, floor), in FP32. */
static vae_tensor unit_vectors(kg_case *c, vae_tensor x) {
    vae_tensor t = vae_cast(c, x, KG_F32);
    vae_tensor lengths = t;
    lengths.channels = 1;
    lengths = vae_new(c, lengths);

    vae_norm_args measure = norm_args(t, lengths.data, NULL);
    vae_norm_length_channels_last(c, norm_grid(&measure), measure);
    vae_norm_step_args step = step_on(lengths);
    vae_norm_floor(c, vae_grid(step.extent), step);
    step = step_on(t);
    step.lengths = lengths.data;
    vae_norm_divide(c, vae_grid(step.extent), step);
    kg_free(c, lengths.data);
    return t;
}

vae_tensor vae_stepwise_norm(const vae_pass *pass, const vae_parameter *gamma, vae_tensor x) {
    kg_case *c = pass->c;
    vae_tensor t = unit_vectors(c, x);
    vae_replace(c, &t, vae_cast(c, t, x.dtype));

    vae_norm_step_args step = step_on(t);
    kg_grid grid = vae_grid(step.extent);
    step.scalar = sqrtf((float)x.channels);
    vae_norm_times_scalar(c, grid, step);
    step.gamma = vae_values(pass, gamma);
    vae_norm_times_gamma(c, grid, step);
    /* The model has no shift, but its code adds one of zero. */
    step.scalar = 0;
    vae_norm_plus_scalar(c, grid, step);
    return t;
}

vae_tensor vae_single_norm(const vae_pass *pass, const vae_parameter *gamma, vae_tensor x) {
    if (x.channels > VAE_NORM_MOST_CHANNELS) {
        return vae_stepwise_norm(pass, gamma, x);
    }
    vae_tensor out = vae_new(pass->c, x);
    vae_norm_args args = norm_args(x, out.data, vae_values(pass, gamma));
    vae_norm(pass->c, norm_grid(&args), args);
    return out;
}

static vae_tensor act_with_bias(const vae_pass *pass, const vae_parameter *gamma, vae_tensor x,
                                const void *bias) {
    kg_case *c = pass->c;
    if (x.channels > VAE_NORM_MOST_CHANNELS) {
        if (bias) {
            vae_add_bias(c, x, bias);
        }
        vae_tensor t = vae_stepwise_norm(pass, gamma, x);
        vae_replace(c, &t, vae_silu_of(c, t));
        return t;
    }
    vae_tensor out = vae_new(c, x);
    vae_norm_args args = norm_args(x, out.data, vae_values(pass, gamma));
    args.bias = bias;
    vae_norm_silu(c, norm_grid(&args), args);
    return out;
}

vae_tensor vae_single_act(const vae_pass *pass, const vae_parameter *gamma, vae_tensor x) {
    return act_with_bias(pass, gamma, x, NULL);
}

vae_tensor vae_single_act_after(const vae_pass *pass, const vae_conv *conv,
                                const vae_parameter *gamma, vae_tensor raw) {
    return act_with_bias(pass, gamma, raw, vae_values(pass, &conv->bias));
}
