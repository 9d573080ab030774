#include "reports/model/kernel_kind.h"

#include "base/array.h"
#include "base/demangle.h"
#include "trace/classes.h"

/* The first row with a fragment in the kernel's short name wins, whatever the case. So a row comes
 * before those whose words its names also hold: "all_reduce" before "reduce". */
static const struct {
    kernel_kind kind;
    const char *fragments[18];
} clues[] = {
    {KERNEL_COMMUNICATION,
     {"nccl", "rccl", "nvshmem", "all_reduce", "allreduce", "all_gather", "allgather",
      "reduce_scatter", "reducescatter", "alltoall", "all_to_all", "cross_device"}},
    {KERNEL_COPY, {"reshape_and_cache", "kvcache", "convert"}},
    {KERNEL_ATTENTION, {"attention", "attn", "fmha", "flash_", "flashfwd", "sdpa"}},
    {KERNEL_CONVOLUTION,
     {"conv", "fprop", "dgrad", "wgrad", "winograd", "scudnn", "implicit_gemm", "fft2d_"}},
    {KERNEL_GEMM,
     {"gemm", "gemv", "matmul", "nvjet", "cijk_", "cublas", "splitk", "bmm_", "triton_mm",
      "triton_tem_"}},
    {KERNEL_TRANSPOSE, {"transpose", "permute", "to_channels_"}},
    {KERNEL_BIAS_ADD, {"bias"}},
    {KERNEL_ELEMENTWISE, {"normal_", "rotary", "rotate"}},
    {KERNEL_NORM, {"norm", "bn_fw", "bn_bw", "rowwisemoments"}},
    {KERNEL_FUSED, {"fused", "nvfuser"}},
    {KERNEL_REDUCTION,
     {"reduce", "softmax", "sum", "mean", "scan", "sort", "topk", "pool", "count_", "all_flags",
      "compact", "histogram", "argmax"}},
    {KERNEL_COPY,
     {"copy", "index", "gather", "scatter", "concat", "stack", "repeat", "pad_", "fill", "upsample",
      "embedding", "select", "swap_", "cast_", "memcpy", "memset"}},
    {KERNEL_ELEMENTWISE,
     {"elementwise", "pointwise", "multi_tensor_apply", "silu", "gelu", "relu", "act_and_mul",
      "subtensorop", "quant", "dropout", "clamp"}},
    {KERNEL_ELEMENTWISE, {"add_", "_add", "float_", "integer_", "scale", "invert", "ramp", "axpy"}},
};

static kernel_kind kind_of_short_name(const char *name) {
    for (size_t row = 0; row < COUNT_OF(clues); row++) {
        for (size_t i = 0; i < COUNT_OF(clues[row].fragments) && clues[row].fragments[i]; i++) {
            if (strcasestr(name, clues[row].fragments[i])) {
                return clues[row].kind;
            }
        }
    }
    return KERNEL_OTHER;
}

kernel_kind kernel_kind_of(const char *name) {
    /* These two must agree with the counts of transposes and slow convolutions. */
    uint16_t classes = name_classes(EVENT_KERNEL, name);
    if (classes & (CLASS_TRANSPOSE | CLASS_COLUMN_KERNEL)) {
        return classes & CLASS_TRANSPOSE ? KERNEL_TRANSPOSE : KERNEL_CONVOLUTION;
    }
    /* A whole name's parameters and namespaces are full of misleading words. */
    text brief = {0};
    demangle_append_short(&brief, name);
    kernel_kind kind = kind_of_short_name(text_string(&brief));
    text_free(&brief);
    return kind;
}

const char *kernel_kind_label(kernel_kind kind) {
    static const char *const labels[KERNEL_KINDS] = {
        "convolution", "GEMM",      "attention",      "transpose",     "bias add", "norm",
        "elementwise", "reduction", "copy and index", "communication", "fused",    "other"};
    return labels[kind];
}
