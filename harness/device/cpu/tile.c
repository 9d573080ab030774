/* Tensor-core tiles on the CPU. The lanes of a warp meet at each load and store to check wmma's
 * rules, and lane 0 does the arithmetic. */
#include "kgate_tile.h"

enum { ADDRESS_ALIGNMENT = 32, STRIDE_ALIGNMENT = 16 };

/* Each lane compares with the next, so a lane that differs or is missing is found by another. */
static bool warp_agrees(uint32_t value) {
    return kg_shuffle_bits(value, (kg_lane() + 1) % KG_WARP_SIZE) == value;
}

/* True for the lane that should go on to touch memory. */
static bool may_access(const void *address, size_t stride_bytes) {
    /* Both go through one shuffle, which is the dearest part of a call. */
    uint32_t summary = (uint32_t)((uintptr_t)address + stride_bytes * 0x9e3779b1U);
    if (!warp_agrees(summary)) {
        kg_kernel_fault("the lanes of a warp give different addresses or strides for one tile");
        return false;
    }
    if ((uintptr_t)address % ADDRESS_ALIGNMENT != 0) {
        kg_kernel_fault("a tile's address is not a multiple of 32 bytes");
        return false;
    }
    if (stride_bytes % STRIDE_ALIGNMENT != 0) {
        kg_kernel_fault("a tile's stride is not a multiple of 16 bytes");
        return false;
    }
    return kg_lane() == 0;
}

void kg_tile_zero(kg_tile_sum *sum) {
    sum->products = 0;
    if (kg_lane() == 0) {
        memset(sum->opaque, 0, sizeof sum->opaque);
    }
}

void kg_tile_load_a(kg_tile_a *a, const kg_bf16 *address, unsigned stride) {
    if (!may_access(address, stride * sizeof *address)) {
        return;
    }
    for (size_t m = 0; m < KG_TILE_SIZE; m++) {
        for (size_t k = 0; k < KG_TILE_SIZE; k++) {
            a->opaque[m][k] = kg_bf16_to_float(address[m * stride + k]);
        }
    }
}

void kg_tile_load_b(kg_tile_b *b, const kg_bf16 *address, unsigned stride) {
    if (!may_access(address, stride * sizeof *address)) {
        return;
    }
    for (size_t n = 0; n < KG_TILE_SIZE; n++) {
        for (size_t k = 0; k < KG_TILE_SIZE; k++) {
            b->opaque[k][n] = kg_bf16_to_float(address[n * stride + k]);
        }
    }
}

KG_CPU_TUNED static void multiply_add(kg_tile_sum *restrict sum, const kg_tile_a *restrict a,
                                      const kg_tile_b *restrict b) {
    for (int m = 0; m < KG_TILE_SIZE; m++) {
        for (int n = 0; n < KG_TILE_SIZE; n++) {
            float total = sum->opaque[m][n];
            for (int k = 0; k < KG_TILE_SIZE; k++) {
                total += a->opaque[m][k] * b->opaque[k][n];
            }
            sum->opaque[m][n] = total;
        }
    }
}

void kg_tile_multiply_add(kg_tile_sum *sum, const kg_tile_a *a, const kg_tile_b *b) {
    sum->products++;
    if (kg_lane() == 0) {
        multiply_add(sum, a, b);
    }
}

void kg_tile_store(float *address, unsigned stride, const kg_tile_sum *sum) {
    if (!warp_agrees(sum->products)) {
        kg_kernel_fault("only some lanes of a warp multiplied a tile");
    }
    if (!may_access(address, stride * sizeof *address)) {
        return;
    }
    for (size_t m = 0; m < KG_TILE_SIZE; m++) {
        memcpy(address + m * stride, sum->opaque[m], sizeof sum->opaque[m]);
    }
}
