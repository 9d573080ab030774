#include "reference.h"

#include <math.h>
#include <stdlib.h>

exact_tensor exact_new(kg_case *c, int64_t batch, int64_t channels, int64_t height, int64_t width) {
    exact_tensor x = {NULL, batch, channels, height, width};
    if (kg_ok(c)) {
        x.data = calloc((size_t)(batch * channels * height * width), sizeof(double));
        if (!x.data) {
            kg_skip(c, "the host has too little memory for the float64 reference");
        }
    }
    return x;
}

void exact_replace(exact_tensor *x, exact_tensor next) {
    free(x->data);
    *x = next;
}

int64_t exact_pixel_count(exact_tensor x) {
    return x.data ? x.batch * x.height * x.width : 0;
}

exact_position exact_position_of(exact_tensor x, int64_t pixel) {
    return (exact_position){pixel / x.width / x.height, pixel / x.width % x.height,
                            pixel % x.width};
}

double *exact_pixel(exact_tensor x, int64_t image, int64_t row, int64_t column) {
    return x.data + ((image * x.height + row) * x.width + column) * x.channels;
}

static int64_t element_count(exact_tensor x) {
    return exact_pixel_count(x) * x.channels;
}

static int64_t channels_first_index(exact_tensor x, int64_t index) {
    int64_t plane = x.height * x.width, pixel = index / x.channels;
    return (pixel / plane * x.channels + index % x.channels) * plane + pixel % plane;
}

exact_tensor exact_input(kg_case *c, const vae_parameter *input) {
    const int64_t *dims = input->shape.dims;
    exact_tensor x = exact_new(c, dims[0], dims[1], dims[2], dims[3]);
    for (int64_t i = 0; i < element_count(x); i++) {
        x.data[i] = kg_tensor_get(input->host, channels_first_index(x, i));
    }
    return x;
}

void exact_store(exact_tensor x, double *expected) {
    for (int64_t i = 0; expected && i < element_count(x); i++) {
        expected[channels_first_index(x, i)] = x.data[i];
    }
}

void exact_expect(kg_case *c, const char *name, exact_tensor x) {
    exact_store(x, kg_expected(c, name, KG_SHAPE(x.batch, x.channels, x.height, x.width)));
}

static exact_tensor copy_of(kg_case *c, exact_tensor x) {
    exact_tensor copy = exact_new(c, x.batch, x.channels, x.height, x.width);
    if (copy.data && x.data) {
        memcpy(copy.data, x.data, (size_t)element_count(x) * sizeof(double));
    }
    return copy;
}

static void add_and_free(exact_tensor x, exact_tensor addend) {
    for (int64_t i = 0; addend.data && i < element_count(x); i++) {
        x.data[i] += addend.data[i];
    }
    free(addend.data);
}

/* Two sums, so that each addition need not wait for the last. */
static double dot(const double *a, const double *b, int64_t count) {
    double even = count % 2 ? a[count - 1] * b[count - 1] : 0, odd = 0;
    for (int64_t i = 0; i + 1 < count; i += 2) {
        even += a[i] * b[i];
        odd += a[i + 1] * b[i + 1];
    }
    return even + odd;
}

static double correlate(const vae_conv *conv, exact_tensor filter, exact_tensor x,
                        exact_position at) {
    int64_t before = conv->stride == 1 ? conv->filter / 2 : 0;
    double sum = 0;
    for (int64_t i = 0; i < conv->filter; i++) {
        for (int64_t j = 0; j < conv->filter; j++) {
            int64_t row = at.row * conv->stride + i - before;
            int64_t column = at.column * conv->stride + j - before;
            if (row >= 0 && row < x.height && column >= 0 && column < x.width) {
                sum += dot(exact_pixel(filter, 0, i, j), exact_pixel(x, at.image, row, column),
                           x.channels);
            }
        }
    }
    return sum;
}

