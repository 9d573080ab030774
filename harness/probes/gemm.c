/* P8: every form of kg_gemm gives the exact answer on small integers, and keeps FP32. */
#include <math.h>

#include "probes/arithmetic.h"

enum { WIDEST = 24, LONG_SUM = 4096, UNTOUCHED = -7 };

static const kg_dtype dtypes[] = {KG_BF16, KG_F16, KG_F32};

typedef struct {
    int64_t m, n, k, slack; /* `slack` elements lie between rows */
} product_size;

static void fill_pattern(float *values, size_t count, size_t period) {
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)(i * i % period) - 1;
    }
}

static float by_definition(const kg_gemm_args *args, int64_t row, int64_t column) {
    const float *a = args->a;
    const float *b = args->b;
    if (column >= args->n) {
        return UNTOUCHED;
    }
    float sum = args->bias ? ((const float *)args->bias)[column] : args->accumulate ? UNTOUCHED : 0;
    for (int64_t i = 0; i < args->k; i++) {
        sum += a[row * args->a_stride + i] *
               b[args->b_transposed ? column * args->b_stride + i : i * args->b_stride + column];
    }
    return sum;
}

/* Sums stay below 256, so every type holds them exactly. */
static status count_wrong(probe *p, kg_gemm_args form, product_size size, int *wrong,
                          failure *why) {
    float a[WIDEST * WIDEST];
    float b[WIDEST * WIDEST];
    float out[WIDEST * WIDEST];
    fill_pattern(a, COUNT_OF(a), 5);
    fill_pattern(b, COUNT_OF(b), 7);
    for (size_t i = 0; i < COUNT_OF(out); i++) {
        out[i] = UNTOUCHED;
    }
    form.m = size.m;
    form.n = size.n;
    form.k = size.k;
    form.a = a;
    form.b = b;
    form.out = out;
    form.a_stride = size.k + size.slack;
    form.b_stride = (form.b_transposed ? size.k : size.n) + size.slack;
    form.out_stride = size.n + size.slack;
    TRY(probe_multiply(p, form, why));
    for (int64_t i = 0; i < form.m * form.out_stride; i++) {
        *wrong += out[i] != by_definition(&form, i / form.out_stride, i % form.out_stride);
    }
    return STATUS_OK;
}

static status check_forms(probe *p, kg_dtype dtype, kg_dtype out_dtype, failure *why) {
    static const product_size sizes[] = {{2, 4, 3, 0}, {8, 16, 8, 8}, {5, 7, 9, 1}, {1, 1, 1, 0}};
    static const char *const additions[] = {"plain", "with a bias", "accumulating"};
    float bias[WIDEST];
    fill_pattern(bias, WIDEST, 11);
    for (size_t addition = 0; addition < COUNT_OF(additions); addition++) {
        int wrong = 0;
        for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
            kg_gemm_args form = {.dtype = dtype,
                                 .out_dtype = out_dtype,
                                 .bias = addition == 1 ? bias : NULL,
                                 .accumulate = addition == 2,
                                 .b_transposed = i % 2};
            TRY(count_wrong(p, form, sizes[i / 2], &wrong, why));
        }
        expect_equal(p, 0, wrong, "wrong elements, %s to %s, %s", dtype_title(dtype),
                     dtype_title(out_dtype), additions[addition]);
    }
    return STATUS_OK;
}

/* Eight rows of `value`, times ones. So few outputs invite a split along k. */
static status sum_of(probe *p, kg_dtype dtype, int64_t k, float value, bool biased, float *sum,
                     failure *why) {
    enum { SIDE = 8 };
    static float a[SIDE * LONG_SUM];
    static float b[SIDE * LONG_SUM];
    static const float zeros[SIDE];
    float out[SIDE * SIDE] = {0};
    for (size_t i = 0; i < COUNT_OF(a); i++) {
        a[i] = value;
        b[i] = 1;
    }
    kg_gemm_args args = {dtype,
                         dtype,
                         SIDE,
                         SIDE,
                         k,
                         a,
                         b,
                         out,
                         biased ? zeros : NULL,
                         .b_transposed = true,
                         .a_stride = k,
                         .b_stride = k,
                         .out_stride = SIDE};
    TRY(probe_multiply(p, args, why));
    *sum = out[SIDE * SIDE - 1];
    return STATUS_OK;
}

static status check_precision(probe *p, bool biased, failure *why) {
    const float fine = 1 + 0x1p-15F; /* TF32 would make it 1 */
    const char *library = biased ? "cuBLASLt" : "cuBLAS";
    float sum = 0;
    TRY(sum_of(p, KG_BF16, LONG_SUM, 1, biased, &sum, why));
    expect_equal(p, LONG_SUM, sum, "%s's sum of ones (in BF16 it would stick at 256)", library);
    TRY(sum_of(p, KG_F32, 64, fine, biased, &sum, why));
    expect_equal(p, 64 * fine, sum, "%s's FP32 sum (TF32 would give 64)", library);
    return STATUS_OK;
}

status probe_gemm(probe *p, failure *why) {
    TRY(probe_start_tracing(p, why));
    TRY(probe_open(p, why));
    for (size_t i = 0; i < COUNT_OF(dtypes); i++) {
        TRY(check_forms(p, dtypes[i], dtypes[i], why));
        if (dtypes[i] != KG_F32) {
            TRY(check_forms(p, dtypes[i], KG_F32, why));
        }
    }
    probe_push(p, "long sums");
    TRY(check_precision(p, false, why));
    TRY(check_precision(p, true, why));
    probe_pop(p);
    TRY(probe_finish_tracing(p, why));
    expect_between(p, 4, INFINITY, probe_metric(p, "long sums", "kernels"),
                   "kernels of 4 products");
    probe_note_kernels(p, "long sums");
    return STATUS_OK;
}
