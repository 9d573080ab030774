/* The norm on channels-last activations. Each function returns a new tensor. */
#ifndef KGATE_SUITES_VAE_NORM_H
#define KGATE_SUITES_VAE_NORM_H

#include "pass.h"

/* Eight kernels. */
vae_tensor vae_stepwise_norm(const vae_pass *pass, const vae_parameter *gamma, vae_tensor x);

/* One kernel each for up to VAE_NORM_MOST_CHANNELS. Wider layers take the steps above. */

/* The same bits as vae_stepwise_norm. */
vae_tensor vae_single_norm(const vae_pass *pass, const vae_parameter *gamma, vae_tensor x);
/* With SiLU. */
vae_tensor vae_single_act(const vae_pass *pass, const vae_parameter *gamma, vae_tensor x);
/* For a convolution's raw output, which this may overwrite: it adds the bias first. */
vae_tensor vae_single_act_after(const vae_pass *pass, const vae_conv *conv,
                                const vae_parameter *gamma, vae_tensor raw);

#endif
