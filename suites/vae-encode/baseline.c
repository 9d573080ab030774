/* The encoder as a framework runs it: channels-first, on the blocks of ../vae/baseline.c. */
#include "encoder.h"
#include "vae_resample.h"

/* The library pads both sides alike, so this lopsided border has to be a copy. */
static void downsample(const vae_pass *pass, const vae_conv *conv, vae_tensor *t) {
    kg_case *c = pass->c;
    kg_layout layout = t->layout;
    vae_replace(c, t, vae_padded(c, *t, (vae_border){.bottom = 1, .right = 1}));
    if (t->layout != layout) {
        vae_replace(c, t, vae_in_layout(c, *t, layout));
    }
    vae_replace(c, t, vae_convolve(pass, conv, *t, 0));
    vae_add_bias(c, *t, vae_values(pass, &conv->bias));
}

/* x as the last of `frames` frames, after empty ones. Each frame of a channel becomes a channel. */
static vae_tensor as_last_frame(kg_case *c, vae_tensor x, int64_t frames) {
    if (frames == 1) {
        return vae_clone(c, x);
    }
    vae_tensor clip = vae_padded(c, x, (vae_border){.top = (frames - 1) * x.height});
    clip.channels *= frames;
    clip.height = x.height;
    return clip;
}

/* The level's shortcut, channels-first. */
static vae_tensor average(kg_case *c, const vae_level *level, vae_tensor x) {
    vae_tensor groups = as_last_frame(c, x, level->time_factor);
    if (level->resamples || groups.layout != KG_CHANNELS_FIRST) {
        vae_replace(c, &groups, vae_blocks_to_channels(c, groups, level->resamples ? 2 : 1));
    }
    vae_tensor mean = groups;
    mean.channels /= level->group;
    mean = vae_new(c, mean);
    vae_extent extent = vae_extent_of(mean, mean.height * mean.width);
    vae_group_mean(c, vae_grid(extent),
                   (vae_group_mean_args){extent, mean.data, groups.data, (uint32_t)level->group});
    kg_free(c, groups.data);
    return mean;
}

vae_tensor encoder_stepwise_level(const vae_pass *pass, const vae_level *level, vae_tensor x) {
    vae_tensor t = vae_run_res_blocks(pass, level, pass->model->config.res_blocks, x);
    if (level->resamples) {
        downsample(pass, &level->conv, &t);
    }
    vae_tensor shortcut = average(pass->c, level, x);
    vae_add_to(pass->c, t, shortcut);
    kg_free(pass->c, shortcut.data);
    return t;
}

vae_tensor encoder_finish(const vae_pass *pass, vae_tensor x) {
    const vae_blocks *blocks = pass->path->blocks;
    vae_tensor t = blocks->conv(pass, &pass->model->conv_out, x);
    vae_replace(pass->c, &t, blocks->conv(pass, &pass->model->latent_conv, t));
    return t;
}

const vae_path encoder_baseline = {&vae_baseline_blocks, encoder_stepwise_level, encoder_finish};
