/* Made-up inputs. They depend only on the tensor's name, so every pass and build sees the same. */
#include <math.h>

#include "base/names.h"
#include "base/random.h"
#include "measure/tensor.h"

/* A normal value is drawn from a table of quantiles: some inputs have half a billion elements. */
enum { QUANTILES = 1 << 12 };

static const float *normal_quantiles(void) {
    static float table[QUANTILES + 1];
    if (table[0] != 0) {
        return table;
    }
    /* Newton's method on the distribution function, outwards from the middle. */
    double z = 0;
    for (int i = QUANTILES / 2; i <= QUANTILES; i++) {
        double wanted = (i + 0.5) / (QUANTILES + 1);
        for (int step = 0; step < 6; step++) {
            z -= (erfc(-z * M_SQRT1_2) / 2 - wanted) * sqrt(2 * M_PI) * exp(z * z / 2);
        }
        table[i] = (float)z;
        table[QUANTILES - i] = (float)-z;
    }
    return table;
}

static inline float standard_normal(const float *quantiles, uint64_t bits) {
    const float *pair = &quantiles[bits % QUANTILES];
    return pair[0] + (pair[1] - pair[0]) * (float)(int32_t)(bits >> 40) * 0x1p-24F;
}

static inline double rounded(double value, kg_dtype precision) {
    switch (precision) {
    case KG_F64:
        return value;
    case KG_F32:
        return (float)value;
    case KG_BF16:
        return kg_round_bf16((float)value);
    case KG_F16:
        return kg_f16_to_float(kg_float_to_f16((float)value));
    default:
        return floor(value);
    }
}

void tensor_generate(kg_tensor *tensor, kg_fill fill) {
    if (fill.distribution == KG_FILL_ZERO) {
        return;
    }
    const float *quantiles = fill.distribution == KG_FILL_NORMAL ? normal_quantiles() : NULL;
    uint64_t state = hash_bytes(tensor->name, strlen(tensor->name));
    bool brain_floats = tensor->dtype == KG_BF16 && fill.precision == KG_BF16;
    for (int64_t i = 0; i < tensor->count; i++) {
        double value = quantiles ? fill.a + fill.b * standard_normal(quantiles, random_next(&state))
                                 : fill.a + (fill.b - fill.a) * random_unit(&state);
        if (brain_floats) {
            ((kg_bf16 *)tensor->data)[i] = kg_float_to_bf16((float)value);
        } else {
            kg_tensor_set(tensor, i, rounded(value, fill.precision));
        }
    }
}
