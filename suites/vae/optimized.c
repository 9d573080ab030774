/* The published fast path's blocks. Activations are channels-last, the library does the padding,
 * and norm and SiLU are one kernel. The attention's norm, which has no SiLU, stays unfused. */
#include "norm.h"
#include "pass.h"

static vae_tensor attention(const vae_pass *pass, const vae_attention *block, vae_tensor x) {
    kg_case *c = pass->c;
    vae_tensor t = vae_stepwise_norm(pass, &block->norm, x);
    vae_replace(c, &t, vae_library_conv(pass, &block->qkv, t));
    vae_replace(c, &t, vae_attend(c, t));
    vae_replace(c, &t, vae_library_conv(pass, &block->proj, t));
    vae_replace(c, &t, vae_sum(c, t, x));
    return t;
}

const vae_blocks vae_optimized_blocks = {KG_CHANNELS_LAST, vae_library_conv, vae_single_act,
                                         vae_stepwise_res, attention};
