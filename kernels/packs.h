/* Eight neighbouring values as floats, moved in 16-byte accesses. Include kgate_kernel.h first. */
#ifndef KGATE_KERNELS_PACKS_H
#define KGATE_KERNELS_PACKS_H

#include "grids.h"

#ifdef __CUDACC__

/* On a GPU a row's threads work side by side. */
#define ONE_THREAD_A_ROW false
#define ROW_KERNEL KG_SYNC_KERNEL

KG_DEVICE void fetch_soon(KG_MAYBE_UNUSED const void *address) {
}

typedef struct {
    float at[PACK_SIZE];
} float_pack;

#define PACK_OPERATION(name, operator)                                                             \
    KG_DEVICE float_pack name(float_pack a, float_pack b) {                                        \
        KG_UNROLL                                                                                  \
        for (int i = 0; i < PACK_SIZE; i++) {                                                      \
            a.at[i] = a.at[i] operator b.at[i];                                                    \
        }                                                                                          \
        return a;                                                                                  \
    }

KG_DEVICE float_pack pack_from_bf16(kg_vector vector) {
    float_pack pack;
    KG_UNROLL
    for (int i = 0; i < PACK_SIZE; i += 2) {
        pack.at[i] = kg_bits_to_float(vector.u32[i / 2] << 16);
        pack.at[i + 1] = kg_bits_to_float(vector.u32[i / 2] & 0xffff0000U);
    }
    return pack;
}

/* One instruction rounds two values. */
KG_DEVICE kg_vector pack_to_bf16(float_pack pack) {
    kg_vector vector;
    KG_UNROLL
    for (int i = 0; i < PACK_SIZE; i += 2) {
        __nv_bfloat162 pair = __floats2bfloat162_rn(pack.at[i], pack.at[i + 1]);
        memcpy(&vector.u32[i / 2], &pair, sizeof pair);
    }
    return vector;
}

KG_DEVICE float_pack pack_round_bf16(float_pack pack) {
    return pack_from_bf16(pack_to_bf16(pack));
}

KG_DEVICE float_pack pack_load_f32(const float *address) {
    kg_vector low = kg_load_vector(address), high = kg_load_vector(address + 4);
    float_pack pack;
    KG_UNROLL
    for (int i = 0; i < 4; i++) {
        pack.at[i] = low.f32[i];
        pack.at[i + 4] = high.f32[i];
    }
    return pack;
}

KG_DEVICE void pack_store_f32(float *address, float_pack pack) {
    kg_vector low, high;
    KG_UNROLL
    for (int i = 0; i < 4; i++) {
        low.f32[i] = pack.at[i];
        high.f32[i] = pack.at[i + 4];
    }
    kg_store_vector(address, low);
    kg_store_vector(address + 4, high);
}

#define pack_operand pack_splat

KG_DEVICE float_pack pack_from_f16(kg_vector vector) {
    float_pack pack;
    KG_UNROLL
    for (int i = 0; i < PACK_SIZE; i += 2) {
        __half2 pair;
        memcpy((void *)&pair, &vector.u32[i / 2], sizeof pair);
        pack.at[i] = __low2float(pair);
        pack.at[i + 1] = __high2float(pair);
    }
    return pack;
}

KG_DEVICE kg_vector pack_to_f16(float_pack pack) {
    kg_vector vector;
    KG_UNROLL
    for (int i = 0; i < PACK_SIZE; i += 2) {
        __half2 pair = __floats2half2_rn(pack.at[i], pack.at[i + 1]);
        memcpy(&vector.u32[i / 2], &pair, sizeof pair);
    }
    return vector;
}

/* Value i comes from `chosen` where bit i is set. */
KG_DEVICE float_pack pack_choose(uint32_t bits, float_pack chosen, float_pack other) {
    KG_UNROLL
    for (int i = 0; i < PACK_SIZE; i++) {
        other.at[i] = bits >> i & 1U ? chosen.at[i] : other.at[i];
    }
    return other;
}

/* Rounded by itself: never merged into an FMA. */
KG_DEVICE float_pack pack_multiply_rn(float_pack a, float_pack b) {
    KG_UNROLL
    for (int i = 0; i < PACK_SIZE; i++) {
        a.at[i] = kg_mul_rn(a.at[i], b.at[i]);
    }
    return a;
}

