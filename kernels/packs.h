/* Eight neighbouring values as floats, moved in 16-byte accesses. Include kgate_kernel.h first. */
#ifndef KGATE_KERNELS_PACKS_H
#define KGATE_KERNELS_PACKS_H

#include "grids.h"

typedef struct {
    float at[PACK_SIZE];
} float_pack;

KG_DEVICE float_pack pack_from_bf16(kg_vector vector) {
    float_pack pack;
#ifdef __CUDACC__
    KG_UNROLL
    for (int i = 0; i < PACK_SIZE; i += 2) {
        pack.at[i] = kg_bits_to_float(vector.u32[i / 2] << 16);
        pack.at[i + 1] = kg_bits_to_float(vector.u32[i / 2] & 0xffff0000U);
    }
#else
    for (int i = 0; i < PACK_SIZE; i++) {
        pack.at[i] = kg_bf16_to_float(vector.u16[i]);
    }
#endif
    return pack;
}

KG_DEVICE kg_vector pack_to_bf16(float_pack pack) {
    kg_vector vector;
#ifdef __CUDACC__
    /* One instruction rounds two values. */
    KG_UNROLL
    for (int i = 0; i < PACK_SIZE; i += 2) {
        __nv_bfloat162 pair = __floats2bfloat162_rn(pack.at[i], pack.at[i + 1]);
        memcpy(&vector.u32[i / 2], &pair, sizeof pair);
    }
#else
    for (int i = 0; i < PACK_SIZE; i++) {
        vector.u16[i] = kg_float_to_bf16(pack.at[i]);
    }
#endif
    return vector;
}

/* Elements `index` onward of a KG_F32, KG_BF16 or KG_F16 array. The address must be aligned. */
KG_DEVICE float_pack pack_load(const void *data, kg_dtype dtype, int64_t index) {
    float_pack pack;
    if (dtype == KG_F32) {
        kg_vector low = kg_load_vector((const float *)data + index);
        kg_vector high = kg_load_vector((const float *)data + index + 4);
        KG_UNROLL
        for (int i = 0; i < 4; i++) {
            pack.at[i] = low.f32[i];
            pack.at[i + 4] = high.f32[i];
        }
        return pack;
    }
    kg_vector vector = kg_load_vector((const uint16_t *)data + index);
    if (dtype == KG_BF16) {
        return pack_from_bf16(vector);
    }
    KG_UNROLL
    for (int i = 0; i < PACK_SIZE; i++) {
        pack.at[i] = kg_f16_to_float(vector.u16[i]);
    }
    return pack;
}

KG_DEVICE void pack_store(void *data, kg_dtype dtype, int64_t index, float_pack pack) {
    if (dtype == KG_F32) {
        kg_vector low, high;
        KG_UNROLL
        for (int i = 0; i < 4; i++) {
            low.f32[i] = pack.at[i];
            high.f32[i] = pack.at[i + 4];
        }
        kg_store_vector((float *)data + index, low);
        kg_store_vector((float *)data + index + 4, high);
    } else if (dtype == KG_BF16) {
        kg_store_vector((uint16_t *)data + index, pack_to_bf16(pack));
    } else {
        kg_vector vector;
        KG_UNROLL
        for (int i = 0; i < PACK_SIZE; i++) {
            vector.u16[i] = kg_float_to_f16(pack.at[i]);
        }
        kg_store_vector((uint16_t *)data + index, vector);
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

KG_DEVICE float_pack pack_load_bf16(const kg_bf16 *address, int width) {
    return pack_from_bf16(load_bf16s(address, width));
}

#endif
