/* The fast path's blocks with each convolution's bias left to the pass that reads it next. Every
 * rounding stays where it was, so the results keep their bits. */
#include "fused.h"

#include "norm.h"
#include "vae_pointwise.h"

static vae_residual_args residual_args(const vae_pass *pass, const vae_conv *conv, vae_tensor raw,
                                       vae_tensor shortcut) {
    return (vae_residual_args){
        .extent = vae_extent_of(raw, vae_image_elements(raw)),
        .out = raw.data,
        .x = raw.data,
        .bias = vae_values(pass, &conv->bias),
        .shortcut = shortcut.data,
    };
}

static vae_tensor padded_sum(kg_case *c, vae_residual_args args, vae_tensor like) {
    like.height++;
    like.width++;
    vae_tensor out = vae_new(c, like);
    args.extent = vae_extent_of(out, out.channels);
    args.out = out.data;
    vae_residual_add_padded(c, vae_grid(args.extent), args);
    return out;
}

static vae_tensor run_res(const vae_pass *pass, const vae_res *res, vae_tensor x, bool pads) {
    kg_case *c = pass->c;
    vae_tensor t = vae_single_act(pass, &res->norm1, x);
    vae_replace(c, &t, vae_convolve_same(pass, &res->conv1, t));
    vae_replace(c, &t, vae_single_act_after(pass, &res->conv1, &res->norm2, t));
    vae_replace(c, &t, vae_convolve_same(pass, &res->conv2, t));

    /* Last, so that it is not held while the wide tensors above are. */
    vae_tensor shortcut = res->has_skip ? vae_convolve_same(pass, &res->skip, x) : x;
    vae_residual_args args = residual_args(pass, &res->conv2, t, shortcut);
    args.shortcut_bias = res->has_skip ? vae_values(pass, &res->skip.bias) : NULL;
    if (pads) {
        vae_replace(c, &t, padded_sum(c, args, t));
    } else {
        vae_residual_add(c, vae_grid(args.extent), args);
    }
    if (res->has_skip) {
        kg_free(c, shortcut.data);
    }
    return t;
}

static vae_tensor fused_res(const vae_pass *pass, const vae_res *res, vae_tensor x) {
    return run_res(pass, res, x, false);
}

vae_tensor vae_fused_res_padded(const vae_pass *pass, const vae_res *res, vae_tensor x) {
    return run_res(pass, res, x, true);
}

static vae_tensor attention(const vae_pass *pass, const vae_attention *block, vae_tensor x) {
    kg_case *c = pass->c;
    vae_tensor t = vae_single_norm(pass, &block->norm, x);
    vae_replace(c, &t, vae_library_conv(pass, &block->qkv, t));
    vae_replace(c, &t, vae_attend(c, t));
    vae_replace(c, &t, vae_convolve_same(pass, &block->proj, t));
    vae_residual_args args = residual_args(pass, &block->proj, t, x);
    vae_residual_add(c, vae_grid(args.extent), args);
    return t;
}

const vae_blocks vae_fused_blocks = {KG_CHANNELS_LAST, vae_library_conv, vae_single_act, fused_res,
                                     attention};
