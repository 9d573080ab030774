/* What nvcc made of a kernel, read from the ELF images inside its fatbin. */
#ifndef KGATE_TESTS_DOUBLES_CUDA_FATBIN_H
#define KGATE_TESTS_DOUBLES_CUDA_FATBIN_H

#include "kgate_types.h"

typedef struct {
    size_t images; /* that are not compressed; the rest is known only if there are some */
    size_t images_with_kernel;
    size_t args_bytes;
    size_t registers, static_shared_bytes; /* the most that any architecture takes */
} compiled_kernel;

bool fatbin_is_valid(const void *fatbin);
compiled_kernel fatbin_find(const void *fatbin, const char *name);

#endif
