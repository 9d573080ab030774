/* The quality gate. The fast path rounds differently, so it serves only a call that asks for it.
 * The gate opens for that one call, and any other call must give the baseline's very bits. */
#include "hooks.h"

static vae_tensor run_baseline(kg_case *c, const vae_model *model, bool gives_stages) {
    const vae_network *network = model->network;
    return network->forward(&(vae_pass){c, model, network->lossless, VAE_AS_LOADED, gives_stages});
}

/* A call to the gated model. `fast` is NULL for lossless quality, which never touches the gate. */
static vae_tensor call(kg_case *c, vae_model *model, const vae_path *fast, bool gives_stages) {
    if (fast) {
        model->open_path = fast;
    }
    vae_pass pass = {c, model, model->network->lossless, VAE_AS_LOADED, gives_stages};
    if (model->open_path) {
        pass.path = model->open_path;
        pass.form = VAE_REORDERED;
    }
    vae_tensor out = model->network->forward(&pass);
    if (fast) {
        model->open_path = NULL;
    }
    return out;
}

static void give_and_free(kg_case *c, const vae_model *model, vae_tensor out) {
    vae_give(c, model->network->output, out);
    kg_free(c, out.data);
}

static const void *download_and_free(kg_case *c, vae_tensor x) {
    void *host = kg_host_alloc(c, vae_elements(x), kg_dtype_bytes(x.dtype));
    kg_download(c, host, x.data, vae_bytes(x));
    kg_wait(c);
    kg_free(c, x.data);
    return host;
}

/* It fails if a gated call leaves the gate open, or changes a weight or the input. */
static void prove_gate_shuts(kg_case *c, vae_model *model, const vae_path *fast) {
    vae_tensor baseline = run_baseline(c, model, false);
    const void *expected = download_and_free(c, baseline);
    kg_free(c, call(c, model, fast, false).data);
    const void *actual = download_and_free(c, call(c, model, NULL, false));
    if (kg_ok(c) && memcmp(actual, expected, vae_bytes(baseline)) != 0) {
        kg_wrong(c, "after a gated call, a lossless call no longer gives the baseline's %s",
                 model->network->output);
    }
}

void vae_run_baseline(kg_case *c, void *state) {
    give_and_free(c, state, run_baseline(c, state, true));
}

void vae_run_gated(kg_case *c, vae_model *model, const vae_path *fast) {
    if (kg_checking(c)) {
        prove_gate_shuts(c, model, fast);
    }
    give_and_free(c, model, call(c, model, model->config.opens_gate ? fast : NULL, true));
}

/* A padded conv_out reads rows beyond its own filter, and its results for them are dropped. So the
 * last res block's filter, whose rows are as long, lies right after it and costs no memory. */
static void reorder_last_filters(kg_case *c, vae_model *model) {
    const vae_config *config = &model->config;
    vae_parameter *last = &model->conv_out.weight;
    vae_parameter *filler =
        &model->levels[config->levels - 1].res[config->res_blocks - 1].conv2.weight;
    vae_tensor both = {
        kg_alloc(c, last->host->count + filler->host->count, kg_dtype_bytes(config->dtype)),
        config->dtype};
    last->device[VAE_REORDERED] = both.data;
    filler->device[VAE_REORDERED] = vae_element_address(both, last->host->count);
    vae_move_to_layout(c, last->device[VAE_REORDERED], vae_parameter_tensor(last, VAE_AS_LOADED),
                       KG_CHANNELS_LAST);
    vae_move_to_layout(c, filler->device[VAE_REORDERED],
                       vae_parameter_tensor(filler, VAE_AS_LOADED), KG_CHANNELS_LAST);
}

/* The loaded order stays too, since the lossless path must not change. */
void vae_reorder_weights(kg_case *c, void *state) {
    vae_model *model = state;
    if (model->padded_channels && !model->conv_out.weight.device[VAE_REORDERED]) {
        reorder_last_filters(c, model);
    }
    for (vae_parameter *each = model->parameters; each; each = each->next) {
        if (!each->is_spatial_filter) {
            each->device[VAE_REORDERED] = each->device[VAE_AS_LOADED];
        } else if (!each->device[VAE_REORDERED]) {
            vae_tensor filter = vae_parameter_tensor(each, VAE_AS_LOADED);
            each->device[VAE_REORDERED] = vae_in_layout(c, filter, KG_CHANNELS_LAST).data;
        }
    }
}
