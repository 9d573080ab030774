/* Tensor-core tiles for kernels: sum[16,16] += a[16,16] b[16,16], with BF16 operands and FP32 sums.
 *
 *     kg_tile_sum sum;
 *     kg_tile_zero(&sum);
 *     for (int k = 0; k < depth; k += KG_TILE_SIZE) {
 *         kg_tile_a a;
 *         kg_tile_b b;
 *         kg_tile_load_a(&a, x + k, depth);
 *         kg_tile_load_b(&b, weights + k, depth);
 *         kg_tile_multiply_add(&sum, &a, &b);
 *     }
 *     kg_tile_store(y, KG_TILE_SIZE, &sum);
 *
 * A tile belongs to a warp, and is opaque. All 32 lanes make each call together with the same
 * arguments, so the kernel is a KG_SYNC_KERNEL. Addresses are 32-byte aligned. A stride counts the
 * elements between rows, and comes to a multiple of 16 bytes. A lane that reads what kg_tile_store
 * wrote needs a kg_sync_warp first.
 *
 * Under nvcc these are wmma's operations, which are undefined where a rule is broken. The CPU
 * device checks the rules and fails the launch.
 */
#ifndef KGATE_TILE_H
#define KGATE_TILE_H

#include "kgate_kernel.h"

#define KG_TILE_SIZE 16

#ifdef __CUDACC__

#include <mma.h>

typedef nvcuda::wmma::fragment<nvcuda::wmma::matrix_a, KG_TILE_SIZE, KG_TILE_SIZE, KG_TILE_SIZE,
                               __nv_bfloat16, nvcuda::wmma::row_major>
    kg_tile_a;
typedef nvcuda::wmma::fragment<nvcuda::wmma::matrix_b, KG_TILE_SIZE, KG_TILE_SIZE, KG_TILE_SIZE,
                               __nv_bfloat16, nvcuda::wmma::col_major>
    kg_tile_b;
typedef nvcuda::wmma::fragment<nvcuda::wmma::accumulator, KG_TILE_SIZE, KG_TILE_SIZE, KG_TILE_SIZE,
                               float>
    kg_tile_sum;

KG_DEVICE void kg_tile_zero(kg_tile_sum *sum) {
    nvcuda::wmma::fill_fragment(*sum, 0.0F);
}

/* nvcc does not tell a BF16 tile's load that its address is shared, and a generic load takes four
 * instructions where ldmatrix takes one. */
#define KG_TILE_LOAD(tile, operand, layout, address, stride)                                       \
    do {                                                                                           \
        if (__isShared(address)) {                                                                 \
            uint32_t words[4];                                                                     \
            asm volatile("wmma.load." operand ".sync.aligned." layout ".m16n16k16.shared.bf16 "    \
                         "{%0, %1, %2, %3}, [%4], %5;"                                             \
                         : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])          \
                         : "r"((uint32_t)__cvta_generic_to_shared(address)), "r"(stride)           \
                         : "memory");                                                              \
            static_assert(sizeof words == sizeof(tile)->x, "a lane holds eight values");           \
            memcpy((void *)(tile)->x, words, sizeof words);                                        \
        } else {                                                                                   \
            nvcuda::wmma::load_matrix_sync(*(tile), (const __nv_bfloat16 *)(address), stride);     \
        }                                                                                          \
    } while (0)

/* From memory laid out [m,k]. */
KG_DEVICE void kg_tile_load_a(kg_tile_a *a, const kg_bf16 *address, unsigned stride) {
    KG_TILE_LOAD(a, "a", "row", address, stride);
}

/* From memory laid out [n,k], as a layer's weights are. */
KG_DEVICE void kg_tile_load_b(kg_tile_b *b, const kg_bf16 *address, unsigned stride) {
    KG_TILE_LOAD(b, "b", "col", address, stride);
}

KG_DEVICE void kg_tile_multiply_add(kg_tile_sum *sum, const kg_tile_a *a, const kg_tile_b *b) {
    nvcuda::wmma::mma_sync(*sum, *a, *b, *sum);
}

/* To memory laid out [m,n]. */
KG_DEVICE void kg_tile_store(float *address, unsigned stride, const kg_tile_sum *sum) {
    nvcuda::wmma::store_matrix_sync(address, *sum, stride, nvcuda::wmma::mem_row_major);
}

#else

/* On the CPU lane 0 holds the whole tile. */
typedef struct {
    float opaque[KG_TILE_SIZE][KG_TILE_SIZE];
} kg_tile_a;

typedef struct {
    float opaque[KG_TILE_SIZE][KG_TILE_SIZE];
} kg_tile_b;

typedef struct {
    float opaque[KG_TILE_SIZE][KG_TILE_SIZE];
    uint32_t products; /* that this lane took part in */
} kg_tile_sum;

void kg_tile_zero(kg_tile_sum *sum);
void kg_tile_load_a(kg_tile_a *a, const kg_bf16 *address, unsigned stride);
void kg_tile_load_b(kg_tile_b *b, const kg_bf16 *address, unsigned stride);
void kg_tile_multiply_add(kg_tile_sum *sum, const kg_tile_a *a, const kg_tile_b *b);
void kg_tile_store(float *address, unsigned stride, const kg_tile_sum *sum);

#endif

#endif
