#include "kgate_kernel.h"

#include "kernels.h"

#ifdef __CUDACC__
KG_DEVICE int64_t clock_now_ns(void) {
    int64_t now_ns;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now_ns));
    return now_ns;
}
#else
#include "base/clock.h"
#endif

KG_KERNEL(probe_spin, probe_spin_args) {
    int64_t end_ns = clock_now_ns() + args.duration_ns;
    while (clock_now_ns() < end_ns && !(args.release && *args.release)) {
    }
}
