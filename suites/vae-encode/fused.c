/* On the blocks of ../vae/fused.c, and channels-last throughout. A level's last residual pass also
 * writes the downsampling's border, and one kernel averages the shortcut, adds it and adds the
 * downsampling's bias. */
#include "../vae/fused.h"

#include "encoder.h"
#include "vae_resample.h"

/* The level's res blocks and its downsampling, without that convolution's bias. */
static vae_tensor downsampled_raw(const vae_pass *pass, const vae_level *level, vae_tensor x) {
    int64_t last = pass->model->config.res_blocks - 1;
    vae_tensor t;
    if (last == 0) {
        t = vae_fused_res_padded(pass, &level->res[last], x);
    } else {
        t = vae_run_res_blocks(pass, level, last, x);
        vae_replace(pass->c, &t, vae_fused_res_padded(pass, &level->res[last], t));
    }
    vae_replace(pass->c, &t, vae_convolve(pass, &level->conv, t, 0));
    return t;
}

static vae_tensor run_level(const vae_pass *pass, const vae_level *level, vae_tensor x) {
    vae_tensor t = level->resamples
                       ? downsampled_raw(pass, level, x)
                       : vae_run_res_blocks(pass, level, pass->model->config.res_blocks, x);
    vae_shortcut_args args = {
        .extent = vae_extent_of(t, t.channels),
        .out = t.data,
        .bias = level->resamples ? vae_values(pass, &level->conv.bias) : NULL,
        .x = x.data,
        .x_channels = (uint32_t)x.channels,
        .time_factor = (uint32_t)level->time_factor,
        .space_factor = level->resamples ? 2 : 1,
        .group = divisor_of(level->group),
    };
    vae_average_add_channels_last(pass->c, vae_grid(args.extent), args);
    return t;
}

const vae_path encoder_fused = {&vae_fused_blocks, run_level, encoder_finish};
