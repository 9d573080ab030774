#include "../vae/reference.h"

#include <stdlib.h>

#include "encoder.h"

/* A block of x, as the last frame after empty ones, is laid out as [channel, frame, row, column].
 * Equal runs of that are averaged. */
static void add_averages(exact_tensor t, exact_tensor x, int64_t frames) {
    int64_t side = x.height / t.height;
    int64_t group = x.channels * frames * side * side / t.channels;
    for (int64_t pixel = 0; t.data && pixel < exact_pixel_count(x); pixel++) {
        exact_position at = exact_position_of(x, pixel);
        double *target = exact_pixel(t, at.image, at.row / side, at.column / side);
        for (int64_t channel = 0; channel < x.channels; channel++) {
            int64_t frame = channel * frames + frames - 1;
            int64_t term = (frame * side + at.row % side) * side + at.column % side;
            target[term / group] += x.data[pixel * x.channels + channel] / (double)group;
        }
    }
}

static void run_level(kg_case *c, const vae_model *model, const vae_level *level, exact_tensor *x) {
    exact_tensor t = exact_res_blocks(c, model, level, *x);
    if (level->resamples) {
        exact_conv(c, &level->conv, &t);
    }
    add_averages(t, *x, level->time_factor);
    exact_replace(x, t);
}

void encoder_reference(kg_case *c, const vae_model *model) {
    const vae_config *config = &model->config;
    double *moments =
        kg_expected(c, model->network->output,
                    KG_SHAPE(config->batch, 2 * config->z_dim, config->latent_h, config->latent_w));
    exact_tensor x = exact_input(c, &model->input);
    exact_conv(c, &model->conv_in, &x);
    for (int number = 0; number < config->levels; number++) {
        run_level(c, model, &model->levels[number], &x);
        exact_expect(c, model->levels[number].name, x);
    }
    exact_mid(c, model, &x);
    exact_expect(c, "mid", x);
    exact_act(&model->norm_out, &x);
    exact_conv(c, &model->conv_out, &x);
    exact_conv(c, &model->latent_conv, &x);
    exact_store(x, moments);
    free(x.data);
}
