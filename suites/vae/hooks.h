/* The hooks of both VAE suites. Their state is a vae_model. */
#ifndef KGATE_SUITES_VAE_HOOKS_H
#define KGATE_SUITES_VAE_HOOKS_H

#include "network.h"

#define VAE_PUBLISHED_SOURCE                                                                       \
    "sgl-project/sglang, \"[diffusion] perf: quality-gated channels_last fast path for the "       \
    "Qwen-Image 2.1 VAE\""

/* The rows of kg_param that both suites have, with the defaults that differ as arguments. */
/* clang-format off */
#define VAE_SHARED_PARAMS(full_base_dim, res_blocks, time_factors)                                 \
    {"batch", KG_PARAM_INTEGER, "1", "1", 1, 4096, "images in one call"},                          \
    {"z_dim", KG_PARAM_INTEGER, "8", "64", 1, 4096, "the latent's channels"},                      \
    {"base_dim", KG_PARAM_INTEGER, "8", full_base_dim, 1, 1024, "the width that dim_mult scales"}, \
    {"dim_mult", KG_PARAM_LIST, "1,2,4,8,8", "1,2,4,8,8", 1, 32,                                   \
     "each level's multiple of base_dim, from the image to the latent"},                           \
    {"res_blocks", KG_PARAM_INTEGER, res_blocks, res_blocks, 1, VAE_MOST_RES_BLOCKS,               \
     "res blocks in each level"},                                                                  \
    {"time_factors", KG_PARAM_LIST, time_factors, time_factors, 1, 2,                              \
     "the shortcut's frames for each level but the last, in running order"},                       \
    {"dtype", KG_PARAM_CHOICE, "bf16", "bf16", 0, 0, "of weights and activations", "bf16|fp32"},   \
    {"quality", KG_PARAM_CHOICE, "high", "high", 0, 0,                                             \
     "lossless keeps the gate to the fast path shut", "lossless|high|extra-high"}
/* clang-format on */

void *vae_setup(kg_case *c, const vae_network *network);
void vae_reference(kg_case *c, void *state);
kg_tolerance vae_tolerance(const void *state, const char *variant, const char *output);

void vae_run_baseline(kg_case *c, void *state);
/* The `prepare` of a variant that calls vae_run_gated. */
void vae_reorder_weights(kg_case *c, void *state);
/* One call at the case's quality: down `fast` if that opens the gate, else the lossless path. */
void vae_run_gated(kg_case *c, vae_model *model, const vae_path *fast);

#endif
