#include "hooks.h"

#include <inttypes.h>
#include <math.h>

#include "elementwise.h"
#include "fit.h"

#define FP32_REL_L2 2e-5

static void read_levels(kg_case *c, vae_config *config) {
    config->levels = kg_param_list(c, "dim_mult", config->dim_mult, VAE_MOST_LEVELS);
    int factors = kg_param_list(c, "time_factors", config->time_factors, VAE_MOST_LEVELS);
    if (config->levels == 0) {
        kg_reject(c, "dim_mult needs at least one level");
    } else if (config->levels > 1 && factors != config->levels - 1) {
        kg_reject(c, "time_factors has %d values, but the %d levels of dim_mult need %d", factors,
                  config->levels, config->levels - 1);
    } else {
        config->time_factors[config->levels - 1] = 1;
    }
}

static int64_t read_latent_side(kg_case *c, const char *name, int64_t unit) {
    int64_t side = kg_param_integer(c, name);
    if (side % unit != 0) {
        kg_reject(c, "%s is %" PRId64 ", but these levels need a multiple of %" PRId64, name, side,
                  unit);
    }
    return side / unit;
}

static vae_config read_config(kg_case *c, const vae_network *network) {
    vae_config config = {
        .dtype = kg_param_is(c, "dtype", "fp32") ? KG_F32 : KG_BF16,
        .opens_gate = !kg_param_is(c, "quality", "lossless"),
        .batch = kg_param_integer(c, "batch"),
        .z_dim = kg_param_integer(c, "z_dim"),
        .base_dim = kg_param_integer(c, "base_dim"),
        .image_channels = kg_param_integer(c, network->channels_param),
        .res_blocks = kg_param_integer(c, "res_blocks"),
    };
    read_levels(c, &config);
    if (kg_ok(c)) {
        int64_t unit = network->sized_by_image ? vae_scale(&config) : 1;
        config.latent_h = read_latent_side(c, network->height_param, unit);
        config.latent_w = read_latent_side(c, network->width_param, unit);
    }
    return config;
}

static void load_parameters(kg_case *c, vae_model *model) {
    for (vae_parameter *each = model->parameters; each && kg_ok(c); each = each->next) {
        each->host = kg_input(c, each->name, model->config.dtype, each->shape, each->fill);
        each->device[VAE_AS_LOADED] = kg_to_device(c, each->host);
    }
}

/* Every parameter is read once, and each convolution reads and writes its activations once. */
static void declare_work(kg_case *c, const vae_model *model) {
    const vae_cost *cost = &model->cost;
    double elements = cost->parameter_elements + cost->conv_in_elements + cost->conv_out_elements;
    kg_declare_work(c, elements * (double)kg_dtype_bytes(model->config.dtype),
                    cost->flops - cost->foldable_flops);
}

void *vae_setup(kg_case *c, const vae_network *network) {
    vae_model *model = kg_host_alloc(c, 1, sizeof *model);
    vae_config config = read_config(c, network);
    if (!kg_ok(c)) {
        return NULL;
    }
    model->network = network;
    model->config = config;
    network->describe(c, model);
    declare_work(c, model);
    vae_skip_unless_it_fits(c, model);
    if (!kg_ok(c)) {
        return NULL;
    }
    load_parameters(c, model);
    model->checks_stages = vae_suits_float64(&model->cost) || kg_given_input(c, model->input.name);
    return model;
}

/* The baseline in FP32 mode. At smaller sizes that is itself checked against float64. */
static void device_reference(kg_case *c, vae_model *model) {
    for (vae_parameter *each = model->parameters; each; each = each->next) {
        each->device[VAE_WIDENED] = kg_alloc(c, each->host->count, sizeof(float));
        launch_cast(c, each->device[VAE_WIDENED], KG_F32, each->device[VAE_AS_LOADED],
                    each->host->dtype, each->host->count);
    }
    const vae_network *network = model->network;
    vae_tensor out = network->forward(&(vae_pass){c, model, network->lossless, VAE_WIDENED});
    vae_give(c, network->output, out);
    kg_free(c, out.data);
    for (vae_parameter *each = model->parameters; each; each = each->next) {
        kg_free(c, each->device[VAE_WIDENED]);
        each->device[VAE_WIDENED] = NULL;
    }
}

void vae_reference(kg_case *c, void *state) {
    vae_model *model = state;
    if (vae_suits_float64(&model->cost)) {
        model->network->float64_reference(c, model);
    } else {
        device_reference(c, model);
    }
}

static double fused_drift(const vae_model *model, const char *output) {
    for (int number = 0; number < model->config.levels; number++) {
        if (strcmp(output, model->levels[number].name) == 0) {
            return model->levels[number].fused_drift;
        }
    }
    return strcmp(output, model->network->output) == 0 ? model->fused_drift : 0;
}

kg_tolerance vae_tolerance(const void *state, const char *variant, const char *output) {
    const vae_model *model = state;
    kg_tolerance tolerance = model->network->bf16_tolerance;
    if (strcmp(output, model->network->output) != 0) {
        tolerance = (kg_tolerance){.rel_l2 = tolerance.rel_l2};
    }
    if (model->config.dtype == KG_F32) {
        tolerance.rel_l2 = FP32_REL_L2;
    }
    if (strcmp(variant, "optimized") == 0) {
        tolerance.peer = "baseline";
        tolerance.peer_rel_l2 = model->config.opens_gate ? tolerance.rel_l2 : 0;
    } else if (strcmp(variant, "fused") == 0) {
        tolerance.peer = "optimized";
        tolerance.peer_rel_l2 =
            model->config.opens_gate ? fmin(fused_drift(model, output), tolerance.rel_l2) : 0;
    }
    return tolerance;
}
