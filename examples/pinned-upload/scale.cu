#include <kgate_kernel.h>

typedef struct {
    float *data;
    int64_t count;
} scale_args;

KG_KERNEL(scale, scale_args) {
    int64_t i = KG_THREAD_INDEX;
    if (i < args.count) {
        args.data[i] *= 2;
    }
}
