/* The interface for writing a kgate suite.
 *
 * A suite declares its parameters, inputs, reference and variants. The harness does the rest: it
 * checks each variant's outputs, times the variants in interleaved rounds and counts their work
 * from a trace. A suite holds no timer and no counter, and never asks which device it is on.
 *
 * Errors are sticky. The first call that fails records why, every later call on the same case does
 * nothing, and the harness reports the failure when the hook returns. Device code therefore needs
 * no checks; test kg_ok() before reading through a host pointer that a call returned.
 */
#ifndef KGATE_H
#define KGATE_H

#include "kgate_types.h"

#ifdef __cplusplus
extern "C" {
#endif

#define KG_INTERFACE_VERSION 1

/* One suite with one set of parameters, on one device. The harness owns it. */
typedef struct kg_case kg_case;

bool kg_ok(const kg_case *c);
/* The parameters or input tensors are invalid: exit status 2. */
void kg_reject(kg_case *c, const char *format, ...) KG_PRINTF(2, 3);
/* The case is valid but does not suit this device. Say why, and which --set would fit. */
void kg_skip(kg_case *c, const char *format, ...) KG_PRINTF(2, 3);
/* The running variant found its own result wrong: exit status 1. */
void kg_wrong(kg_case *c, const char *format, ...) KG_PRINTF(2, 3);

/* Parameters */

typedef enum {
    KG_PARAM_INTEGER, /* `--set k=1,5,20` runs one case for each value; so too the next two */
    KG_PARAM_REAL,
    KG_PARAM_CHOICE,
    KG_PARAM_LIST, /* integers: `--set k=1,2,4` is one value, `--set 'k=1,2;1,4'` is two */
} kg_param_type;

typedef struct {
    const char *name; /* also the key in a tensor file's metadata */
    kg_param_type type;
    const char *smoke,
        *full;       /* defaults, written as for --set: several values give several cases */
    double min, max; /* bounds of a number, or of each member of a list */
    const char *help;
    const char *choices; /* for KG_PARAM_CHOICE: "bf16|fp32" */
} kg_param;

int64_t kg_param_integer(kg_case *c, const char *name);
double kg_param_real(kg_case *c, const char *name);
bool kg_param_is(kg_case *c, const char *name, const char *choice);
/* Returns the list's length. A list longer than `capacity` is rejected. */
int kg_param_list(kg_case *c, const char *name, int64_t *values, int capacity);

/* Host tensors */

#define KG_MAX_RANK 6

typedef struct {
    int rank;
    int64_t dims[KG_MAX_RANK];
} kg_shape;

#define KG_SHAPE(...)                                                                              \
    ((kg_shape){(int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), {__VA_ARGS__}})

/* Dense and row-major. The case owns it. */
typedef struct {
    const char *name;
    kg_dtype dtype;
    kg_shape shape;
    int64_t count;
    void *data;
} kg_tensor;

double kg_tensor_get(const kg_tensor *tensor, int64_t index);
void kg_tensor_set(kg_tensor *tensor, int64_t index, double value);

/* How an input is made up. Values are seeded by the input's name and rounded to `precision`. */
typedef struct {
    enum { KG_FILL_ZERO, KG_FILL_UNIFORM, KG_FILL_NORMAL } distribution;
    double a, b; /* low and high, or mean and standard deviation */
    kg_dtype precision;
} kg_fill;

#define KG_ZEROS ((kg_fill){KG_FILL_ZERO, 0, 0, KG_F32})
#define KG_UNIFORM(low, high, precision) ((kg_fill){KG_FILL_UNIFORM, low, high, precision})
#define KG_NORMAL(mean, deviation, precision)                                                      \
    ((kg_fill){KG_FILL_NORMAL, mean, deviation, precision})

/* An input: `in.NAME` of the tensor file under `verify --tensors`, which must have this shape and
 * is converted to `dtype`; otherwise generated. NULL after a failure. */
kg_tensor *kg_input(kg_case *c, const char *name, kg_dtype dtype, kg_shape shape, kg_fill fill);
/* For an input whose content sets other shapes: `in.NAME` as the file has it, or NULL when there
 * is no tensor file. A file without it is rejected. */
const kg_tensor *kg_given_input(kg_case *c, const char *name);
/* Zeroed host memory that lives as long as the case. NULL after a failure. */
void *kg_host_alloc(kg_case *c, int64_t count, size_t item_bytes);

/* Device memory. All work goes to one stream, in order. */

/* Uninitialised and 256-byte aligned, from a caching arena. The host must not touch it. It may be
 * freed while queued work still uses it; what is left is freed with the case. */
void *kg_alloc(kg_case *c, int64_t count, size_t item_bytes);
void kg_free(kg_case *c, void *device);
/* Page-locked host memory that lives as long as the case. Allocate it during set-up. */
void *kg_pinned_alloc(kg_case *c, int64_t count, size_t item_bytes);
/* kg_alloc, kg_upload and kg_wait for a whole tensor. */
void *kg_to_device(kg_case *c, const kg_tensor *tensor);

/* None of these waits. A download's bytes, and the right to reuse a pinned upload's source, come
 * with the next kg_wait. After a failure a download gives zeros. */
void kg_upload(kg_case *c, void *device, const void *host, size_t bytes);
void kg_download(kg_case *c, void *host, const void *device, size_t bytes);
void kg_copy(kg_case *c, void *to_device, const void *from_device, size_t bytes);
void kg_memset(kg_case *c, void *device, int byte, size_t bytes);
void kg_wait(kg_case *c);

/* Kernels: see kgate_kernel.h */

typedef struct {
    kg_dim3 blocks, threads;
    size_t shared_bytes; /* dynamic shared memory */
} kg_grid;

/* Blocks of 256 threads along x, with at least one thread for each of `count` items. */
kg_grid kg_grid_for(int64_t count);
void kg_launch(kg_case *c, const kg_kernel *kernel, kg_grid grid, const void *args,
               size_t args_bytes);

/* Declares a kernel of a .cu file to host code, as `name(c, grid, args)`. */
#ifdef __CUDACC__
#define KG_DECLARE_KERNEL(name, args_type) struct name##_declared
#else
#define KG_DECLARE_KERNEL(name, args_type)                                                         \
    extern const kg_kernel name##_entry;                                                           \
    static inline KG_MAYBE_UNUSED void name(kg_case *c, kg_grid grid, args_type args) {            \
        kg_launch(c, &name##_entry, grid, &args, sizeof args);                                     \
    }                                                                                              \
    extern const kg_kernel name##_entry
#endif

/* Library calls. Each is one of `device_ops`, whatever kernels it takes. Sums are FP32, and FP32
 * operands are never narrowed to TF32. */

/* Row-major out[m,n] = a[m,k] b[k,n] + bias[n] + (accumulate ? out : 0), rounded once. */
typedef struct {
    kg_dtype dtype;     /* of a and b: KG_BF16, KG_F16 or KG_F32 */
    kg_dtype out_dtype; /* of out and bias: the same, or KG_F32 */
    int64_t m, n, k;
    const void *a, *b;
    void *out;
    const void *bias;                       /* optional */
    bool b_transposed;                      /* b is stored [n,k], as a layer's weights are */
    bool accumulate;                        /* not together with a bias */
    int64_t a_stride, b_stride, out_stride; /* elements between rows; 0 means dense */
} kg_gemm_args;

void kg_gemm(kg_case *c, const kg_gemm_args *args);

typedef enum { KG_CHANNELS_FIRST, KG_CHANNELS_LAST } kg_layout;

/* Cross-correlation with zero padding and no bias. x, weight and out share one layout:
 * [N,C,spatial] and [K,C,spatial], or [N,spatial,C] and [K,spatial,C]. */
typedef struct {
    kg_dtype dtype;
    kg_layout layout;
    int spatial_rank; /* 2 or 3: how much of each array below is used */
    int64_t batch, in_channels, out_channels;
    int64_t size[3], filter[3], stride[3], padding[3];
    const void *x, *weight;
    void *out;
} kg_conv_args;

void kg_conv(kg_case *c, const kg_conv_args *args);

/* One head, no mask: out[tokens,width] = softmax(q k' / sqrt(width)) v for each of the batch. */
typedef struct {
    kg_dtype dtype;
    int64_t batch, tokens, width;
    const void *q, *k, *v;
    int64_t row_stride; /* elements between tokens of q, k and v; out is dense */
    void *out;
} kg_attention_args;

void kg_attention(kg_case *c, const kg_attention_args *args);

/* Annotations */

/* A named range gets a result of its own, SUITE/VARIANT/RANGE. Ranges nest. */
void kg_range_push(kg_case *c, const char *name);
void kg_range_pop(kg_case *c);
/* A graph executor brackets each node with these. They do not nest. */
void kg_node_begin(kg_case *c, const char *op, bool on_host);
void kg_node_end(kg_case *c);

/* Outputs */

typedef struct {
    const void *data;
    kg_dtype dtype;
    kg_shape shape;   /* always channels-first, as the reference has it */
    kg_layout layout; /* KG_CHANNELS_LAST: dimension 1 is stored innermost */
    bool on_host;
} kg_view;

/* True in the one iteration whose outputs are checked. It is neither timed nor counted. */
bool kg_checking(const kg_case *c);
/* Takes a copy of an output while checking, and otherwise does nothing. In the reference hook it
 * supplies expected values, for a reference that is computed on the device. */
void kg_output(kg_case *c, const char *name, kg_view view);
/* In the reference hook: zeroed room for an output's expected values. Every variant must give the
 * first output named; the others are checked where given. NULL after a failure. */
double *kg_expected(kg_case *c, const char *name, kg_shape shape);

/* All zeros demands equality. NaN is never within a tolerance. */
typedef struct {
    double rel_l2;        /* against the reference; one element may be off by 20 times this */
    double image_range;   /* nonzero for an image [N,C,H,W] centred on 0: its peak-to-peak range */
    double psnr_db, ssim; /* an image's lowest acceptable values */
    const char *peer;     /* an earlier variant that this one must also agree with... */
    double peer_rel_l2;   /* ...this closely */
} kg_tolerance;

/* Facts for sizing a case */

typedef struct {
    int64_t memory_bytes; /* free when the device was opened */
    double flops;         /* a rough sustained GEMM rate, for deciding whether to kg_skip */
} kg_capacity;

kg_capacity kg_device_capacity(kg_case *c);
/* The least that any variant must move and compute in one iteration: the roofline. */
void kg_declare_work(kg_case *c, double min_bytes, double flops);

/* The suite */

/* Arrays of these, of kg_param and of kg_count_output end with a zeroed entry. */
typedef struct {
    const char *name; /* the first variant is "baseline" */
    const char *summary;
    /* One iteration. It frees what it allocates, and need not wait at its end. */
    void (*run)(kg_case *c, void *state);
    /* Optional: this variant's own set-up, such as reordering weights. kg_skip here skips only
     * this variant. */
    void (*prepare)(kg_case *c, void *state);
} kg_variant;

/* A tensor file's `out.NAME` that holds counts: element i is variant i's observed `metric`. */
typedef struct {
    const char *name;
    const char *range; /* NULL for the whole iteration */
    const char *metric;
} kg_count_output;

/* What the optimization's authors reported. Reports show it as theirs, with their hardware. */
typedef struct {
    const char *source, *hardware, *result;
    double speedup; /* 0 when they gave no single figure */
} kg_published;

typedef struct {
    int interface_version; /* KG_INTERFACE_VERSION */
    const char *name;
    const char *summary;
    const kg_param *params; /* optional */
    const kg_variant *variants;
    /* Reads the parameters, makes the inputs and uploads them. Returns the hooks' `state`. */
    void *(*setup)(kg_case *c);
    /* Computes the expected outputs. Not called when a tensor file supplies them. */
    void (*reference)(kg_case *c, void *state);
    /* Optional; without it every output must equal the reference. */
    kg_tolerance (*tolerance)(const void *state, const char *variant, const char *output);
    /* Optional: a "KEY=VALUE" with which `verify` checks everything again, such as FP32 mode. */
    const char *verify_also;
    const kg_count_output *count_outputs; /* optional */
    kg_published published;               /* optional */
} kg_suite;

/* A suite in a shared object defines this symbol. */
extern KG_EXPORT const kg_suite kgate_suite;
/* Optional: where the size `medium`, which a small CPU can time, differs from `full`. Each entry is
 * a "KEY=VALUE" as for --set, and NULL is the last. */
extern KG_EXPORT const char *const kgate_medium[];

#ifdef __cplusplus
}
#endif

#endif
