/* What a library's call leaves in a captured graph. Only the latest capture can be listed. */
#ifndef KGATE_TESTS_DOUBLES_CUDA_CAPTURES_H
#define KGATE_TESTS_DOUBLES_CUDA_CAPTURES_H

#include "tests/doubles/cuda/machine.h"

void capture_kernels(cudaStream_t stream, size_t count);

#endif