#else

#ifdef __x86_64__
#include <emmintrin.h>
#endif

/* The CPU runs a row's threads one after another, and each would find its place anew. So a kernel
 * may give the whole row to its first thread. The strict device shares it out as a GPU does. */
#define ONE_THREAD_A_ROW (!kg_is_strict())
/* Its threads meet only where they share a row, so the plain device runs it without fibers. */
#define ROW_KERNEL(name, args_type) KG_CPU_KERNEL(name, args_type, true)

/* For what the CPU cannot foresee. The address need not be valid. */
#define fetch_soon __builtin_prefetch

/* A C compiler leaves loops this short scalar, so on the CPU a pack is one of its vector types. */
#define PACK_LANES(type) type __attribute__((vector_size(PACK_SIZE * sizeof(type)), aligned(16)))
typedef PACK_LANES(float) float_lanes;
typedef PACK_LANES(uint32_t) word_lanes;
typedef PACK_LANES(uint16_t) half_lanes;

typedef struct {
    float_lanes at;
} float_pack;

#define PACK_OPERATION(name, operator)                                                             \
    KG_DEVICE float_pack name(float_pack a, float_pack b) {                                        \
        return (float_pack){a.at operator b.at };                                                  \
    }

typedef PACK_LANES(int32_t) signed_lanes;

/* Vector types stay inside structs, whose passing does not depend on the instruction set. */
KG_DEVICE float_pack pack_widened(kg_vector vector) {
    half_lanes halves;
    memcpy(&halves, &vector, sizeof halves);
    word_lanes words = {halves[0], halves[1], halves[2], halves[3],
                        halves[4], halves[5], halves[6], halves[7]};
    return (float_pack){(float_lanes)words};
}

KG_DEVICE kg_vector pack_narrowed(float_pack words) {
    half_lanes halves = __builtin_convertvector((word_lanes)words.at, half_lanes);
    kg_vector vector;
    memcpy(&vector, &halves, sizeof vector);
    return vector;
}

#define LANES_ABOVE(words, bound) (word_lanes)((signed_lanes)(words) > (bound))
#define LANES_CHOOSE(mask, chosen, other) (((mask) & (chosen)) | (~(mask) & (other)))

KG_DEVICE float_pack pack_from_bf16(kg_vector vector) {
    return (float_pack){(float_lanes)((word_lanes)pack_widened(vector).at << 16)};
}

/* These two are kg_f16_to_float() and kg_float_to_f16() on every lane. */

KG_DEVICE float_pack pack_from_f16(kg_vector vector) {
    word_lanes words = (word_lanes)pack_widened(vector).at;
    word_lanes magnitude = (words & 0x7fffU) << 13;
    word_lanes bits = (word_lanes)((float_lanes)magnitude * 0x1p112F);
    bits |= LANES_ABOVE(magnitude, 0x0f7fffff) & 0x7f800000U;
    return (float_pack){(float_lanes)(bits | (words & 0x8000U) << 16)};
}

KG_DEVICE kg_vector pack_to_f16(float_pack pack) {
    word_lanes bits = (word_lanes)pack.at;
    word_lanes magnitude = bits & 0x7fffffffU;
    word_lanes normal = (magnitude - 0x38000000U + 0xfffU + ((magnitude >> 13) & 1U)) >> 13;
    word_lanes subnormal = (word_lanes)((float_lanes)magnitude + 0.5F) - 0x3f000000U;
    word_lanes half = LANES_CHOOSE(LANES_ABOVE(magnitude, 0x387fffff), normal, subnormal);
    half = LANES_CHOOSE(LANES_ABOVE(magnitude, 0x477fffff), 0x7c00U, half);
    half |= LANES_ABOVE(magnitude, 0x7f800000) & 0x7fffU;
    return pack_narrowed((float_pack){(float_lanes)(half | ((bits >> 16) & 0x8000U))});
}

KG_DEVICE float_pack pack_choose(uint32_t bits, float_pack chosen, float_pack other) {
    word_lanes mask = LANES_ABOVE(bits & ((word_lanes){1, 2, 4, 8, 16, 32, 64, 128}), 0);
    return (float_pack){
        (float_lanes)LANES_CHOOSE(mask, (word_lanes)chosen.at, (word_lanes)other.at)};
}

#define pack_multiply_rn pack_multiply

