/* On the blocks of ../vae/fused.c. The shortcut and the clamp each take over a bias too.
 *
 * A 3x3 window on an image whose pixels were doubled covers only 2x2 of the original ones. So each
 * of the four phases of the output is a 2x2 convolution of the small image, whose taps are sums of
 * the filter's: 16 products for each 36. One call computes all four, as four times the channels. */
#include "decoder.h"
#include "vae_pointwise.h"

/* It replaces *t. The filter is folded at each call, by a kernel that takes the upsampling's place:
 * a kept one would add to every variant's peak memory. */
static void convolve_phases(const vae_pass *pass, const vae_conv *conv, vae_tensor *t) {
    kg_case *c = pass->c;
    vae_conv folded = {conv->in_channels, 4 * conv->out_channels, .filter = 2, .stride = 1};
    void *filter =
        kg_alloc(c, folded.out_channels * 4 * folded.in_channels, kg_dtype_bytes(t->dtype));
    vae_tensor taps = {NULL, t->dtype, KG_CHANNELS_LAST, 1, conv->in_channels, conv->out_channels,
                       1};
    vae_extent extent = vae_extent_of(taps, taps.channels);
    vae_fold_filter(c, vae_grid(extent),
                    (vae_upsample_args){extent, filter, vae_values(pass, &conv->weight)});
    folded.weight.device[pass->form] = filter;
    vae_replace(c, t, vae_convolve(pass, &folded, *t, 1));
    kg_free(c, filter);
}

static vae_tensor join_phases(const vae_pass *pass, const vae_level *level, vae_tensor phases,
                              vae_tensor x) {
    vae_tensor out =
        vae_new(pass->c, (vae_tensor){NULL, x.dtype, x.layout, x.batch, level->conv.out_channels,
                                      2 * x.height, 2 * x.width});
    vae_shortcut_args args =
        decoder_shortcut_args(level, out, vae_values(pass, &level->conv.bias), x);
    args.phases = phases.data;
    vae_join_phases_add(pass->c, vae_grid(args.extent), args);
    return out;
}

static vae_tensor run_level(const vae_pass *pass, const vae_level *level, vae_tensor x) {
    kg_case *c = pass->c;
    vae_tensor t = vae_run_res_blocks(pass, level, pass->model->config.res_blocks, x);
    if (level->folds) {
        convolve_phases(pass, &level->conv, &t);
        vae_replace(c, &t, join_phases(pass, level, t, x));
    } else if (level->resamples) {
        vae_replace(c, &t, decoder_upsample(c, t));
        vae_replace(c, &t, vae_convolve_same(pass, &level->conv, t));
        decoder_add_shortcut(c, level, t, vae_values(pass, &level->conv.bias), x);
    }
    return t;
}

static vae_tensor finish_padded(const vae_pass *pass, const vae_conv *conv, vae_tensor x) {
    vae_conv padded = *conv;
    padded.out_channels = pass->model->padded_channels;
    vae_tensor wide = vae_convolve_same(pass, &padded, x), image = wide;
    image.channels = conv->out_channels;
    image = vae_new(pass->c, image);
    vae_extent extent = vae_extent_of(image, vae_image_elements(image));
    vae_clamp_padded(
        pass->c, vae_grid(extent),
        (vae_pointwise_args){extent, image.data, wide.data, vae_values(pass, &conv->bias)});
    kg_free(pass->c, wide.data);
    return image;
}

static vae_tensor finish(const vae_pass *pass, vae_tensor x) {
    const vae_conv *conv_out = &pass->model->conv_out;
    if (pass->model->padded_channels) {
        return finish_padded(pass, conv_out, x);
    }
    vae_tensor image = vae_convolve_same(pass, conv_out, x);
    decoder_clamp(pass->c, image, vae_values(pass, &conv_out->bias));
    return image;
}

const vae_path decoder_fused = {&vae_fused_blocks, run_level, finish};
