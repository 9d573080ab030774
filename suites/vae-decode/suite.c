/* The Qwen-Image 2.1 VAE's decoder, from a latent to an RGBA image, with and without SGLang's
 * quality-gated channels-last fast path. */
#include <inttypes.h>
#include <math.h>

#include "decoder.h"

static void add_level(kg_case *c, vae_builder *builder, int number) {
    const vae_config *config = &builder->model->config;
    int64_t in_channels = builder->channels;
    int64_t out_channels = config->base_dim * config->dim_mult[config->levels - 1 - number];
    vae_level *level = vae_add_level(builder, "up", number, out_channels);
    if (!level->resamples) {
        return;
    }
    builder->height *= 2;
    builder->width *= 2;
    vae_add_conv(builder, &level->conv, level->name, ".conv", out_channels, 3, 1);

    int64_t positions = 4 * level->time_factor * out_channels;
    level->group = positions / in_channels;
    if (positions % in_channels != 0) {
        kg_reject(c,
                  "dim_mult and time_factors do not suit %s: its shortcut cannot spread %" PRId64
                  " channels evenly over %" PRId64 " positions",
                  level->name, in_channels, positions);
    }
}

static void describe(kg_case *c, vae_model *model) {
    const vae_config *config = &model->config;
    vae_builder builder = vae_begin(
        model, "z", KG_SHAPE(config->batch, config->z_dim, config->latent_h, config->latent_w),
        KG_NORMAL(0, 1, KG_BF16));
    vae_add_conv(&builder, &model->latent_conv, "", "post", config->z_dim, 1, 1);
    vae_add_conv(&builder, &model->conv_in, "", "conv_in",
                 config->base_dim * config->dim_mult[config->levels - 1], 3, 1);
    vae_add_mid(&builder);
    for (int number = 0; number < config->levels; number++) {
        add_level(c, &builder, number);
    }
    vae_add_norm(&builder, &model->norm_out, "", "norm_out");
    vae_add_conv(&builder, &model->conv_out, "", "conv_out", config->image_channels, 3, 1);
    /* Half the variance, so that the clamp hides few pixels. */
    model->conv_out.weight.fill.a *= sqrt(0.5);
    model->conv_out.weight.fill.b *= sqrt(0.5);
    decoder_plan_fused(model);
}

static vae_tensor forward(const vae_pass *pass) {
    vae_tensor x = vae_run_first(pass, &pass->model->latent_conv);
    vae_replace(pass->c, &x, pass->path->blocks->conv(pass, &pass->model->conv_in, x));
    vae_run_mid(pass, &x);
    vae_run_levels(pass, &x);
    vae_run_last(pass, &x);
    return x;
}

static const vae_network decoder = {
    .output = "image",
    .height_param = "latent_h",
    .width_param = "latent_w",
    .channels_param = "out_channels",
    .bf16_tolerance = {.rel_l2 = 8e-2, .image_range = 2, .psnr_db = 39, .ssim = 0.997},
    .describe = describe,
    .forward = forward,
    .lossless = &decoder_baseline,
    .float64_reference = decoder_reference,
};

static void *setup(kg_case *c) {
    return vae_setup(c, &decoder);
}

static void run_optimized(kg_case *c, void *state) {
    vae_run_gated(c, state, &decoder_optimized);
}

static void run_fused(kg_case *c, void *state) {
    vae_run_gated(c, state, &decoder_fused);
}

static const kg_param params[] = {
    {"latent_h", KG_PARAM_INTEGER, "2", "64", 1, 4096, "the latent's height"},
    {"latent_w", KG_PARAM_INTEGER, "3", "64", 1, 4096, "the latent's width"},
    {"out_channels", KG_PARAM_INTEGER, "4", "4", 1, 1024, "the image's channels"},
    VAE_SHARED_PARAMS("144", "3", "2,2,2,1"),
    {0},
};

const char *const vae_decode_medium[] = {"latent_h=8", "latent_w=8", "base_dim=32", NULL};

static const kg_variant variants[] = {
    {"baseline", "NCHW, with explicit padding, FP32 copies and separate norm and SiLU",
     vae_run_baseline},
    {"optimized", "NHWC, with the library's padding and one kernel for norm and SiLU",
     run_optimized, vae_reorder_weights},
    {"fused", "biases folded into the next pass, and each upsampling into its convolution",
     run_fused, vae_reorder_weights},
    {0},
};

const kg_suite vae_decode_suite = {
    .interface_version = KG_INTERFACE_VERSION,
    .name = "vae-decode",
    .summary = "a channels-last fast path for the Qwen-Image 2.1 VAE decoder",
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
            .result = "a 1024x1024 decode went from 181 to 128 ms (RTX 4090: 246 to 172 ms) with "
                      "1.0 GB less peak memory, at PSNR 43.1 dB and SSIM 0.9988. Time before: "
                      "convolutions 52%, transposes 13%, bias adds 8%. After: convolutions 67%, "
                      "bias adds 10%, fused norm 5%",
            .speedup = 181.0 / 128,
        },
};
