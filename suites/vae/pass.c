#include "pass.h"

const void *vae_values(const vae_pass *pass, const vae_parameter *parameter) {
    return parameter->device[pass->form];
}

vae_tensor vae_parameter_tensor(const vae_parameter *parameter, vae_form form) {
    const int64_t *dims = parameter->shape.dims;
    kg_dtype dtype = form == VAE_WIDENED ? KG_F32 : parameter->host->dtype;
    return (vae_tensor){
        parameter->device[form], dtype, KG_CHANNELS_FIRST, dims[0], dims[1], dims[2], dims[3]};
}

void vae_give(kg_case *c, const char *name, vae_tensor x) {
    kg_shape shape = KG_SHAPE(x.batch, x.channels, x.height, x.width);
    kg_output(c, name, (kg_view){x.data, x.dtype, shape, x.layout});
}

vae_tensor vae_convolve(const vae_pass *pass, const vae_conv *conv, vae_tensor x, int64_t padding) {
    vae_tensor out = x;
    out.channels = conv->out_channels;
    out.height = (x.height + 2 * padding - conv->filter) / conv->stride + 1;
    out.width = (x.width + 2 * padding - conv->filter) / conv->stride + 1;
    out = vae_new(pass->c, out);
    kg_conv_args args = {
        .dtype = x.dtype,
        .layout = x.layout,
        .spatial_rank = 2,
        .batch = x.batch,
        .in_channels = x.channels,
        .out_channels = out.channels,
        .size = {x.height, x.width},
        .filter = {conv->filter, conv->filter},
        .stride = {conv->stride, conv->stride},
        .padding = {padding, padding},
        .x = x.data,
        .weight = vae_values(pass, &conv->weight),
        .out = out.data,
    };
    kg_conv(pass->c, &args);
    return out;
}

vae_tensor vae_convolve_same(const vae_pass *pass, const vae_conv *conv, vae_tensor x) {
    return vae_convolve(pass, conv, x, conv->filter / 2);
}

vae_tensor vae_library_conv(const vae_pass *pass, const vae_conv *conv, vae_tensor x) {
    vae_tensor out = vae_convolve_same(pass, conv, x);
    vae_add_bias(pass->c, out, vae_values(pass, &conv->bias));
    return out;
}

vae_tensor vae_attend(kg_case *c, vae_tensor qkv) {
    vae_tensor out = qkv;
    out.channels = qkv.channels / 3;
    out = vae_new(c, out);
    kg_attention_args args = {
        .dtype = qkv.dtype,
        .batch = qkv.batch,
        .tokens = qkv.height * qkv.width,
        .width = out.channels,
        .q = qkv.data,
        .k = vae_element_address(qkv, out.channels),
        .v = vae_element_address(qkv, 2 * out.channels),
        .row_stride = qkv.channels,
        .out = out.data,
    };
    kg_attention(c, &args);
    return out;
}

vae_tensor vae_stepwise_res(const vae_pass *pass, const vae_res *res, vae_tensor x) {
    kg_case *c = pass->c;
    const vae_blocks *blocks = pass->path->blocks;
    vae_tensor shortcut = res->has_skip ? blocks->conv(pass, &res->skip, x) : x;
    vae_tensor t = blocks->act(pass, &res->norm1, x);
    vae_replace(c, &t, blocks->conv(pass, &res->conv1, t));
    vae_replace(c, &t, blocks->act(pass, &res->norm2, t));
    vae_replace(c, &t, blocks->conv(pass, &res->conv2, t));
    vae_replace(c, &t, vae_sum(c, t, shortcut));
    if (res->has_skip) {
        kg_free(c, shortcut.data);
    }
    return t;
}

vae_tensor vae_run_first(const vae_pass *pass, const vae_conv *conv) {
    const vae_blocks *blocks = pass->path->blocks;
    vae_tensor input = vae_parameter_tensor(&pass->model->input, pass->form);
    if (blocks->layout == input.layout) {
        return blocks->conv(pass, conv, input);
    }
    vae_tensor x = vae_in_layout(pass->c, input, blocks->layout);
    vae_replace(pass->c, &x, blocks->conv(pass, conv, x));
    return x;
}

vae_tensor vae_run_res_blocks(const vae_pass *pass, const vae_level *level, int64_t count,
                              vae_tensor x) {
    vae_tensor t = pass->path->blocks->res(pass, &level->res[0], x);
    for (int64_t block = 1; block < count; block++) {
        vae_replace(pass->c, &t, pass->path->blocks->res(pass, &level->res[block], t));
    }
    return t;
}

static void end_stage(const vae_pass *pass, const char *name, vae_tensor x) {
    if (pass->gives_stages && pass->model->checks_stages) {
        vae_give(pass->c, name, x);
    }
}

void vae_run_mid(const vae_pass *pass, vae_tensor *x) {
    const vae_model *model = pass->model;
    const vae_blocks *blocks = pass->path->blocks;
    vae_replace(pass->c, x, blocks->res(pass, &model->mid_res[0], *x));
    vae_replace(pass->c, x, blocks->attention(pass, &model->mid_attention, *x));
    vae_replace(pass->c, x, blocks->res(pass, &model->mid_res[1], *x));
    end_stage(pass, "mid", *x);
}

void vae_run_levels(const vae_pass *pass, vae_tensor *x) {
    for (int number = 0; number < pass->model->config.levels; number++) {
        const vae_level *level = &pass->model->levels[number];
        vae_replace(pass->c, x, pass->path->level(pass, level, *x));
        end_stage(pass, level->name, *x);
    }
}

void vae_run_last(const vae_pass *pass, vae_tensor *x) {
    vae_replace(pass->c, x, pass->path->blocks->act(pass, &pass->model->norm_out, *x));
    vae_replace(pass->c, x, pass->path->finish(pass, *x));
}
