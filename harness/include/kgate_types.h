/* What host code and kernels share: element types, 16-bit floats and a kernel's descriptor. */
#ifndef KGATE_TYPES_H
#define KGATE_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define KG_PRINTF(format_index, first) __attribute__((format(printf, format_index, first)))
#define KG_MAYBE_UNUSED __attribute__((unused))
#define KG_EXPORT __attribute__((visibility("default")))

#if defined(__SANITIZE_ADDRESS__)
#define KG_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define KG_ADDRESS_SANITIZER 1
#endif
#endif
#ifndef KG_ADDRESS_SANITIZER
#define KG_ADDRESS_SANITIZER 0
#endif

/* Builds a CPU loop for AVX2 and AVX-512 as well; the loader picks what the machine has. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12 &&          \
    !KG_ADDRESS_SANITIZER && !defined(__CUDACC__)
#define KG_CPU_TUNED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define KG_CPU_TUNED
#endif

/* KG_INLINE marks a helper that both kernels and host code may call. */
#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#define KG_INLINE static __host__ __device__ __forceinline__ KG_MAYBE_UNUSED
#elif KG_ADDRESS_SANITIZER
/* Forced inlining of instrumented code takes minutes to compile. */
#define KG_INLINE static inline KG_MAYBE_UNUSED
#else
#define KG_INLINE static inline __attribute__((always_inline, unused))
#endif

typedef enum { KG_F32, KG_BF16, KG_F16, KG_F64, KG_I32, KG_I64, KG_U8 } kg_dtype;

/* Bit patterns: convert with the functions below, which round to nearest even. */
typedef uint16_t kg_bf16;
typedef uint16_t kg_f16;

KG_INLINE size_t kg_dtype_bytes(kg_dtype dtype) {
    switch (dtype) {
    case KG_U8:
        return 1;
    case KG_BF16:
    case KG_F16:
        return 2;
    case KG_F64:
    case KG_I64:
        return 8;
    default:
        return 4;
    }
}

KG_INLINE uint32_t kg_float_to_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

KG_INLINE float kg_bits_to_float(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

KG_INLINE float kg_bf16_to_float(kg_bf16 value) {
    return kg_bits_to_float((uint32_t)value << 16);
}

KG_INLINE kg_bf16 kg_float_to_bf16(float value) {
#ifdef __CUDA_ARCH__
    return __bfloat16_as_ushort(__float2bfloat16_rn(value));
#else
    uint32_t bits = kg_float_to_bits(value);
    uint32_t rounded = (bits + 0x7fffU + ((bits >> 16) & 1U)) >> 16;
    return (kg_bf16)((bits & 0x7fffffffU) > 0x7f800000U ? 0x7fffU : rounded);
#endif
}

KG_INLINE float kg_round_bf16(float value) {
    return kg_bf16_to_float(kg_float_to_bf16(value));
}

KG_INLINE float kg_f16_to_float(kg_f16 value) {
#ifdef __CUDA_ARCH__
    return __half2float(__ushort_as_half(value));
#else
    /* Scaling by 2^112 moves the exponent's bias, and normalises subnormals on the way. */
    uint32_t magnitude = ((uint32_t)value & 0x7fffU) << 13;
    uint32_t finite = kg_float_to_bits(kg_bits_to_float(magnitude) * 0x1p112F);
    uint32_t bits = magnitude >= 0x0f800000U ? magnitude | 0x7f800000U : finite;
    return kg_bits_to_float(bits | ((uint32_t)value & 0x8000U) << 16);
#endif
}

KG_INLINE kg_f16 kg_float_to_f16(float value) {
#ifdef __CUDA_ARCH__
    return __half_as_ushort(__float2half_rn(value));
#else
    uint32_t bits = kg_float_to_bits(value);
    uint32_t magnitude = bits & 0x7fffffffU;
    uint32_t normal = (magnitude - 0x38000000U + 0xfffU + ((magnitude >> 13) & 1U)) >> 13;
    /* Floats near 0.5 are spaced as FP16 subnormals are, so the addition does the rounding. */
    uint32_t subnormal = kg_float_to_bits(kg_bits_to_float(magnitude) + 0.5F) - 0x3f000000U;
    uint32_t half = magnitude < 0x38800000U ? subnormal : normal;
    half = magnitude >= 0x47800000U ? 0x7c00U : half;
    half = magnitude > 0x7f800000U ? 0x7fffU : half;
    return (kg_f16)(half | ((bits >> 16) & 0x8000U));
#endif
}

/* Element `index` of an array of KG_F32, KG_BF16 or KG_F16. */
KG_INLINE float kg_load_float(const void *data, kg_dtype dtype, int64_t index) {
    if (dtype == KG_F32) {
        return ((const float *)data)[index];
    }
    uint16_t bits = ((const uint16_t *)data)[index];
    return dtype == KG_BF16 ? kg_bf16_to_float(bits) : kg_f16_to_float(bits);
}

KG_INLINE void kg_store_float(void *data, kg_dtype dtype, int64_t index, float value) {
    if (dtype == KG_F32) {
        ((float *)data)[index] = value;
    } else {
        ((uint16_t *)data)[index] =
            dtype == KG_BF16 ? kg_float_to_bf16(value) : kg_float_to_f16(value);
    }
}

typedef struct {
    unsigned x, y, z;
} kg_dim3;

/* The rest is filled in by the macros of kgate_kernel.h. */

typedef struct {
    kg_dim3 index, size, grid;
} kg_block;

typedef struct {
    const char *name;
    size_t args_bytes;
    const unsigned char *fatbin; /* NULL when the file was built for the CPU alone */
    bool synchronises;           /* its threads meet at barriers or shuffles */
    /* The CPU's code: one whole block, or one thread. */
    void (*run_block)(const void *args, const kg_block *block);
    void (*run_thread)(const void *args, const kg_block *block, kg_dim3 thread);
} kg_kernel;

#endif
