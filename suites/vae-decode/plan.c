/* Where `fused` folds an upsampling or pads the last convolution, and how far that may move it
 * from `optimized`. Sizes are doubles, since they are not yet known to be sane. */
#include <math.h>

#include "decoder.h"

static double pixels_of(const vae_model *model, const vae_level *level, int64_t border) {
    return (double)model->config.batch * (double)(level->height + border) *
           (double)(level->width + border);
}

/* The unfolded decoder holds at least this many elements at some time: in a level's first
 * convolution, or in the one after its upsampling. Nothing chosen here may need more. */
static double memory_allowance(const vae_model *model) {
    double most = 0;
    for (int number = 0; number < model->config.levels; number++) {
        const vae_level *level = &model->levels[number];
        const vae_res *res = &level->res[0];
        int64_t in = level->in_channels, out = res->conv1.out_channels;
        int64_t first = 2 * in + (res->has_skip ? 2 : 1) * out;
        int64_t last = level->resamples ? in + 8 * out : 0;
        most = fmax(most, pixels_of(model, level, 0) * (double)(first > last ? first : last));
    }
    return most;
}

/* The phases have one more row and column than the input, which a tiny image cannot repay. */
static void plan_fold(vae_model *model, vae_level *level, double allowance) {
    double channels = (double)level->conv.out_channels;
    double pixels = pixels_of(model, level, 0), bordered = pixels_of(model, level, 1);
    double filter = 16 * channels * channels, phases = 4 * bordered * channels;
    double held = pixels * (double)level->in_channels + phases +
                  fmax(pixels * channels + filter, 4 * pixels * channels);
    double saved_flops = 2 * channels * channels * (36 * pixels - 16 * bordered);
    level->folds = level->resamples && saved_flops > 0 && held <= allowance &&
                   fmax(filter, phases / (double)model->config.batch) <= VAE_MOST_IMAGE_ELEMENTS;
    model->cost.foldable_flops += level->folds ? saved_flops : 0;
}

/* Tensor cores take BF16 channels in eights. */
static void plan_padding(vae_model *model, double allowance) {
    const vae_level *last = &model->levels[model->config.levels - 1];
    int64_t in = model->conv_out.in_channels, out = model->conv_out.out_channels;
    int64_t padded = divide_up(out, PACK_SIZE) * PACK_SIZE;
    bool pads = model->config.dtype == KG_BF16 && in % PACK_SIZE == 0 && padded != out &&
                pixels_of(model, last, 0) * (double)(in + padded + out) <= allowance &&
                last->height * last->width * padded <= VAE_MOST_IMAGE_ELEMENTS;
    model->padded_channels = pads ? padded : 0;
}

/* What the two variants round independently, from the first step in which they differ. */
typedef struct {
    double stored, summed; /* in the case's dtype, and in FP32 */
} roundings;

enum { VARIANTS = 2, IN_ACT = 4, IN_CONV = 2 };

static void count_act(roundings *count, const vae_conv *next) {
    count->stored += VARIANTS * IN_ACT;
    count->summed += VARIANTS * (double)next->in_channels;
}

static void count_conv(roundings *count, const vae_conv *conv) {
    count->stored += VARIANTS * IN_CONV;
    count->summed += VARIANTS * (double)(conv->filter * conv->filter * conv->in_channels);
}

static void count_res(roundings *count, const vae_res *res) {
    count_act(count, &res->conv1);
    count_conv(count, &res->conv1);
    count_act(count, &res->conv2);
    count_conv(count, &res->conv2);
    if (res->has_skip) {
        count_conv(count, &res->skip);
    }
    count->stored += VARIANTS;
}

/* A rounding is off by an even share of up to one unit roundoff u, so its relative variance is at
 * most u^2 / 3. Independent ones add up. */
static double drift_of(roundings count, kg_dtype dtype) {
    double unit = dtype == KG_BF16 ? 0x1p-8 : 0x1p-24;
    return sqrt((count.stored * unit * unit + count.summed * 0x1p-48) / 3);
}

static void bound_drift(vae_model *model) {
    const vae_config *config = &model->config;
    roundings count = {0};
    for (int number = 0; number < config->levels; number++) {
        vae_level *level = &model->levels[number];
        bool apart = count.stored > 0;
        for (int block = 0; apart && block < config->res_blocks; block++) {
            count_res(&count, &level->res[block]);
        }
        if (level->folds || (apart && level->resamples)) {
            count_conv(&count, &level->conv);
            count.stored += VARIANTS + level->folds; /* the shortcut's sum, and the folded filter */
        }
        level->fused_drift = drift_of(count, config->dtype);
    }
    if (count.stored > 0) {
        count_act(&count, &model->conv_out);
    }
    /* A library may sum a padded convolution in another order. */
    if (count.stored > 0 || model->padded_channels) {
        count_conv(&count, &model->conv_out);
    }
    model->fused_drift = drift_of(count, config->dtype);
}

void decoder_plan_fused(vae_model *model) {
    double allowance = memory_allowance(model);
    for (int number = 0; number < model->config.levels; number++) {
        plan_fold(model, &model->levels[number], allowance);
    }
    plan_padding(model, allowance);
    bound_drift(model);
}
