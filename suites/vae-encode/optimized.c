/* The published fast path: the baseline's steps on the channels-last blocks of ../vae/optimized.c.
 * The downsampling's border and the shortcut are still built channels-first, and each pays for the
 * way there and back. */
#include "encoder.h"

const vae_path encoder_optimized = {&vae_optimized_blocks, encoder_stepwise_level, encoder_finish};
