#include "probes/arithmetic.h"

/* The device memory of one call. */
typedef struct {
    probe *p;
    ARRAY(void *) blocks;
} loans;

const char *dtype_title(kg_dtype dtype) {
    return dtype == KG_BF16 ? "BF16" : dtype == KG_F16 ? "FP16" : "FP32";
}

void probe_note_fact(KG_MAYBE_UNUSED void *unused, const char *key, const char *value) {
    probe_note("%s: %s", key, value);
}

static void *borrow(void *lender, size_t bytes) {
    loans *lent = lender;
    void *address = NULL;
    failure ignored;
    if (!ARRAY_RESERVE(&lent->blocks, lent->blocks.count + 1) ||
        kgate_cuda_backend.allocate(lent->p->gpu, bytes, false, &address, &ignored) != STATUS_OK) {
        return NULL;
    }
    return lent->blocks.items[lent->blocks.count++] = address;
}

static void give_back(loans *lent) {
    for (size_t i = 0; i < lent->blocks.count; i++) {
        kgate_cuda_backend.release(lent->p->gpu, lent->blocks.items[i], false);
    }
    ARRAY_FREE(&lent->blocks);
}

/* Replaces the address of host floats by that of their copy on the device. */
static status upload(loans *lent, const void **data, int64_t count, kg_dtype dtype, failure *why) {
    size_t bytes = (size_t)count * kg_dtype_bytes(dtype);
    void *device = borrow(lent, bytes);
    void *converted = device ? malloc(bytes) : NULL;
    if (!converted) {
        return FAIL_MEMORY(why);
    }
    for (int64_t i = 0; i < count; i++) {
        kg_store_float(converted, dtype, i, ((const float *)*data)[i]);
    }
    status outcome = kgate_cuda_backend.copy(lent->p->gpu, COPY_H2D, device, converted, bytes, why);
    free(converted);
    *data = device;
    return outcome;
}

static status download(probe *p, float *to, const void *device, int64_t count, kg_dtype dtype,
                       failure *why) {
    size_t bytes = (size_t)count * kg_dtype_bytes(dtype);
    void *raw = malloc(bytes);
    if (!raw) {
        return FAIL_MEMORY(why);
    }
    status outcome = kgate_cuda_backend.copy(p->gpu, COPY_D2H, raw, device, bytes, why);
    outcome = outcome == STATUS_OK ? probe_wait(p, why) : outcome;
    for (int64_t i = 0; i < count && outcome == STATUS_OK; i++) {
        to[i] = kg_load_float(raw, dtype, i);
    }
    free(raw);
    return outcome;
}

static status multiply(loans *lent, kg_gemm_args args, failure *why) {
    float *result = args.out;
    const void *out = result;
    int64_t b_rows = args.b_transposed ? args.n : args.k;
    TRY(upload(lent, &args.a, args.m * args.a_stride, args.dtype, why));
    TRY(upload(lent, &args.b, b_rows * args.b_stride, args.dtype, why));
    TRY(upload(lent, &out, args.m * args.out_stride, args.out_dtype, why));
    if (args.bias) {
        TRY(upload(lent, &args.bias, args.n, args.out_dtype, why));
    }
    args.out = (void *)out;
    TRY(cuda_gemm(lent->p->gpu, &args, why));
    return download(lent->p, result, out, args.m * args.out_stride, args.out_dtype, why);
}

status probe_multiply(probe *p, kg_gemm_args args, failure *why) {
    loans lent = {.p = p};
    status outcome = multiply(&lent, args, why);
    give_back(&lent);
    return outcome;
}

static status convolve(loans *lent, kg_conv_args args, failure *why) {
    float *result = args.out;
    const void *out = result;
    int64_t x_count = args.batch * args.in_channels;
    int64_t weight_count = args.out_channels * args.in_channels;
    int64_t out_count = args.batch * args.out_channels;
    for (int axis = 0; axis < args.spatial_rank; axis++) {
        x_count *= args.size[axis];
        weight_count *= args.filter[axis];
        out_count *= conv_out_size(&args, axis);
    }
    TRY(upload(lent, &args.x, x_count, args.dtype, why));
    TRY(upload(lent, &args.weight, weight_count, args.dtype, why));
    TRY(upload(lent, &out, out_count, args.dtype, why));
    args.out = (void *)out;
    TRY(cuda_conv(lent->p->gpu, &args, &(workspace_source){borrow, lent}, why));
    return download(lent->p, result, out, out_count, args.dtype, why);
}

status probe_convolve(probe *p, kg_conv_args args, failure *why) {
    loans lent = {.p = p};
    status outcome = convolve(&lent, args, why);
    give_back(&lent);
    return outcome;
}
