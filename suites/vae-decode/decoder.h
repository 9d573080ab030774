/* What the files of vae-decode share. */
#ifndef KGATE_SUITES_VAE_DECODE_DECODER_H
#define KGATE_SUITES_VAE_DECODE_DECODER_H

#include "../vae/hooks.h"
#include "vae_resample.h"

extern const vae_path decoder_baseline, decoder_optimized, decoder_fused;

/* For a described model: chooses where `fused` folds and pads, and bounds what that changes. */
void decoder_plan_fused(vae_model *model);
void decoder_reference(kg_case *c, const vae_model *model);

/* The decoder's own passes, one kernel each, in either layout. `bias` is optional, and is added to
 * a channels-last `t` first. The shortcut and the clamp work in place. */
vae_tensor decoder_upsample(kg_case *c, vae_tensor t);
void decoder_add_shortcut(kg_case *c, const vae_level *level, vae_tensor t, const void *bias,
                          vae_tensor level_input);
/* For a kernel that adds the shortcut to `t`. */
vae_shortcut_args decoder_shortcut_args(const vae_level *level, vae_tensor t, const void *bias,
                                        vae_tensor level_input);
void decoder_clamp(kg_case *c, vae_tensor t, const void *bias);

/* The model's own code, which the published change leaves alone: a pass for each step. */
vae_tensor decoder_stepwise_level(const vae_pass *pass, const vae_level *level, vae_tensor x);
vae_tensor decoder_stepwise_finish(const vae_pass *pass, vae_tensor x);

#endif
