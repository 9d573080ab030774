/* The order in which BF16 dot products want their weights: [blocks, depth / 2, filters of a block,
 * 2]. oneDNN's general reordering takes several times as long to make it. */
#ifndef KGATE_DEVICE_CPU_PAIRS_H
#define KGATE_DEVICE_CPU_PAIRS_H

#include "device/cpu/onednn.h"

/* The filters in a block, if pairs_pack() then gives what onednn_pack() does. Otherwise 0. */
int64_t pairs_find_block(const onednn_kernel *kernel, const onednn_shape *shape);
void pairs_pack(const onednn_shape *shape, int64_t block, const kg_bf16 *weights, kg_bf16 *packed);

#endif
