/* What the files of vae-encode share. */
#ifndef KGATE_SUITES_VAE_ENCODE_ENCODER_H
#define KGATE_SUITES_VAE_ENCODE_ENCODER_H

#include "../vae/hooks.h"

extern const vae_path encoder_baseline, encoder_optimized, encoder_fused;

void encoder_reference(kg_case *c, const vae_model *model);

/* The model's own code, which the published change leaves alone: a pass for each step. */
vae_tensor encoder_stepwise_level(const vae_pass *pass, const vae_level *level, vae_tensor x);
vae_tensor encoder_finish(const vae_pass *pass, vae_tensor x);

#endif
