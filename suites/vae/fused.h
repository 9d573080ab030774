#ifndef KGATE_SUITES_VAE_FUSED_H
#define KGATE_SUITES_VAE_FUSED_H

#include "pass.h"

/* A fused res block whose last pass also writes a row of zeros below and a column on the right. */
vae_tensor vae_fused_res_padded(const vae_pass *pass, const vae_res *res, vae_tensor x);

#endif
