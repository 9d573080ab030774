/* Device temporaries that are freed together, as a framework's are when a function returns. */
#ifndef KGATE_KERNELS_SCRATCH_H
#define KGATE_KERNELS_SCRATCH_H

#include "kgate.h"

#define SCRATCH_CAPACITY 48

/* Start from `{.c = c}`. */
typedef struct {
    kg_case *c;
    int count;
    void *blocks[SCRATCH_CAPACITY];
} scratch;

/* The scratch owns the result. `count` may be 0. */
void *scratch_alloc(scratch *s, int64_t count, size_t item_bytes);
/* Frees one block early. */
void scratch_free(scratch *s, const void *block);
/* Hands a block over to the caller, who frees it with kg_free. */
void scratch_keep(scratch *s, const void *block);
/* Frees every block. The scratch may be used again. */
void scratch_release(scratch *s);

#endif
