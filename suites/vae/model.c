#include "model.h"

#include <math.h>
#include <stdio.h>

int64_t vae_scale(const vae_config *config) {
    return (int64_t)1 << (config->levels - 1);
}

static void join(char name[VAE_NAME_BYTES], const char *first, const char *second) {
    snprintf(name, VAE_NAME_BYTES, "%.31s%.15s", first, second);
}

static void add_parameter(vae_model *model, vae_parameter *parameter, const char *layer,
                          const char *suffix, kg_shape shape, kg_fill fill) {
    *parameter = (vae_parameter){.shape = shape, .fill = fill, .next = model->parameters};
    join(parameter->name, layer, suffix);
    model->parameters = parameter;

    double elements = 1;
    for (int axis = 0; axis < shape.rank; axis++) {
        elements *= (double)shape.dims[axis];
    }
    model->cost.parameter_elements += elements;
}

static double batch_pixels(const vae_builder *builder) {
    return (double)builder->model->config.batch * (double)builder->height * (double)builder->width;
}

vae_builder vae_begin(vae_model *model, const char *input, kg_shape shape, kg_fill fill) {
    model->cost = (vae_cost){0};
    model->parameters = NULL;
    add_parameter(model, &model->input, input, "", shape, fill);
    return (vae_builder){model, shape.dims[1], shape.dims[2], shape.dims[3]};
}

void vae_note_activation(vae_builder *builder, int64_t channels, int64_t height, int64_t width) {
    double *largest = &builder->model->cost.largest_image_elements;
    *largest = fmax(*largest, (double)channels * (double)height * (double)width);
}

void vae_add_conv(vae_builder *builder, vae_conv *conv, const char *prefix, const char *name,
                  int64_t out_channels, int64_t filter, int64_t stride) {
    vae_model *model = builder->model;
    int64_t in_channels = builder->channels;
    double taps = (double)(in_channels * filter * filter);
    double bound = sqrt(3 / taps); /* keeps the variance */
    char layer[VAE_NAME_BYTES];
    join(layer, prefix, name);

    *conv = (vae_conv){in_channels, out_channels, filter, stride};
    add_parameter(model, &conv->weight, layer, ".weight",
                  KG_SHAPE(out_channels, in_channels, filter, filter),
                  KG_UNIFORM(-bound, bound, KG_BF16));
    add_parameter(model, &conv->bias, layer, ".bias", KG_SHAPE(out_channels),
                  KG_UNIFORM(-0.1, 0.1, KG_BF16));
    conv->weight.is_spatial_filter = filter > 1;

    vae_note_activation(builder, in_channels, builder->height + filter - 1,
                        builder->width + filter - 1);
    model->cost.conv_in_elements += batch_pixels(builder) * (double)in_channels;
    *builder =
        (vae_builder){model, out_channels, builder->height / stride, builder->width / stride};
    vae_note_activation(builder, out_channels, builder->height, builder->width);
    model->cost.conv_out_elements += batch_pixels(builder) * (double)out_channels;
    model->cost.flops += 2 * taps * batch_pixels(builder) * (double)out_channels;
}

void vae_add_norm(vae_builder *builder, vae_parameter *gamma, const char *prefix,
                  const char *name) {
    char layer[VAE_NAME_BYTES];
    join(layer, prefix, name);
    add_parameter(builder->model, gamma, layer, ".gamma", KG_SHAPE(builder->channels),
                  KG_UNIFORM(0.5, 1.5, KG_BF16));
}

static void add_res(vae_builder *builder, vae_res *res, const char *stage, int number,
                    int64_t out_channels) {
    char prefix[VAE_NAME_BYTES];
    snprintf(prefix, sizeof prefix, "%.15s.res%d", stage, number);
    res->has_skip = builder->channels != out_channels;
    if (res->has_skip) {
        vae_builder branch = *builder;
        vae_add_conv(&branch, &res->skip, prefix, ".skip", out_channels, 1, 1);
    }
    vae_add_norm(builder, &res->norm1, prefix, ".norm1");
    vae_add_conv(builder, &res->conv1, prefix, ".conv1", out_channels, 3, 1);
    vae_add_norm(builder, &res->norm2, prefix, ".norm2");
    vae_add_conv(builder, &res->conv2, prefix, ".conv2", out_channels, 3, 1);
}

static void add_attention(vae_builder *builder, vae_attention *attention, const char *prefix) {
    int64_t channels = builder->channels;
    vae_add_norm(builder, &attention->norm, prefix, ".norm");
    vae_add_conv(builder, &attention->qkv, prefix, ".qkv", 3 * channels, 1, 1);
    double tokens = (double)builder->height * (double)builder->width;
    builder->model->cost.flops += 4 * batch_pixels(builder) * tokens * (double)channels;
    builder->channels = channels;
    vae_add_conv(builder, &attention->proj, prefix, ".proj", channels, 1, 1);
}

void vae_add_mid(vae_builder *builder) {
    vae_model *model = builder->model;
    add_res(builder, &model->mid_res[0], "mid", 0, builder->channels);
    add_attention(builder, &model->mid_attention, "mid.attn");
    add_res(builder, &model->mid_res[1], "mid", 1, builder->channels);
}

vae_level *vae_add_level(vae_builder *builder, const char *stem, int number, int64_t out_channels) {
    const vae_config *config = &builder->model->config;
    vae_level *level = &builder->model->levels[number];
    snprintf(level->name, sizeof level->name, "%s%d", stem, number);
    level->in_channels = builder->channels;
    level->height = builder->height;
    level->width = builder->width;
    level->resamples = number < config->levels - 1;
    level->time_factor = config->time_factors[number];
    for (int block = 0; block < config->res_blocks; block++) {
        add_res(builder, &level->res[block], level->name, block, out_channels);
    }
    return level;
}
