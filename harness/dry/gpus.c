#include "dry/gpus.h"

#include <strings.h>

#include "base/array.h"

/* Sources. The name, compute capability, multiprocessors, memory, shared memory and threads: the
 * `deviceProperties` of PyTorch traces that were taken on these GPUs. Resident blocks and the L2
 * cache: NVIDIA's tuning guides for Ampere, Hopper and Blackwell. The two clocks and the bus:
 * published output of nvidia-smi and deviceQuery; they serve only frameworks' own estimates. */
const dry_gpu dry_gpus[] = {
    {"h100", "NVIDIA H100 80GB HBM3", 9, 0, 132, 85018279936, 232448, 233472, 2048, 32, 50 << 20,
     1980000, 2619000, 5120},
    {"a100", "NVIDIA A100-SXM4-80GB", 8, 0, 108, 84990623744, 166912, 167936, 2048, 32, 40 << 20,
     1410000, 1593000, 5120},
    {"b200", "NVIDIA B200", 10, 0, 148, 191503138816, 232448, 233472, 2048, 32, 126 << 20, 1965000,
     3996000, 7680},
};
const size_t dry_gpu_count = COUNT_OF(dry_gpus);

const dry_gpu *dry_gpu_find(const char *key) {
    for (size_t i = 0; i < dry_gpu_count; i++) {
        if (strcasecmp(dry_gpus[i].key, key) == 0) {
            return &dry_gpus[i];
        }
    }
    return NULL;
}
