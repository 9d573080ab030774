#ifndef KGATE_DEVICE_CPU_TRANSPOSE_H
#define KGATE_DEVICE_CPU_TRANSPOSE_H

#include "kgate.h"

/* Each word may be a pair of 16-bit values, and is only as aligned as those. */
typedef uint32_t eight_words __attribute__((vector_size(32), aligned(2), may_alias));

/* Eight rows of eight words change places with their columns, in three rounds of the shuffles that
 * AVX2 has. */
KG_INLINE void transpose_words(eight_words rows[8]) {
    eight_words pairs[8];
    eight_words fours[8];
    for (size_t i = 0; i < 8; i += 2) {
        pairs[i] = __builtin_shufflevector(rows[i], rows[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
        pairs[i + 1] = __builtin_shufflevector(rows[i], rows[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
    }
    for (size_t i = 0; i < 4; i++) {
        size_t from = i / 2 * 4 + i % 2;
        fours[2 * i] =
            __builtin_shufflevector(pairs[from], pairs[from + 2], 0, 1, 8, 9, 4, 5, 12, 13);
        fours[2 * i + 1] =
            __builtin_shufflevector(pairs[from], pairs[from + 2], 2, 3, 10, 11, 6, 7, 14, 15);
    }
    for (size_t i = 0; i < 4; i++) {
        rows[i] = __builtin_shufflevector(fours[i], fours[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
        rows[i + 4] = __builtin_shufflevector(fours[i], fours[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
    }
}

#endif
