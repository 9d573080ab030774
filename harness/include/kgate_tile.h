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
 * elements between rows, and comes to a multiple of 16 bytes. A barrier must lie between a tile's
 * load or store and any lane's own access to the same memory.
 *
 * Under nvcc these are mma's and ldmatrix's operations, which are undefined where a rule is broken.
 * The strict CPU device checks the rules and fails the launch.
 */
#ifndef KGATE_TILE_H
#define KGATE_TILE_H

#include "kgate_kernel.h"

#define KG_TILE_SIZE 16

#ifdef __CUDACC__

/* As PTX lays out mma.m16n8k16: a tile is four 8 x 8 quarters, the left two first. Of each, a lane
 * holds two neighbours in row `lane / 4`, from column `lane % 4 * 2`. */
typedef struct {
    uint32_t quarters[4];
} kg_tile_a;

typedef struct {
    uint32_t quarters[4];
} kg_tile_b;

typedef struct {
    float2 quarters[4];
} kg_tile_sum;

KG_DEVICE unsigned kg_tile_lane(void) {
    unsigned lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

KG_DEVICE unsigned kg_tile_offset(unsigned quarter, unsigned stride) {
    unsigned lane = kg_tile_lane();
    return (quarter % 2 * 8 + lane / 4) * stride + quarter / 2 * 8 + lane % 4 * 2;
}

KG_DEVICE void kg_tile_zero(kg_tile_sum *sum) {
    *sum = kg_tile_sum{};
}

/* Operand b has its quarters row by row, since an instruction takes two from neighbouring
 * registers. */
KG_DEVICE void kg_tile_load(uint32_t *words, const kg_bf16 *address, unsigned stride, bool is_b) {
    if (__isShared(address)) {
        /* Each eight lanes name the rows of one quarter. */
        unsigned lane = kg_tile_lane();
        unsigned lower = is_b ? lane / 16 : lane / 8 % 2, right = is_b ? lane / 8 % 2 : lane / 16;
        uint32_t row = (uint32_t)__cvta_generic_to_shared(address) +
                       ((lower * 8 + lane % 8) * stride + right * 8) * sizeof *address;
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                     : "r"(row)
                     : "memory");
        return;
    }
    KG_UNROLL
    for (unsigned i = 0; i < 4; i++) {
        words[i] =
            *(const uint32_t *)(address + kg_tile_offset(is_b ? i % 2 * 2 + i / 2 : i, stride));
    }
}

/* From memory laid out [m,k]. */
KG_DEVICE void kg_tile_load_a(kg_tile_a *a, const kg_bf16 *address, unsigned stride) {
    kg_tile_load(a->quarters, address, stride, false);
}

/* The same from FP32 values, which it rounds to BF16. */
KG_DEVICE void kg_tile_round_a(kg_tile_a *a, const float *address, unsigned stride) {
    KG_UNROLL
    for (unsigned quarter = 0; quarter < 4; quarter++) {
        __nv_bfloat162 pair =
            __float22bfloat162_rn(*(const float2 *)(address + kg_tile_offset(quarter, stride)));
        memcpy(&a->quarters[quarter], &pair, sizeof pair);
    }
}

/* From memory laid out [n,k], as a layer's weights are. */
KG_DEVICE void kg_tile_load_b(kg_tile_b *b, const kg_bf16 *address, unsigned stride) {
    kg_tile_load(b->quarters, address, stride, true);
}

/* From shared memory laid out [k,n]. */
KG_DEVICE void kg_tile_load_b_rows(kg_tile_b *b, const kg_bf16 *address, unsigned stride) {
    unsigned lane = kg_tile_lane();
    uint32_t row = (uint32_t)__cvta_generic_to_shared(address) +
                   (lane % 16 * stride + lane / 16 * 8) * sizeof *address;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(b->quarters[0]), "=r"(b->quarters[1]), "=r"(b->quarters[2]),
                   "=r"(b->quarters[3])
                 : "r"(row)
                 : "memory");
}

/* Multiplies row m by factors[m]. */
KG_DEVICE void kg_tile_scale_rows(kg_tile_sum *sum, const float *factors) {
    KG_UNROLL
    for (unsigned quarter = 0; quarter < 4; quarter++) {
        float factor = factors[quarter % 2 * 8 + kg_tile_lane() / 4];
        sum->quarters[quarter].x *= factor;
        sum->quarters[quarter].y *= factor;
    }
}

KG_DEVICE void kg_tile_multiply_add(kg_tile_sum *sum, const kg_tile_a *a, const kg_tile_b *b) {
    KG_UNROLL
    for (unsigned half = 0; half < 2; half++) {
        float2 *top = &sum->quarters[2 * half], *bottom = top + 1;
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
                     "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                     : "+f"(top->x), "+f"(top->y), "+f"(bottom->x), "+f"(bottom->y)
                     : "r"(a->quarters[0]), "r"(a->quarters[1]), "r"(a->quarters[2]),
                       "r"(a->quarters[3]), "r"(b->quarters[2 * half]),
                       "r"(b->quarters[2 * half + 1]));
    }
}

/* To memory laid out [m,n]. */
KG_DEVICE void kg_tile_store(float *address, unsigned stride, const kg_tile_sum *sum) {
    KG_UNROLL
    for (unsigned quarter = 0; quarter < 4; quarter++) {
        *(float2 *)(address + kg_tile_offset(quarter, stride)) = sum->quarters[quarter];
    }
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
void kg_tile_round_a(kg_tile_a *a, const float *address, unsigned stride);
void kg_tile_load_b(kg_tile_b *b, const kg_bf16 *address, unsigned stride);
void kg_tile_load_b_rows(kg_tile_b *b, const kg_bf16 *address, unsigned stride);
void kg_tile_scale_rows(kg_tile_sum *sum, const float *factors);
void kg_tile_multiply_add(kg_tile_sum *sum, const kg_tile_a *a, const kg_tile_b *b);
void kg_tile_store(float *address, unsigned stride, const kg_tile_sum *sum);

/* Whether this lane has anything to do for a tile: all have on the strict device, which compares
 * them. It never changes for a thread, so the compiler can ask once. */
__attribute__((const)) bool kg_tile_concerns_lane(void);
#define KG_TILE_CALL(call) (kg_tile_concerns_lane() ? (call) : (void)0)
#define kg_tile_load_a(...) KG_TILE_CALL(kg_tile_load_a(__VA_ARGS__))
#define kg_tile_round_a(...) KG_TILE_CALL(kg_tile_round_a(__VA_ARGS__))
#define kg_tile_load_b(...) KG_TILE_CALL(kg_tile_load_b(__VA_ARGS__))
#define kg_tile_load_b_rows(...) KG_TILE_CALL(kg_tile_load_b_rows(__VA_ARGS__))
#define kg_tile_scale_rows(...) KG_TILE_CALL(kg_tile_scale_rows(__VA_ARGS__))
#define kg_tile_multiply_add(...) KG_TILE_CALL(kg_tile_multiply_add(__VA_ARGS__))

#endif

#endif
