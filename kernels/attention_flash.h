/* Attention in one kernel on tensor cores, for one BF16 head as wide as the VAE's.
 *
 * A block takes FLASH_QUERIES queries through all the keys, FLASH_KEYS at a time, with a running
 * maximum and sum for each query. Scores never leave shared memory. A head this wide leaves no room
 * for more queries: their results fill most of a multiprocessor's registers. So the warps share out
 * the keys while they score, and the head's columns while they mix the values. */
#ifndef KGATE_KERNELS_ATTENTION_FLASH_H
#define KGATE_KERNELS_ATTENTION_FLASH_H

#include "kgate.h"

enum {
    FLASH_THREADS = 256,
    FLASH_QUERIES = 32,
    FLASH_KEYS = 128,
    FLASH_MOST_WIDTH = 1152,
    /* Rows in shared memory are 16 bytes longer than their content, to spread over the banks. */
    FLASH_SCORES_BYTES = FLASH_QUERIES * (FLASH_KEYS + 4) * 4,
    FLASH_FIXED_BYTES = FLASH_SCORES_BYTES + FLASH_QUERIES * 4,
    FLASH_STAGE_BYTES = 16 * (FLASH_MOST_WIDTH + 8) * 2,
};

/* Every row is 16-byte aligned. Launch a block for each FLASH_QUERIES tokens along x and for each
 * image along y, with FLASH_FIXED_BYTES of shared memory and FLASH_STAGE_BYTES for each stage. */
typedef struct {
    const kg_bf16 *q, *k, *v;
    kg_bf16 *out;
    uint32_t tokens, width, row_stride;
    uint32_t stages; /* 2 or 3 */
    float scale;     /* of the scores; positive */
} attention_flash_args;

KG_DECLARE_KERNEL(attention_flash, attention_flash_args);

#endif
