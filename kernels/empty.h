/* A kernel that does nothing, for measuring the cost of a launch. */
#ifndef KGATE_KERNELS_EMPTY_H
#define KGATE_KERNELS_EMPTY_H

#include "kgate.h"

typedef struct {
    int unused;
} empty_args;

KG_DECLARE_KERNEL(empty_kernel, empty_args);

#endif
