#ifndef KGATE_SUITES_VAE_NETWORK_H
#define KGATE_SUITES_VAE_NETWORK_H

#include "pass.h"

/* What sets the decoder and the encoder apart. */
struct vae_network {
    const char *output;
    const char *height_param, *width_param, *channels_param;
    bool sized_by_image;         /* the first two are the image's sides, and not the latent's */
    kg_tolerance bf16_tolerance; /* of `output`; the stages share its rel_l2 */
    /* Fills in the layers from model->config, and rejects widths that a shortcut cannot join. */
    void (*describe)(kg_case *c, vae_model *model);
    vae_tensor (*forward)(const vae_pass *pass);
    const vae_path *lossless;
    void (*float64_reference)(kg_case *c, const vae_model *model);
};

#endif
