#include "kgate_kernel.h"

#include "vae_strided.h"

typedef struct {
    uint32_t out, x;
} offsets;

KG_DEVICE offsets step_along(offsets from, vae_axis axis, uint32_t steps) {
    offsets to = {from.out + steps * axis.out_stride, from.x + steps * axis.x_stride};
    return to;
}

KG_DEVICE offsets offsets_of(const vae_strided_args *args, uint32_t index) {
    offsets found = {0, 0};
    KG_UNROLL
    for (int axis = 0; axis < VAE_STRIDED_MOST_AXES - 1; axis++) {
        if (axis == args->axis_count - 1) {
            return step_along(found, args->axes[axis], index);
        }
        found = step_along(found, args->axes[axis], remainder_by(index, args->axes[axis].size));
        index = quotient_by(index, args->axes[axis].size);
    }
    return step_along(found, args->axes[VAE_STRIDED_MOST_AXES - 1], index);
}

/* A copy moves bits, and converts nothing. */
KG_DEVICE uint32_t load_bits(const void *data, kg_dtype dtype, int64_t at) {
    return dtype == KG_F32 ? kg_float_to_bits(((const float *)data)[at])
                           : ((const kg_bf16 *)data)[at];
}

KG_DEVICE void store_bits(void *data, kg_dtype dtype, int64_t at, uint32_t bits) {
    if (dtype == KG_F32) {
        ((float *)data)[at] = kg_bits_to_float(bits);
    } else {
        ((kg_bf16 *)data)[at] = (kg_bf16)bits;
    }
}

KG_DEVICE uint32_t sum_bits(uint32_t a, uint32_t b, kg_dtype dtype) {
    if (dtype == KG_F32) {
        return kg_float_to_bits(kg_bits_to_float(a) + kg_bits_to_float(b));
    }
    return kg_float_to_bf16(kg_bf16_to_float((kg_bf16)a) + kg_bf16_to_float((kg_bf16)b));
}

/* A thread's elements lie a block apart, and it loads them all before it stores one. */
KG_DEVICE void move(const vae_strided_args *args, int64_t image, uint32_t block, uint32_t thread,
                    bool adds) {
    kg_dtype dtype = args->dtype;
    uint32_t first = block * VAE_STRIDED_BLOCK_THREADS * VAE_STRIDED_PER_THREAD + thread;
    uint32_t values[VAE_STRIDED_PER_THREAD] = {0};
    int64_t out_at[VAE_STRIDED_PER_THREAD] = {0};
    KG_UNROLL
    for (uint32_t k = 0; k < VAE_STRIDED_PER_THREAD; k++) {
        uint32_t index = first + k * VAE_STRIDED_BLOCK_THREADS;
        if (index < args->count) {
            offsets at = offsets_of(args, index);
            out_at[k] = image * args->out_image_stride + at.out;
            values[k] = load_bits(args->x, dtype, image * args->x_image_stride + at.x);
            if (adds) {
                values[k] = sum_bits(values[k], load_bits(args->out, dtype, out_at[k]), dtype);
            }
        }
    }
    KG_UNROLL
    for (uint32_t k = 0; k < VAE_STRIDED_PER_THREAD; k++) {
        if (first + k * VAE_STRIDED_BLOCK_THREADS < args->count) {
            store_bits(args->out, dtype, out_at[k], values[k]);
        }
    }
}

KG_KERNEL(vae_pad_copy, vae_strided_args) {
    move(&args, blockIdx.y, blockIdx.x, threadIdx.x, false);
}

KG_KERNEL(vae_permute, vae_strided_args) {
    move(&args, blockIdx.y, blockIdx.x, threadIdx.x, false);
}

KG_KERNEL(vae_strided_add, vae_strided_args) {
    move(&args, blockIdx.y, blockIdx.x, threadIdx.x, true);
}
