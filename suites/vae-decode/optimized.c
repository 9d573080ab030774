/* The published fast path: the baseline's steps on the channels-last blocks of ../vae/optimized.c.
 * The upsampling and the shortcut keep that layout, so the image comes out channels-last too. */
#include "decoder.h"

const vae_path decoder_optimized = {&vae_optimized_blocks, decoder_stepwise_level,
                                    decoder_stepwise_finish};
