#include "../vae/reference.h"

#include <math.h>
#include <stdlib.h>

#include "decoder.h"

static exact_tensor upsampled(kg_case *c, exact_tensor x) {
    exact_tensor out = exact_new(c, x.batch, x.channels, 2 * x.height, 2 * x.width);
    for (int64_t pixel = 0; pixel < exact_pixel_count(out); pixel++) {
        exact_position at = exact_position_of(out, pixel);
        memcpy(out.data + pixel * out.channels, exact_pixel(x, at.image, at.row / 2, at.column / 2),
               (size_t)x.channels * sizeof(double));
    }
    return out;
}

/* Each of x's channels is repeated, and the copies fill [channel, frame, row, column] in order. */
static void add_duplicates(exact_tensor t, exact_tensor x, int64_t frames) {
    int64_t repeats = t.channels * frames * 4 / x.channels;
    for (int64_t pixel = 0; pixel < exact_pixel_count(t); pixel++) {
        exact_position at = exact_position_of(t, pixel);
        const double *source = exact_pixel(x, at.image, at.row / 2, at.column / 2);
        for (int64_t channel = 0; channel < t.channels; channel++) {
            int64_t copy = ((channel * frames + frames - 1) * 2 + at.row % 2) * 2 + at.column % 2;
            t.data[pixel * t.channels + channel] += source[copy / repeats];
        }
    }
}

static void run_level(kg_case *c, const vae_model *model, const vae_level *level, exact_tensor *x) {
    exact_tensor t = exact_res_blocks(c, model, level, *x);
    if (level->resamples) {
        exact_replace(&t, upsampled(c, t));
        exact_conv(c, &level->conv, &t);
        add_duplicates(t, *x, level->time_factor);
    }
    exact_replace(x, t);
}

void decoder_reference(kg_case *c, const vae_model *model) {
    const vae_config *config = &model->config;
    int64_t scale = vae_scale(config);
    double *image = kg_expected(c, model->network->output,
                                KG_SHAPE(config->batch, config->image_channels,
                                         config->latent_h * scale, config->latent_w * scale));
    exact_tensor x = exact_input(c, &model->input);
    exact_conv(c, &model->latent_conv, &x);
    exact_conv(c, &model->conv_in, &x);
    exact_mid(c, model, &x);
    exact_expect(c, "mid", x);
    for (int number = 0; number < config->levels; number++) {
        run_level(c, model, &model->levels[number], &x);
        exact_expect(c, model->levels[number].name, x);
    }
    exact_act(&model->norm_out, &x);
    exact_conv(c, &model->conv_out, &x);
    for (int64_t i = 0; i < exact_pixel_count(x) * x.channels; i++) {
        x.data[i] = fmin(fmax(x.data[i], -1), 1);
    }
    exact_store(x, image);
    free(x.data);
}
