/* What a kernel does, as far as its name tells. It only sorts time for display; nothing is gated
 * on it. */
#ifndef KGATE_REPORTS_MODEL_KERNEL_KIND_H
#define KGATE_REPORTS_MODEL_KERNEL_KIND_H

typedef enum {
    KERNEL_CONVOLUTION,
    KERNEL_GEMM,
    KERNEL_ATTENTION,
    KERNEL_TRANSPOSE,
    KERNEL_BIAS_ADD,
    KERNEL_NORM,
    KERNEL_ELEMENTWISE,
    KERNEL_REDUCTION,
    KERNEL_COPY,
    KERNEL_COMMUNICATION,
    KERNEL_FUSED,
    KERNEL_OTHER,
    KERNEL_KINDS,
} kernel_kind;

/* The name may be mangled. */
kernel_kind kernel_kind_of(const char *name);
const char *kernel_kind_label(kernel_kind kind);

#endif
