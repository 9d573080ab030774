/* Eight neighbouring values as floats, moved in 16-byte accesses. Include kgate_kernel.h first. */
#ifndef KGATE_KERNELS_PACKS_H
#define KGATE_KERNELS_PACKS_H

#include "grids.h"

typedef struct {
    float at[PACK_SIZE];
} float_pack;

KG_DEVICE float_pack pack_from_bf16(kg_vector vector) {
    float_pack pack;
    KG_UNROLL
    for (int i = 0; i < PACK_SIZE; i++) {
        pack.at[i] = kg_bf16_to_float(vector.u16[i]);
    }
    return pack;
}

KG_DEVICE kg_vector pack_to_bf16(float_pack pack) {
    kg_vector vector;
    KG_UNROLL
    for (int i = 0; i < PACK_SIZE; i++) {
        vector.u16[i] = kg_float_to_bf16(pack.at[i]);
    }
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

KG_DEVICE float_pack pack_load_bf16(const kg_bf16 *address, int width) {
    if (width == PACK_SIZE) {
        return pack_from_bf16(kg_load_vector(address));
    }
    float_pack pack = {{kg_bf16_to_float(*address)}};
    return pack;
}

KG_DEVICE void pack_store_bf16(kg_bf16 *address, int width, kg_vector rounded) {
    if (width == PACK_SIZE) {
        kg_store_vector(address, rounded);
    } else {
        *address = rounded.u16[0];
    }
}

#endif
