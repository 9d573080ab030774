#include "kgate_kernel.h"

#include "attention.h"
#include "grids.h"

/* One warp a row. The later sweeps find the row in the cache. */
KG_SYNC_KERNEL(attention_softmax, attention_softmax_args) {
    int64_t row = KG_THREAD_INDEX / SOFTMAX_THREADS_PER_ROW;
    if (row >= args.rows) {
        return;
    }
    float *scores = args.scores + row * args.columns;
    int64_t lane = threadIdx.x % SOFTMAX_THREADS_PER_ROW;

    float largest = -INFINITY;
    for (int64_t i = lane; i < args.columns; i += SOFTMAX_THREADS_PER_ROW) {
        largest = fmaxf(largest, scores[i]);
    }
    largest = kg_warp_max(largest);

    float sum = 0;
    for (int64_t i = lane; i < args.columns; i += SOFTMAX_THREADS_PER_ROW) {
        scores[i] = expf((scores[i] - largest) * args.scale);
        sum += scores[i];
    }
    float inverse = 1 / kg_warp_sum(sum);

    for (int64_t i = lane; i < args.columns; i += SOFTMAX_THREADS_PER_ROW) {
        scores[i] *= inverse;
    }
}

KG_KERNEL(attention_widen, attention_widen_args) {
    int64_t row = MATRIX_ROW;
    int64_t column = MATRIX_COLUMN;
    if (row < args.rows && column < args.columns) {
        args.out[row * args.columns + column] =
            kg_load_float(args.in, args.dtype, row * args.row_stride + column);
    }
}
