/* Products on oneDNN, in pieces: a box of output pixels by a group of filters. A worker copies a
 * piece's inputs to buffers of its own, outside the device's memory, and gets FP32 sums to round.
 * The pieces ignore the number of threads, so results do too. */
#ifndef KGATE_DEVICE_CPU_PIECES_H
#define KGATE_DEVICE_CPU_PIECES_H

#include "device/cpu/values.h"
#include "device/cpu/workers.h"

/* A 2-D convolution whose weights and output are those of `product`. A matrix product is one with
 * a single line of pixels and a filter of one tap. Each pair is height, then width. */
typedef struct {
    const kg_gemm_args *product;
    row_reader *read_pixel;
    const void *source;
    bool dense; /* one read may run on into the next pixels */
    int64_t images, channels;
    int64_t in[2], filter[2], stride[2], padding[2], out[2];
} sliding_product;

/* The kernels of recent shapes, and the workers' buffers. */
typedef struct piece_runner piece_runner;

/* NULL when out of memory. */
piece_runner *piece_runner_create(worker_pool *workers);
void piece_runner_destroy(piece_runner *runner);
/* `taken` is false, and nothing is written, when oneDNN is absent or not worth it for the shape. */
status pieces_run(piece_runner *runner, const sliding_product *job, bool *taken, failure *why);

#endif
