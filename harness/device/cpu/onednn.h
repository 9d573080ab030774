/* oneDNN 2.5 to 3.x, loaded at run time, as one operation: a 2-D convolution without padding, of
 * dense channels-last pixels into FP32 sums. Every call runs on its caller's thread alone. */
#ifndef KGATE_DEVICE_CPU_ONEDNN_H
#define KGATE_DEVICE_CPU_ONEDNN_H

#include "kgate.h"

/* Compared as bytes, so it has no padding. Each pair is height, then width. */
typedef struct {
    int64_t dtype; /* of the pixels and the weights: KG_F32 or KG_BF16 */
    int64_t channels, filters;
    int64_t in[2], filter[2], stride[2], out[2];
    int64_t filters_last; /* weights come as [taps, channels, filters], else with filters first */
} onednn_shape;

typedef struct onednn_kernel onednn_kernel;

/* Tries $KGATE_ONEDNN or the system's library, once in a process. */
bool onednn_load(void);
/* The version and the arithmetic once it is loaded; otherwise NULL. */
const char *onednn_description(void);
/* Whether the processor multiplies BF16 values itself. */
bool onednn_has_bf16(void);

/* NULL when oneDNN has only its slow reference code for the shape, or none. */
onednn_kernel *onednn_kernel_create(const onednn_shape *shape);
void onednn_kernel_destroy(onednn_kernel *kernel);
size_t onednn_packed_bytes(const onednn_kernel *kernel);
size_t onednn_scratch_bytes(const onednn_kernel *kernel);

/* Threads may share a kernel, each with a scratch of its own. False if oneDNN fails. */
bool onednn_pack(const onednn_kernel *kernel, const void *weights, void *packed, void *scratch);
bool onednn_convolve(const onednn_kernel *kernel, const void *pixels, void *packed, float *sums,
                     void *scratch);

#endif
