/* Launch shapes that several families share. */
#ifndef KGATE_KERNELS_GRIDS_H
#define KGATE_KERNELS_GRIDS_H

#include "kgate.h"

/* The values that one thread takes at a time where rows are aligned: 16 bytes of BF16. */
#define PACK_SIZE 8

KG_INLINE bool is_vector_aligned(const void *address) {
    return (uintptr_t)address % 16 == 0;
}

/* One thread for each item of a matrix, with neighbouring threads on neighbouring columns, so that
 * finding an item takes no division. `columns` is below 2^24. An empty matrix gets one block. */
kg_grid grid_for_matrix(int64_t rows, int64_t columns);

/* In a kernel launched with that grid. Either may lie beyond the matrix. */
#define MATRIX_ROW (blockIdx.x * blockDim.y + threadIdx.y)
#define MATRIX_COLUMN (blockIdx.y * blockDim.x + threadIdx.x)

KG_INLINE int64_t divide_up(int64_t count, int64_t size) {
    return (count + size - 1) / size;
}

#endif
