/* On the blocks of ../vae/fused.c. The shortcut and the clamp each take over a bias too. */
#include "decoder.h"

static vae_tensor run_level(const vae_pass *pass, const vae_level *level, vae_tensor x) {
    kg_case *c = pass->c;
    vae_tensor t = vae_run_res_blocks(pass, level, pass->model->config.res_blocks, x);
    if (level->resamples) {
        vae_replace(c, &t, decoder_upsample(c, t));
        vae_replace(c, &t, vae_convolve_same(pass, &level->conv, t));
        decoder_add_shortcut(c, level, t, vae_values(pass, &level->conv.bias), x);
    }
    return t;
}

static vae_tensor finish(const vae_pass *pass, vae_tensor x) {
    const vae_conv *conv_out = &pass->model->conv_out;
    vae_tensor image = vae_convolve_same(pass, conv_out, x);
    decoder_clamp(pass->c, image, vae_values(pass, &conv_out->bias));
    return image;
}

const vae_path decoder_fused = {&vae_fused_blocks, run_level, finish};
