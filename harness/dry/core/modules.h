/* The kernels and variables of a program's GPU code. Their code is never read. */
#ifndef KGATE_DRY_CORE_MODULES_H
#define KGATE_DRY_CORE_MODULES_H

#include "dry/core/process.h"

typedef struct {
    const char *name;
    int most_dynamic_shared_bytes; /* of a kernel */
    size_t bytes;                  /* of a variable */
    void *memory;
} device_symbol;

/* By its address in the host's code, or by its handle. It lasts for ever. NULL when unknown. */
device_symbol *symbol_find(const void *address);
/* Where `bytes` at `offset` in a variable lie. */
cuda_error symbol_locate(const void *address, size_t offset, size_t bytes, char **place);

#endif
