/* Reads a buffer and writes nothing, which leaves a smaller cache cold and with no dirty line. */
#ifndef KGATE_KERNELS_SWEEP_H
#define KGATE_KERNELS_SWEEP_H

#include "kgate.h"

/* The buffer must hold zeros. The kernel has a thread for each 16 bytes. */
typedef struct {
    uint32_t *zeros;
    int64_t vectors;
} sweep_args;

KG_DECLARE_KERNEL(sweep_cache, sweep_args);

#endif