/* To nearest even. A NaN becomes all ones. */
KG_DEVICE float_pack pack_round_bf16(float_pack pack) {
    word_lanes bits = (word_lanes)pack.at;
    word_lanes is_nan = (word_lanes)(pack.at != (float_lanes)bits);
    word_lanes rounded = bits + 0x7fffU + ((bits >> 16) & 1U);
    return (float_pack){(float_lanes)((rounded | is_nan) & 0xffff0000U)};
}

KG_DEVICE kg_vector pack_to_bf16(float_pack pack) {
    return pack_narrowed((float_pack){(float_lanes)((word_lanes)pack_round_bf16(pack).at >> 16)});
}

/* The assumptions let UBSan report what a GPU would fault on. */
KG_DEVICE float_pack pack_load_f32(const float *address) {
    float_pack pack;
    memcpy(&pack.at, __builtin_assume_aligned(address, 16), sizeof pack.at);
    return pack;
}

KG_DEVICE void pack_store_f32(float *address, float_pack pack) {
    memcpy(__builtin_assume_aligned(address, 16), &pack.at, sizeof pack.at);
}

/* GCC builds a vector of floats lane by lane, but broadcasts an integer. Only for the operations on
 * whole packs below: GCC 12 miscompiles code that reads single lanes of such a broadcast. */
KG_DEVICE float_pack pack_operand(float value) {
    return (float_pack){(float_lanes)(kg_float_to_bits(value) | (word_lanes){0})};
}

#endif

/* nvcc may merge a multiplication and an addition into an FMA. */
PACK_OPERATION(pack_add, +)
PACK_OPERATION(pack_subtract, -)
PACK_OPERATION(pack_multiply, *)

KG_DEVICE float_pack pack_splat(float value) {
    float_pack pack = {{value, value, value, value, value, value, value, value}};
    return pack;
}

KG_DEVICE float_pack pack_scale(float_pack pack, float factor) {
    return pack_multiply(pack, pack_operand(factor));
}

KG_DEVICE float_pack pack_offset(float_pack pack, float amount) {
    return pack_add(pack, pack_operand(amount));
}

/* Elements `index` onward of a KG_F32, KG_BF16 or KG_F16 array. The address must be aligned. */
KG_DEVICE float_pack pack_load(const void *data, kg_dtype dtype, int64_t index) {
    if (dtype == KG_F32) {
        return pack_load_f32((const float *)data + index);
    }
    kg_vector vector = kg_load_vector((const uint16_t *)data + index);
    return dtype == KG_BF16 ? pack_from_bf16(vector) : pack_from_f16(vector);
}

KG_DEVICE void pack_store(void *data, kg_dtype dtype, int64_t index, float_pack pack) {
    if (dtype == KG_F32) {
        pack_store_f32((float *)data + index, pack);
    } else {
        kg_store_vector((uint16_t *)data + index,
                        dtype == KG_BF16 ? pack_to_bf16(pack) : pack_to_f16(pack));
    }
}

/* For a body that is compiled once for aligned rows and once for any rows. `width` is a constant:
 * PACK_SIZE, or 1 to move the first value alone. */

KG_DEVICE kg_vector load_bf16s(const kg_bf16 *address, int width) {
    if (width == PACK_SIZE) {
        return kg_load_vector(address);
    }
    kg_vector vector = {{0}};
    vector.u16[0] = *address;
    return vector;
}

KG_DEVICE void store_bf16s(kg_bf16 *address, int width, kg_vector vector) {
    if (width == PACK_SIZE) {
        kg_store_vector(address, vector);
    } else {
        *address = vector.u16[0];
    }
}

/* For an output too large for a CPU's cache, which would read each line before it writes it. */
KG_DEVICE void stream_bf16s(kg_bf16 *address, int width, kg_vector vector) {
#if defined(__x86_64__) && !defined(__CUDACC__) && !KG_ADDRESS_SANITIZER
    if (width == PACK_SIZE) {
        _mm_stream_si128((__m128i *)address, _mm_load_si128((const __m128i *)&vector));
        return;
    }
#endif
    store_bf16s(address, width, vector);
}

KG_DEVICE float_pack pack_load_bf16(const kg_bf16 *address, int width) {
    return pack_from_bf16(load_bf16s(address, width));
}

#endif
