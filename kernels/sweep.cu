#include "kgate_kernel.h"

#include "sweep.h"

KG_KERNEL(sweep_cache, sweep_args) {
    int64_t i = KG_THREAD_INDEX;
    if (i < args.vectors) {
        kg_vector read = kg_load_vector(args.zeros + 4 * i);
        /* Never true, but it keeps the load. */
        if (read.u32[0] | read.u32[1] | read.u32[2] | read.u32[3]) {
            args.zeros[4 * i] = 0;
        }
    }
}
