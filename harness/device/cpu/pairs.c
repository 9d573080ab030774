#include "device/cpu/pairs.h"

#include <stdlib.h>

#include "base/random.h"
#include "device/cpu/transpose.h"

/* Sixteen filters fill a cache line, and sixteen steps of the depth a vector. */
enum { STEP = 16, HALF_STEP = 8, WIDEST_BLOCK = 64, ALIGNMENT = 64 };

static int64_t depth_of(const onednn_shape *shape) {
    return shape->filter[0] * shape->filter[1] * shape->channels;
}

KG_CPU_TUNED static void pack_step(const kg_bf16 *from, int64_t depth, kg_bf16 *to, int64_t block) {
    for (int64_t k = 0; k < depth; k += STEP) {
        for (int64_t first = 0; first < STEP; first += HALF_STEP) {
            eight_words words[HALF_STEP];
            for (int64_t i = 0; i < HALF_STEP; i++) {
                words[i] = *(const eight_words *)(from + (first + i) * depth + k);
            }
            transpose_words(words);
            for (int64_t i = 0; i < HALF_STEP; i++) {
                *(eight_words *)(to + (k + 2 * i) * block + 2 * first) = words[i];
            }
        }
    }
}

void pairs_pack(const onednn_shape *shape, int64_t block, const kg_bf16 *weights, kg_bf16 *packed) {
    int64_t depth = depth_of(shape);
    for (int64_t filter = 0; filter < shape->filters; filter += STEP) {
        int64_t within = filter % block;
        pack_step(weights + filter * depth, depth, packed + (filter - within) * depth + 2 * within,
                  block);
    }
}

/* oneDNN's order differs by release and processor, so both ways pack the same random weights. */
int64_t pairs_find_block(const onednn_kernel *kernel, const onednn_shape *shape) {
    size_t count = (size_t)(shape->filters * depth_of(shape)), bytes = count * sizeof(kg_bf16);
    if (shape->dtype != KG_BF16 || shape->filters_last || depth_of(shape) % STEP != 0 ||
        shape->filters % STEP != 0 || onednn_packed_bytes(kernel) != bytes) {
        return 0;
    }
    size_t scratch_bytes = (onednn_scratch_bytes(kernel) / ALIGNMENT + 1) * ALIGNMENT;
    kg_bf16 *weights = aligned_alloc(ALIGNMENT, 3 * bytes + scratch_bytes);
    if (!weights) {
        return 0;
    }
    uint64_t seed = 1;
    for (size_t i = 0; i < count; i++) {
        weights[i] = (kg_bf16)(0x2000U | (random_next(&seed) & 0x1fffU));
    }
    kg_bf16 *theirs = weights + count, *ours = theirs + count;
    int64_t block = onednn_pack(kernel, weights, theirs, ours + count) ? WIDEST_BLOCK : 0;
    for (; block > 0; block -= STEP) {
        if (shape->filters % block == 0) {
            pairs_pack(shape, block, weights, ours);
            if (memcmp(ours, theirs, bytes) == 0) {
                break;
            }
        }
    }
    free(weights);
    return block;
}
