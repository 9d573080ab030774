#include "kgate_kernel.h"

#include "vae_strided.h"

typedef struct {
    uint32_t out, x;
} offsets;

KG_DEVICE offsets offsets_of(const vae_strided_args *args, uint32_t index) {
    offsets found = {0, 0};
    KG_UNROLL
    for (int axis = 0; axis < VAE_STRIDED_MOST_AXES; axis++) {
        if (axis < args->axis_count) {
            uint32_t position = remainder_by(index, args->axes[axis].size);
            found.out += position * args->axes[axis].out_stride;
            found.x += position * args->axes[axis].x_stride;
            index = quotient_by(index, args->axes[axis].size);
        }
    }
    return found;
}

/* A thread's elements lie a block apart, and it loads them all before it stores one. */
KG_DEVICE void move(const vae_strided_args *args, int64_t image, uint32_t block, uint32_t thread,
                    bool adds) {
    kg_dtype dtype = args->dtype == KG_F32 ? KG_F32 : KG_BF16;
    uint32_t first = block * VAE_STRIDED_BLOCK_THREADS * VAE_STRIDED_PER_THREAD + thread;
    float values[VAE_STRIDED_PER_THREAD] = {0};
    int64_t out_at[VAE_STRIDED_PER_THREAD] = {0};
    KG_UNROLL
    for (uint32_t k = 0; k < VAE_STRIDED_PER_THREAD; k++) {
        uint32_t index = first + k * VAE_STRIDED_BLOCK_THREADS;
        if (index < args->count) {
            offsets at = offsets_of(args, index);
            out_at[k] = image * args->out_image_stride + at.out;
            values[k] = kg_load_float(args->x, dtype, image * args->x_image_stride + at.x);
            if (adds) {
                values[k] += kg_load_float(args->out, dtype, out_at[k]);
            }
        }
    }
    KG_UNROLL
    for (uint32_t k = 0; k < VAE_STRIDED_PER_THREAD; k++) {
        if (first + k * VAE_STRIDED_BLOCK_THREADS < args->count) {
            kg_store_float(args->out, dtype, out_at[k], values[k]);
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
