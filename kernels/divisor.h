/* Division by a number that the host knows, as a multiplication and a shift. A GPU has no integer
 * divider. The method is Granlund and Montgomery's. */
#ifndef KGATE_KERNELS_DIVISOR_H
#define KGATE_KERNELS_DIVISOR_H

#include "kgate_types.h"

typedef struct {
    uint32_t value, multiplier, shift;
} divisor;

/* `value` is from 1 to 2^31 - 1. */
KG_INLINE divisor divisor_of(int64_t value) {
    divisor by = {(uint32_t)value, 0, 0};
    while (((int64_t)1 << by.shift) < value) {
        by.shift++;
    }
    uint64_t excess = ((uint64_t)1 << by.shift) - by.value;
    by.multiplier = (uint32_t)((excess << 32) / by.value + 1);
    return by;
}

/* `number` is below 2^31. */
KG_INLINE uint32_t quotient_by(uint32_t number, divisor by) {
    return ((uint32_t)(((uint64_t)number * by.multiplier) >> 32) + number) >> by.shift;
}

KG_INLINE uint32_t remainder_by(uint32_t number, divisor by) {
    return number - quotient_by(number, by) * by.value;
}

#endif
