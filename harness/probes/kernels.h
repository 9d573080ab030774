/* The probes' kernels. */
#ifndef KGATE_PROBES_KERNELS_H
#define KGATE_PROBES_KERNELS_H

#ifndef KG_IN_KERNEL_FILE
#include "kgate.h"
#endif

/* What the last thread of a launch leaves behind. */
typedef struct {
    int32_t launches;
    kg_dim3 blocks, threads;
} launch_witness;

typedef struct {
    launch_witness *witness;
} probe_add_one_args;

KG_DECLARE_KERNEL(probe_add_one, probe_add_one_args);

/* One thread keeps the GPU busy for a time, or until the host sets a flag in pinned memory. */
typedef struct {
    int64_t duration_ns;
    const volatile int32_t *release; /* optional */
} probe_spin_args;

KG_DECLARE_KERNEL(probe_spin, probe_spin_args);

#endif
