/* One kernel source for two devices.
 *
 * A .cu file includes this header first and is compiled twice: by nvcc into a fatbin, and as C for
 * the CPU device, with -DKG_FATBIN='"file.fatbin"' to embed the first. So it keeps to what C11 and
 * CUDA C share. The C build may be an #include from the suite's own source.
 *
 *     KG_KERNEL(scale, scale_args) {
 *         int64_t i = KG_THREAD_INDEX;
 *         if (i < args.count) {
 *             args.data[i] *= args.factor;
 *         }
 *     }
 *
 * A kernel's body sees `args`, threadIdx, blockIdx, blockDim and gridDim. KG_DEVICE helpers see
 * none of them: pass what they need. A kernel that uses a barrier or a shuffle is a
 * KG_SYNC_KERNEL. On the CPU its threads are fibers, which costs some 15 times a plain loop.
 */
#ifndef KGATE_KERNEL_H
#define KGATE_KERNEL_H

#include <math.h>

#include "kgate.h"

#define KG_WARP_SIZE 32
#define KG_THREAD_INDEX ((int64_t)blockIdx.x * blockDim.x + threadIdx.x)

#ifdef __CUDACC__

#define KG_DEVICE static __device__ __forceinline__ KG_MAYBE_UNUSED
#define KG_KERNEL(name, args_type)                                                                 \
    extern "C" __global__ void name(const __grid_constant__ args_type args)
#define KG_SYNC_KERNEL KG_KERNEL
#define KG_SHARED(type, name, count) __shared__ __align__(128) type name[count]
#define KG_UNROLL _Pragma("unroll")

KG_DEVICE void *kg_dynamic_shared(void) {
    extern __shared__ __align__(128) unsigned char kg_shared_bytes[];
    return kg_shared_bytes;
}

KG_DEVICE void kg_sync_threads(void) {
    __syncthreads();
}

KG_DEVICE void kg_sync_warp(void) {
    __syncwarp();
}

KG_DEVICE uint32_t kg_shuffle_bits(uint32_t value, int lane) {
    return __shfl_sync(0xffffffffU, value, lane);
}

KG_DEVICE uint32_t kg_shuffle_xor_bits(uint32_t value, int lane_mask) {
    return __shfl_xor_sync(0xffffffffU, value, lane_mask);
}

/* Starts to copy 16 aligned bytes from device to shared memory, or to zero them unless `real`. A
 * thread's copies form a group at each kg_copies_commit(). */
KG_DEVICE void kg_copy_ahead(void *shared, const void *from, bool real) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                 :
                 : "r"((uint32_t)__cvta_generic_to_shared(shared)), "l"(from), "r"(real ? 16 : 0)
                 : "memory");
}

KG_DEVICE void kg_copies_commit(void) {
    asm volatile("cp.async.commit_group;" : : : "memory");
}

/* Waits for all of this thread's groups but the newest `pending`, a constant. Other threads see the
 * bytes after the next barrier. */
#define kg_copies_wait(pending) asm volatile("cp.async.wait_group %0;" : : "n"(pending) : "memory")

#define kg_add_rn __fadd_rn
#define kg_sub_rn __fsub_rn
#define kg_mul_rn __fmul_rn
#define kg_atomic_add_i32(address, value) atomicAdd((int *)(address), value)

#else

#ifdef KG_FATBIN
__asm__(".pushsection .rodata\n.balign 16\nkg_fatbin_image:\n.incbin \"" KG_FATBIN "\"\n"
        ".popsection\n");
extern const unsigned char kg_fatbin_image[] __attribute__((visibility("hidden")));
#define KG_FATBIN_IMAGE kg_fatbin_image
#else
#define KG_FATBIN_IMAGE NULL
#endif

#define KG_DEVICE KG_INLINE
/* A block never leaves the host thread that began it. */
#define KG_SHARED(type, name, count)                                                               \
    static _Thread_local _Alignas(128) type name[count];                                           \
    _Static_assert(sizeof(name) <= 49152, "a GPU allows 48 KiB of static shared memory")
#define KG_UNROLL

#define KG_CPU_BODY(name, args_type)                                                               \
    KG_INLINE void name##_body(const args_type args, KG_MAYBE_UNUSED const kg_dim3 threadIdx,      \
                               KG_MAYBE_UNUSED const kg_dim3 blockIdx,                             \
                               KG_MAYBE_UNUSED const kg_dim3 blockDim,                             \
                               KG_MAYBE_UNUSED const kg_dim3 gridDim)

