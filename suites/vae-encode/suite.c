/* The Qwen-Image 2.1 VAE's encoder, from an RGBA image to the latent's mean and log-variance, with
 * and without SGLang's quality-gated channels-last fast path. */
#include <inttypes.h>

#include "encoder.h"

static void add_level(kg_case *c, vae_builder *builder, int number) {
    const vae_config *config = &builder->model->config;
    int64_t in_frames = builder->channels * config->time_factors[number];
    int64_t out_channels = config->base_dim * config->dim_mult[number];
    vae_note_activation(builder, in_frames, builder->height, builder->width);
    vae_level *level = vae_add_level(builder, "down", number, out_channels);
    if (level->resamples) {
        vae_add_conv(builder, &level->conv, level->name, ".conv", out_channels, 3, 2);
    }

    int64_t terms = in_frames * (level->resamples ? 4 : 1);
    level->group = terms / out_channels;
    if (terms % out_channels != 0) {
        kg_reject(c,
                  "dim_mult and time_factors do not suit %s: its shortcut cannot share %" PRId64
                  " values evenly among %" PRId64 " channels",
                  level->name, terms, out_channels);
    }
}

static void describe(kg_case *c, vae_model *model) {
    const vae_config *config = &model->config;
    int64_t scale = vae_scale(config);
    kg_shape image = KG_SHAPE(config->batch, config->image_channels, config->latent_h * scale,
                              config->latent_w * scale);
    vae_builder builder = vae_begin(model, "image", image, KG_UNIFORM(-1, 1, KG_BF16));
    vae_add_conv(&builder, &model->conv_in, "", "conv_in", config->base_dim, 3, 1);
    for (int number = 0; number < config->levels; number++) {
        add_level(c, &builder, number);
    }
    vae_add_mid(&builder);
    vae_add_norm(&builder, &model->norm_out, "", "norm_out");
    vae_add_conv(&builder, &model->conv_out, "", "conv_out", 2 * config->z_dim, 3, 1);
    vae_add_conv(&builder, &model->latent_conv, "", "quant", 2 * config->z_dim, 1, 1);
}

static vae_tensor forward(const vae_pass *pass) {
    vae_tensor x = vae_run_first(pass, &pass->model->conv_in);
    vae_run_levels(pass, &x);
    vae_run_mid(pass, &x);
    vae_run_last(pass, &x);
    return x;
}

static const vae_network encoder = {
    .output = "moments",
    .height_param = "image_h",
    .width_param = "image_w",
    .channels_param = "in_channels",
    .sized_by_image = true,
    .bf16_tolerance = {.rel_l2 = 6e-2},
    .describe = describe,
    .forward = forward,
    .lossless = &encoder_baseline,
    .float64_reference = encoder_reference,
};

static void *setup(kg_case *c) {
    return vae_setup(c, &encoder);
}

static void run_optimized(kg_case *c, void *state) {
    vae_run_gated(c, state, &encoder_optimized);
}

static void run_fused(kg_case *c, void *state) {
    vae_run_gated(c, state, &encoder_fused);
}

static const kg_param params[] = {
    {"image_h", KG_PARAM_INTEGER, "32", "1024", 1, 65536, "the image's height"},
    {"image_w", KG_PARAM_INTEGER, "48", "1024", 1, 65536, "the image's width"},
    {"in_channels", KG_PARAM_INTEGER, "4", "4", 1, 1024, "the image's channels"},
    VAE_SHARED_PARAMS("96", "2", "1,2,2,2"),
    {0},
};

const char *const vae_encode_medium[] = {"image_h=192", "image_w=192", "base_dim=32", NULL};

static const kg_variant variants[] = {
    {"baseline", "NCHW, with explicit padding, FP32 copies and separate norm and SiLU",
     vae_run_baseline},
    {"optimized", "NHWC, with the library's padding and one kernel for norm and SiLU",
     run_optimized, vae_reorder_weights},
    {"fused", "biases, the downsampling's border and the shortcut folded into other passes",
     run_fused, vae_reorder_weights},
    {0},
};

const kg_suite vae_encode_suite = {
    .interface_version = KG_INTERFACE_VERSION,
    .name = "vae-encode",
    .summary = "a channels-last fast path for the Qwen-Image 2.1 VAE encoder",
    .params = params,
    .variants = variants,
    .setup = setup,
    .reference = vae_reference,
    .tolerance = vae_tolerance,
    .verify_also = "dtype=fp32",
    .published =
        {
            .source = VAE_PUBLISHED_SOURCE,
            .hardware = "NVIDIA A800",
            .result = "edit encoding at 1024x1024 went from 259 to 240 ms. That stage runs the "
                      "prompt encoder too; no time or time shares were given for the VAE encoder "
                      "alone",
        },
};