void exact_conv(kg_case *c, const vae_conv *conv, exact_tensor *x) {
    exact_tensor filter = exact_new(c, 1, conv->in_channels, conv->filter, conv->filter);
    exact_tensor out = exact_new(c, x->batch, conv->out_channels, x->height / conv->stride,
                                 x->width / conv->stride);
    int64_t taps = element_count(filter);
    for (int64_t channel = 0; out.data && channel < out.channels; channel++) {
        for (int64_t i = 0; i < taps; i++) {
            filter.data[i] =
                kg_tensor_get(conv->weight.host, channel * taps + channels_first_index(filter, i));
        }
        double bias = kg_tensor_get(conv->bias.host, channel);
        for (int64_t pixel = 0; pixel < exact_pixel_count(out); pixel++) {
            out.data[pixel * out.channels + channel] =
                bias + correlate(conv, filter, *x, exact_position_of(out, pixel));
        }
    }
    free(filter.data);
    exact_replace(x, out);
}

static void normalise(const vae_parameter *gamma, exact_tensor x) {
    for (int64_t pixel = 0; pixel < exact_pixel_count(x); pixel++) {
        double *values = x.data + pixel * x.channels;
        double length = fmax(sqrt(dot(values, values, x.channels)), 1e-12);
        for (int64_t channel = 0; channel < x.channels; channel++) {
            values[channel] *=
                sqrt((double)x.channels) / length * kg_tensor_get(gamma->host, channel);
        }
    }
}

void exact_act(const vae_parameter *gamma, exact_tensor *x) {
    normalise(gamma, *x);
    for (int64_t i = 0; i < element_count(*x); i++) {
        x->data[i] /= 1 + exp(-x->data[i]);
    }
}

static void run_res(kg_case *c, const vae_res *res, exact_tensor *x) {
    exact_tensor shortcut = copy_of(c, *x);
    if (res->has_skip) {
        exact_conv(c, &res->skip, &shortcut);
    }
    exact_act(&res->norm1, x);
    exact_conv(c, &res->conv1, x);
    exact_act(&res->norm2, x);
    exact_conv(c, &res->conv2, x);
    add_and_free(*x, shortcut);
}

/* `image` holds q, k and v side by side for each token; `weights` has room for one a token. */
static void attend(const double *image, int64_t tokens, int64_t width, const double *query,
                   double *weights, double *out) {
    double largest = -INFINITY, total = 0;
    for (int64_t token = 0; token < tokens; token++) {
        const double *key = image + (3 * token + 1) * width;
        weights[token] = dot(query, key, width) / sqrt((double)width);
        largest = fmax(largest, weights[token]);
    }
    for (int64_t token = 0; token < tokens; token++) {
        weights[token] = exp(weights[token] - largest);
        total += weights[token];
    }
    for (int64_t token = 0; token < tokens; token++) {
        const double *value = image + (3 * token + 2) * width;
        for (int64_t i = 0; i < width; i++) {
            out[i] += weights[token] / total * value[i];
        }
    }
}

static void run_attention(kg_case *c, const vae_attention *block, exact_tensor *x) {
    exact_tensor shortcut = copy_of(c, *x);
    normalise(&block->norm, *x);
    exact_conv(c, &block->qkv, x);

    int64_t tokens = x->height * x->width;
    exact_tensor weights = exact_new(c, 1, 1, 1, tokens);
    exact_tensor out = exact_new(c, x->batch, shortcut.channels, x->height, x->width);
    for (int64_t pixel = 0; pixel < exact_pixel_count(out); pixel++) {
        attend(exact_pixel(*x, pixel / tokens, 0, 0), tokens, out.channels,
               x->data + pixel * x->channels, weights.data, out.data + pixel * out.channels);
    }
    free(weights.data);
    exact_replace(x, out);

    exact_conv(c, &block->proj, x);
    add_and_free(*x, shortcut);
}

void exact_mid(kg_case *c, const vae_model *model, exact_tensor *x) {
    run_res(c, &model->mid_res[0], x);
    run_attention(c, &model->mid_attention, x);
    run_res(c, &model->mid_res[1], x);
}

exact_tensor exact_res_blocks(kg_case *c, const vae_model *model, const vae_level *level,
                              exact_tensor x) {
    exact_tensor t = copy_of(c, x);
    for (int64_t block = 0; block < model->config.res_blocks; block++) {
        run_res(c, &level->res[block], &t);
    }
    return t;
}
