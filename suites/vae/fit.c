#include "fit.h"

#include <inttypes.h>
#include <stdio.h>

#include "network.h"

/* A run makes some tens of passes. What a skip proposes is well inside the limit. */
#define LONGEST_PASS_SECONDS 5.0
#define PROPOSED_PASS_SECONDS 1.0
#define MOST_FLOAT64_EFFORT 5e10
/* The passes between two convolutions take about as long, for each element, as this much GEMM. */
#define FLOPS_PER_ACTIVATION_ELEMENT 1000
/* In units of the largest activation: a res block's tensors, the library's transposed copies and
 * what the arena caches. */
#define ACTIVATIONS_HELD 8

enum { TEXT_BYTES = 200 };

static double effort(const vae_cost *cost) {
    return cost->flops + FLOPS_PER_ACTIVATION_ELEMENT * cost->conv_out_elements;
}

bool vae_suits_float64(const vae_cost *cost) {
    return effort(cost) <= MOST_FLOAT64_EFFORT;
}

/* Parameters are held on the host, as loaded and reordered. The reference runs in FP32. */
static double needed_bytes(const vae_model *model) {
    double parameter_bytes = (double)(3 * kg_dtype_bytes(model->config.dtype) + sizeof(float));
    double largest = (double)model->config.batch * model->cost.largest_image_elements;
    return model->cost.parameter_elements * parameter_bytes +
           ACTIVATIONS_HELD * largest * sizeof(float);
}

static bool fits(const vae_model *model, kg_capacity device, double most_seconds,
                 char reason[TEXT_BYTES]) {
    double seconds = effort(&model->cost) / device.flops;
    if (needed_bytes(model) > (double)device.memory_bytes) {
        snprintf(reason, TEXT_BYTES, "it needs about %.1f GB of memory and the device has %.1f GB",
                 needed_bytes(model) / 1e9, (double)device.memory_bytes / 1e9);
    } else if (seconds > most_seconds) {
        snprintf(reason, TEXT_BYTES,
                 "one pass would take about %.1f s on this device and the limit is %.0f s", seconds,
                 most_seconds);
    } else if (model->cost.largest_image_elements > VAE_MOST_IMAGE_ELEMENTS) {
        snprintf(reason, TEXT_BYTES, "an activation of one image would have 2^31 elements or more");
    } else {
        return true;
    }
    return false;
}

/* Halves one size. The real widths are the last to go. False when nothing is left to halve. */
static bool shrink(vae_config *config) {
    int64_t *longer_side =
        config->latent_h > config->latent_w ? &config->latent_h : &config->latent_w;
    int64_t *sizes[] = {&config->batch, longer_side, &config->base_dim, &config->z_dim,
                        &config->res_blocks};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        if (*sizes[i] > 1) {
            *sizes[i] /= 2;
            return true;
        }
    }
    return false;
}

static void list_changes(const vae_model *model, const vae_config *asked, char text[TEXT_BYTES]) {
    const vae_config *smaller = &model->config;
    const vae_network *network = model->network;
    int64_t unit = network->sized_by_image ? vae_scale(asked) : 1;
    const struct {
        const char *name;
        int64_t asked, smaller;
    } sizes[] = {
        {"batch", asked->batch, smaller->batch},
        {network->height_param, asked->latent_h * unit, smaller->latent_h * unit},
        {network->width_param, asked->latent_w * unit, smaller->latent_w * unit},
        {"base_dim", asked->base_dim, smaller->base_dim},
        {"z_dim", asked->z_dim, smaller->z_dim},
        {"res_blocks", asked->res_blocks, smaller->res_blocks},
    };
    text[0] = '\0';
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        if (sizes[i].smaller != sizes[i].asked) {
            size_t used = strlen(text);
            snprintf(text + used, TEXT_BYTES - used, "--set %s=%" PRId64 " ", sizes[i].name,
                     sizes[i].smaller);
        }
    }
}

void vae_skip_unless_it_fits(kg_case *c, vae_model *model) {
    kg_capacity device = kg_device_capacity(c);
    char reason[TEXT_BYTES], text[TEXT_BYTES];
    if (!kg_ok(c) || fits(model, device, LONGEST_PASS_SECONDS, reason)) {
        return;
    }
    vae_config asked = model->config;
    while (shrink(&model->config)) {
        model->network->describe(c, model);
        if (fits(model, device, PROPOSED_PASS_SECONDS, text)) {
            list_changes(model, &asked, text);
            kg_skip(c, "%s; %swould fit", reason, text);
            return;
        }
    }
    kg_skip(c, "%s; try fewer and narrower levels, such as --set dim_mult=1,1 --set time_factors=1",
            reason);
}