#define KG_CPU_ENTRY(name, args_type, synchronises, run_block)                                     \
    static void name##_thread(const void *args, const kg_block *block, kg_dim3 thread) {           \
        name##_body(*(const args_type *)args, thread, block->index, block->size, block->grid);     \
    }                                                                                              \
    extern const kg_kernel name##_entry;                                                           \
    const kg_kernel name##_entry = {#name,        sizeof(args_type), KG_FATBIN_IMAGE,              \
                                    synchronises, run_block,         name##_thread};               \
    KG_CPU_BODY(name, args_type)

#define KG_CPU_KERNEL(name, args_type, synchronises)                                               \
    KG_CPU_BODY(name, args_type);                                                                  \
    KG_CPU_TUNED static void name##_block(const void *packed, const kg_block *given) {             \
        const args_type args = *(const args_type *)packed;                                         \
        const kg_block block = *given;                                                             \
        for (unsigned z = 0; z < block.size.z; z++) {                                              \
            for (unsigned y = 0; y < block.size.y; y++) {                                          \
                for (unsigned x = 0; x < block.size.x; x++) {                                      \
                    name##_body(args, (kg_dim3){x, y, z}, block.index, block.size, block.grid);    \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
    KG_CPU_ENTRY(name, args_type, synchronises, name##_block)

#define KG_KERNEL(name, args_type) KG_CPU_KERNEL(name, args_type, false)

#define KG_SYNC_KERNEL(name, args_type)                                                            \
    KG_CPU_BODY(name, args_type);                                                                  \
    KG_CPU_ENTRY(name, args_type, true, NULL)

void *kg_dynamic_shared(void);
void kg_sync_threads(void);
/* All of a warp's live threads take part in these. */
void kg_sync_warp(void);
uint32_t kg_shuffle_bits(uint32_t value, int lane);
uint32_t kg_shuffle_xor_bits(uint32_t value, int lane_mask);

/* For emulating warp-wide instructions: this thread's lane, and failing the launch. */
int kg_lane(void);
void kg_kernel_fault(const char *why);

/* The strict device holds each of these copies back until its wait. The answer never changes for a
 * thread, so the compiler can ask once. */
__attribute__((const)) bool kg_is_strict(void);
void kg_copy_hold(void *shared, const void *from);
void kg_copies_commit(void);
void kg_copies_wait(unsigned pending);

KG_DEVICE void kg_copy_ahead(void *shared, const void *from, bool real) {
    static const _Alignas(16) unsigned char zeros[16] = {0};
    from = real ? from : zeros;
    if (kg_is_strict()) {
        kg_copy_hold(shared, from);
    } else {
        memcpy(shared, from, sizeof zeros);
    }
}

/* Operations that are never merged into an FMA. The C build passes -ffp-contract=off. */
#define kg_add_rn(a, b) ((float)(a) + (float)(b))
#define kg_sub_rn(a, b) ((float)(a) - (float)(b))
#define kg_mul_rn(a, b) ((float)(a) * (float)(b))
#define kg_atomic_add_i32(address, value) __atomic_fetch_add(address, value, __ATOMIC_RELAXED)

#endif

KG_DEVICE float kg_shuffle_xor(float value, int lane_mask) {
    return kg_bits_to_float(kg_shuffle_xor_bits(kg_float_to_bits(value), lane_mask));
}

/* Every lane of a whole warp gets the result. */
KG_DEVICE float kg_warp_sum(float value) {
    KG_UNROLL
    for (int mask = KG_WARP_SIZE / 2; mask > 0; mask /= 2) {
        value += kg_shuffle_xor(value, mask);
    }
    return value;
}

KG_DEVICE float kg_warp_max(float value) {
    KG_UNROLL
    for (int mask = KG_WARP_SIZE / 2; mask > 0; mask /= 2) {
        value = fmaxf(value, kg_shuffle_xor(value, mask));
    }
    return value;
}

/* Sixteen bytes, moved in one access. Addresses must be 16-byte aligned. */
typedef union __attribute__((aligned(16))) {
    uint8_t u8[16];
    uint16_t u16[8];
    uint32_t u32[4];
    float f32[4];
} kg_vector;

KG_DEVICE kg_vector kg_load_vector(const void *address) {
    kg_vector vector;
#ifdef __CUDACC__
    uint4 words = *(const uint4 *)address;
    memcpy(&vector, &words, sizeof vector);
#else
    /* The assumption lets UBSan report what a GPU would fault on. */
    memcpy(&vector, __builtin_assume_aligned(address, 16), sizeof vector);
#endif
    return vector;
}

KG_DEVICE void kg_store_vector(void *address, kg_vector vector) {
#ifdef __CUDACC__
    uint4 words;
    memcpy(&words, &vector, sizeof words);
    *(uint4 *)address = words;
#else
    memcpy(__builtin_assume_aligned(address, 16), &vector, sizeof vector);
#endif
}

#endif
