/* Tensor-core tiles on the CPU. Lane 0 does the arithmetic. On the strict device the lanes of a
 * warp also meet at each load and store, to check that they agree. */
#include "kgate_tile.h"

#include "device/cpu/transpose.h"
#include "packs.h"

#undef kg_tile_load_a
#undef kg_tile_round_a
#undef kg_tile_load_b
#undef kg_tile_load_b_rows
#undef kg_tile_scale_rows
#undef kg_tile_multiply_add

enum { ADDRESS_ALIGNMENT = 32, STRIDE_ALIGNMENT = 16 };

bool kg_tile_concerns_lane(void) {
    return kg_is_strict() || kg_lane() == 0;
}

/* Each lane compares with the next, so a lane that differs or is missing is found by another. */
static bool warp_agrees(uint32_t value) {
    return !kg_is_strict() || kg_shuffle_bits(value, (kg_lane() + 1) % KG_WARP_SIZE) == value;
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

KG_CPU_TUNED static void load_rows(float tile[][KG_TILE_SIZE], const void *address, kg_dtype dtype,
                                   size_t stride) {
    for (size_t m = 0; m < KG_TILE_SIZE; m++) {
        for (size_t k = 0; k < KG_TILE_SIZE; k += PACK_SIZE) {
            float_pack pack =
                dtype == KG_F32
                    ? pack_round_bf16(pack_load_f32((const float *)address + m * stride + k))
                    : pack_load_bf16((const kg_bf16 *)address + m * stride + k, PACK_SIZE);
            *(eight_words *)&tile[m][k] = (eight_words)pack.at;
        }
    }
}

void kg_tile_load_a(kg_tile_a *a, const kg_bf16 *address, unsigned stride) {
    if (may_access(address, stride * sizeof *address)) {
        load_rows(a->opaque, address, KG_BF16, stride);
    }
}

void kg_tile_round_a(kg_tile_a *a, const float *address, unsigned stride) {
    if (may_access(address, stride * sizeof *address)) {
        load_rows(a->opaque, address, KG_F32, stride);
    }
}

/* A word holds two steps of the depth, so turning words round does half the work. */
KG_CPU_TUNED static void load_columns(kg_tile_b *b, const kg_bf16 *address, size_t stride) {
    for (size_t n = 0; n < KG_TILE_SIZE; n += PACK_SIZE) {
        eight_words words[PACK_SIZE];
        for (size_t i = 0; i < PACK_SIZE; i++) {
            words[i] = *(const eight_words *)(address + (n + i) * stride);
        }
        transpose_words(words);
        for (size_t i = 0; i < PACK_SIZE; i++) {
            *(eight_words *)&b->opaque[2 * i][n] = words[i] << 16;
            *(eight_words *)&b->opaque[2 * i + 1][n] = words[i] & 0xffff0000U;
        }
    }
}

void kg_tile_load_b(kg_tile_b *b, const kg_bf16 *address, unsigned stride) {
    if (may_access(address, stride * sizeof *address)) {
        load_columns(b, address, stride);
    }
}

void kg_tile_load_b_rows(kg_tile_b *b, const kg_bf16 *address, unsigned stride) {
    if (may_access(address, stride * sizeof *address)) {
        load_rows(b->opaque, address, KG_BF16, stride);
    }
}

void kg_tile_scale_rows(kg_tile_sum *sum, const float *factors) {
    if (!may_access(factors, 0)) {
        return;
    }
    for (size_t m = 0; m < KG_TILE_SIZE; m++) {
        float factor = factors[m];
        for (size_t n = 0; n < KG_TILE_SIZE; n++) {
            sum->opaque[m][n] *= factor;
        }
    }
}

/* Keeps half the registers full of sums. Products of BF16 values are exact, so this file is
 * built with FMAs and still gives the same bits on every machine. */
#define DEFINE_MULTIPLY_ADD(name, width)                                                           \
    static void name(kg_tile_sum *sum, const kg_tile_a *a, const kg_tile_b *b) {                   \
        typedef float lanes __attribute__((vector_size(4 * (width)), aligned(4), may_alias));      \
        enum { HELD = (width) == 16 ? 16 : 8, ACROSS = KG_TILE_SIZE / (width) };                   \
        for (size_t first = 0; first < KG_TILE_SIZE; first += HELD / ACROSS) {                     \
            lanes *stored = (lanes *)sum->opaque[first];                                           \
            lanes held[HELD];                                                                      \
            _Pragma("GCC unroll 16") for (size_t i = 0; i < HELD; i++) {                           \
                held[i] = stored[i];                                                               \
            }                                                                                      \
            _Pragma("GCC unroll 1") for (size_t k = 0; k < KG_TILE_SIZE; k++) {                    \
                const lanes *row = (const lanes *)b->opaque[k];                                    \
                _Pragma("GCC unroll 16") for (size_t i = 0; i < HELD; i++) {                       \
                    held[i] += a->opaque[first + i / ACROSS][k] * row[i % ACROSS];                 \
                }                                                                                  \
            }                                                                                      \
            _Pragma("GCC unroll 16") for (size_t i = 0; i < HELD; i++) {                           \
                stored[i] = held[i];                                                               \
            }                                                                                      \
        }                                                                                          \
    }

DEFINE_MULTIPLY_ADD(multiply_add_by_4, 4)
#ifdef __x86_64__
__attribute__((target("avx2,fma"))) DEFINE_MULTIPLY_ADD(multiply_add_by_8, 8)
    __attribute__((target("avx512f"))) DEFINE_MULTIPLY_ADD(multiply_add_by_16, 16)
#endif

        static void multiply_add(kg_tile_sum *sum, const kg_tile_a *a, const kg_tile_b *b) {
#ifdef __x86_64__
    /* The strict device runs the plainest code, so that the tests reach it on any machine. */
    if (!kg_is_strict() && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        (__builtin_cpu_supports("avx512f") ? multiply_add_by_16 : multiply_add_by_8)(sum, a, b);
        return;
    }
#endif
    multiply_add_by_4(sum, a, b);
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
