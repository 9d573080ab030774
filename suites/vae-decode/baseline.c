/* The decoder as a framework runs it: channels-first, on the blocks of ../vae/baseline.c. */
#include "decoder.h"

vae_tensor decoder_stepwise_level(const vae_pass *pass, const vae_level *level, vae_tensor x) {
    kg_case *c = pass->c;
    vae_tensor t = vae_run_res_blocks(pass, level, pass->model->config.res_blocks, x);
    if (level->resamples) {
        vae_replace(c, &t, decoder_upsample(c, t));
        vae_replace(c, &t, vae_library_conv(pass, &level->conv, t));
        decoder_add_shortcut(c, level, t, NULL, x);
    }
    return t;
}

vae_tensor decoder_stepwise_finish(const vae_pass *pass, vae_tensor x) {
    vae_tensor image = pass->path->blocks->conv(pass, &pass->model->conv_out, x);
    decoder_clamp(pass->c, image, NULL);
    return image;
}

const vae_path decoder_baseline = {&vae_baseline_blocks, decoder_stepwise_level,
                                   decoder_stepwise_finish};
