/* Matrix products on cuBLAS, and those with a bias on cuBLASLt, as PyTorch divides them.
 *
 * Both libraries are column-major, and a row-major matrix read that way is its transpose. So
 * out' = b' a' is computed: their first operand is our b, their rows are our n. */
#include <inttypes.h>
#include <stdio.h>

#include "base/array.h"
#include "device/cuda/context.h"
#include "device/cuda/cublas_calls.h"

enum {
    WORKSPACE_BYTES = 32 << 20, /* what NVIDIA advises from Hopper on */
    FULL_ALIGNMENT = 256,
};

/* All that cuBLASLt's choice of kernel depends on. It has no padding, so memcmp compares it. */
typedef struct {
    int64_t m, n, k, a_stride, b_stride, out_stride;
    uint32_t a_alignment, b_alignment, out_alignment, bias_alignment;
    uint32_t dtype, out_dtype;
    uint64_t b_transposed;
} bias_key;

typedef struct {
    bias_key key;
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t a_layout, b_layout, out_layout;
    cublasLtMatmulAlgo_t algorithm;
    bool has_algorithm;
    void *ones; /* m of them, on the device, for a product that has no algorithm */
} bias_plan;

struct gemm_state {
    cublas_calls calls;
    cublasHandle_t handle;
    cublasLtHandle_t lt_handle;
    void *workspace;
    cublasComputeType_t f32_compute;
    ARRAY(bias_plan) plans;
};

static const float one = 1;
static const float zero = 0;

static cudaDataType data_type(kg_dtype dtype) {
    return dtype == KG_BF16 ? CUDA_R_16BF : dtype == KG_F16 ? CUDA_R_16F : CUDA_R_32F;
}

static cublasComputeType_t compute_type(const struct gemm_state *state, kg_dtype dtype) {
    return dtype == KG_F32 ? state->f32_compute : CUBLAS_COMPUTE_32F;
}

static void free_plan(const cublas_calls *calls, bias_plan *plan) {
    cublasLtMatrixLayout_t layouts[] = {plan->a_layout, plan->b_layout, plan->out_layout};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        if (layouts[i]) {
            calls->destroy_layout(layouts[i]);
        }
    }
    if (plan->operation) {
        calls->destroy_operation(plan->operation);
    }
    (void)cuda_release(plan->ones);
}

void cuda_gemm_close(backend_context *context) {
    struct gemm_state *state = context->gemm;
    if (!state) {
        return;
    }
    for (size_t i = 0; i < state->plans.count; i++) {
        free_plan(&state->calls, &state->plans.items[i]);
    }
    if (state->lt_handle) {
        state->calls.lt_destroy(state->lt_handle);
    }
    if (state->handle) {
        state->calls.destroy(state->handle);
    }
    (void)cuda_release(state->workspace);
    ARRAY_FREE(&state->plans);
    free(state);
    context->gemm = NULL;
}

static status create_handles(struct gemm_state *state, cudaStream_t stream, failure *why) {
    const cublas_calls *calls = &state->calls;
    TRY(cublas_calls_load(&state->calls, why));
    TRY(CUDA_CALL(why, cudaMalloc, &state->workspace, WORKSPACE_BYTES));
    TRY(CUBLAS_CALL(why, calls, create, &state->handle));
    /* Setting the stream forgets the workspace, so it comes first. */
    TRY(CUBLAS_CALL(why, calls, set_stream, state->handle, stream));
    TRY(CUBLAS_CALL(why, calls, set_workspace, state->handle, state->workspace, WORKSPACE_BYTES));
    TRY(CUBLAS_CALL(why, calls, set_math_mode, state->handle,
                    CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
    /* These variables can narrow plain FP32 products behind our back, but not pedantic ones. */
    bool overridden = getenv("NVIDIA_TF32_OVERRIDE") || getenv("CUBLAS_EMULATE_SINGLE_PRECISION");
    state->f32_compute = overridden ? CUBLAS_COMPUTE_32F_PEDANTIC : CUBLAS_COMPUTE_32F;
    return CUBLAS_CALL(why, calls, lt_create, &state->lt_handle);
}

static status start(backend_context *context, failure *why) {
    context->gemm = calloc(1, sizeof *context->gemm);
    if (!context->gemm) {
        return FAIL_MEMORY(why);
    }
    status outcome = create_handles(context->gemm, context->stream, why);
    if (outcome != STATUS_OK) {
        cuda_gemm_close(context);
    }
    return outcome;
}

/* Ignores the bias. */
static status multiply(const struct gemm_state *state, const kg_gemm_args *args, failure *why) {
    return CUBLAS_CALL(
        why, &state->calls, gemm, state->handle, args->b_transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
        CUBLAS_OP_N, (int)args->n, (int)args->m, (int)args->k, &one, args->b,
        data_type(args->dtype), (int)args->b_stride, args->a, data_type(args->dtype),
        (int)args->a_stride, args->accumulate ? &one : &zero, args->out, data_type(args->out_dtype),
        (int)args->out_stride, compute_type(state, args->dtype), CUBLAS_GEMM_DEFAULT);
}

static status point_at_bias(const struct gemm_state *state, const bias_plan *plan, const void *bias,
                            failure *why) {
    return CUBLAS_CALL(why, &state->calls, set_operation, plan->operation,
                       CUBLASLT_MATMUL_DESC_BIAS_POINTER, &bias, sizeof bias);
}

static status describe_product(const struct gemm_state *state, const kg_gemm_args *args,
                               bias_plan *plan, failure *why) {
    const cublas_calls *calls = &state->calls;
    int32_t transform = args->b_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    uint32_t epilogue = CUBLASLT_EPILOGUE_BIAS;
    TRY(CUBLAS_CALL(why, calls, create_operation, &plan->operation,
                    compute_type(state, args->dtype), CUDA_R_32F));
    TRY(CUBLAS_CALL(why, calls, set_operation, plan->operation, CUBLASLT_MATMUL_DESC_TRANSA,
                    &transform, sizeof transform));
    TRY(CUBLAS_CALL(why, calls, set_operation, plan->operation, CUBLASLT_MATMUL_DESC_EPILOGUE,
                    &epilogue, sizeof epilogue));
    TRY(point_at_bias(state, plan, args->bias, why)); /* the heuristic reads its alignment */

    /* A layout gives the matrix as it is stored, before any transposing. */
    uint64_t m = (uint64_t)args->m;
    uint64_t n = (uint64_t)args->n;
    uint64_t k = (uint64_t)args->k;
    TRY(CUBLAS_CALL(why, calls, create_layout, &plan->b_layout, data_type(args->dtype),
                    args->b_transposed ? k : n, args->b_transposed ? n : k, args->b_stride));
    TRY(CUBLAS_CALL(why, calls, create_layout, &plan->a_layout, data_type(args->dtype), k, m,
                    args->a_stride));
    return CUBLAS_CALL(why, calls, create_layout, &plan->out_layout, data_type(args->out_dtype), n,
                       m, args->out_stride);
}

static status state_preferences(const cublas_calls *calls, cublasLtMatmulPreference_t preference,
                                const bias_key *key, failure *why) {
    const struct {
        cublasLtMatmulPreferenceAttributes_t attribute;
        uint32_t value;
    } settings[] = {
        {CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE},
        {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, key->b_alignment},
        {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, key->a_alignment},
        {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, key->out_alignment},
        {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, key->out_alignment},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        TRY(CUBLAS_CALL(why, calls, set_preference, preference, settings[i].attribute,
                        &settings[i].value, sizeof settings[i].value));
    }
    uint64_t workspace_bytes = WORKSPACE_BYTES;
    return CUBLAS_CALL(why, calls, set_preference, preference,
                       CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &workspace_bytes,
                       sizeof workspace_bytes);
}

static status choose_algorithm(const struct gemm_state *state, bias_plan *plan, failure *why) {
    const cublas_calls *calls = &state->calls;
    cublasLtMatmulPreference_t preference = NULL;
    TRY(CUBLAS_CALL(why, calls, create_preference, &preference));
    status outcome = state_preferences(calls, preference, &plan->key, why);
    if (outcome == STATUS_OK) {
        cublasLtMatmulHeuristicResult_t best = {0};
        int count = 0;
        cublasStatus_t code =
            calls->heuristic(state->lt_handle, plan->operation, plan->b_layout, plan->a_layout,
                             plan->out_layout, plan->out_layout, preference, 1, &best, &count);
        plan->has_algorithm =
            code == CUBLAS_STATUS_SUCCESS && count > 0 && best.state == CUBLAS_STATUS_SUCCESS;
        plan->algorithm = best.algo;
        if (code != CUBLAS_STATUS_NOT_SUPPORTED) {
            outcome = cublas_check(calls, code, "heuristic", why);
        }
    }
    calls->destroy_preference(preference);
    return outcome;
}

static status upload_ones(cudaStream_t stream, const kg_gemm_args *args, bias_plan *plan,
                          failure *why) {
    size_t bytes = (size_t)args->m * kg_dtype_bytes(args->out_dtype);
    void *ones = malloc(bytes);
    if (!ones) {
        return FAIL_MEMORY(why);
    }
    for (int64_t i = 0; i < args->m; i++) {
        kg_store_float(ones, args->out_dtype, i, 1);
    }
    void *device = NULL;
    status outcome = CUDA_CALL(why, cudaMalloc, &device, bytes);
    if (outcome == STATUS_OK) {
        /* A pageable source has been staged by the time the call returns. */
        outcome =
            CUDA_CALL(why, cudaMemcpyAsync, device, ones, bytes, cudaMemcpyHostToDevice, stream);
    }
    if (outcome == STATUS_OK) {
        plan->ones = device;
    } else {
        (void)cuda_release(device);
    }
    free(ones);
    return outcome;
}

static status make_plan(struct gemm_state *state, const kg_gemm_args *args, bias_plan *plan,
                        failure *why) {
    TRY(describe_product(state, args, plan, why));
    TRY(choose_algorithm(state, plan, why));
    return ARRAY_APPEND(&state->plans, *plan) ? STATUS_OK : FAIL_MEMORY(why);
}

static status find_plan(backend_context *context, const kg_gemm_args *args, bias_plan **found,
                        failure *why) {
    struct gemm_state *state = context->gemm;
    bias_key key = {
        .m = args->m,
        .n = args->n,
        .k = args->k,
        .a_stride = args->a_stride,
        .b_stride = args->b_stride,
        .out_stride = args->out_stride,
        .a_alignment = address_alignment(args->a, FULL_ALIGNMENT),
        .b_alignment = address_alignment(args->b, FULL_ALIGNMENT),
        .out_alignment = address_alignment(args->out, FULL_ALIGNMENT),
        .bias_alignment = address_alignment(args->bias, FULL_ALIGNMENT),
        .dtype = args->dtype,
        .out_dtype = args->out_dtype,
        .b_transposed = args->b_transposed,
    };
    for (size_t i = 0; i < state->plans.count; i++) {
        if (memcmp(&state->plans.items[i].key, &key, sizeof key) == 0) {
            *found = &state->plans.items[i];
            return STATUS_OK;
        }
    }
    bias_plan plan = {.key = key};
    status outcome = make_plan(state, args, &plan, why);
    if (outcome != STATUS_OK) {
        free_plan(&state->calls, &plan);
        return outcome;
    }
    *found = &state->plans.items[state->plans.count - 1];
    return STATUS_OK;
}

/* ones × bias fills the output exactly, so adding the product to it still rounds once. */
static status multiply_onto_bias(const struct gemm_state *state, const bias_plan *plan,
                                 const kg_gemm_args *args, failure *why) {
    kg_gemm_args spread = {
        .dtype = args->out_dtype,
        .out_dtype = args->out_dtype,
        .m = args->m,
        .n = args->n,
        .k = 1,
        .a = plan->ones,
        .b = args->bias,
        .out = args->out,
        .a_stride = 1,
        .b_stride = args->n,
        .out_stride = args->out_stride,
    };
    kg_gemm_args product = *args;
    product.accumulate = true;
    TRY(multiply(state, &spread, why));
    return multiply(state, &product, why);
}

static status multiply_with_bias(backend_context *context, const kg_gemm_args *args, failure *why) {
    const struct gemm_state *state = context->gemm;
    bias_plan *plan = NULL;
    TRY(find_plan(context, args, &plan, why));
    if (plan->has_algorithm) {
        TRY(point_at_bias(state, plan, args->bias, why));
        cublasStatus_t code = state->calls.matmul(
            state->lt_handle, plan->operation, &one, args->b, plan->b_layout, args->a,
            plan->a_layout, &zero, args->out, plan->out_layout, args->out, plan->out_layout,
            &plan->algorithm, state->workspace, WORKSPACE_BYTES, context->stream);
        /* A kernel may still refuse what its heuristic accepted. */
        if (code != CUBLAS_STATUS_NOT_SUPPORTED) {
            return cublas_check(&state->calls, code, "matmul", why);
        }
        plan->has_algorithm = false;
    }
    if (!plan->ones) {
        TRY(upload_ones(context->stream, args, plan, why));
    }
    return multiply_onto_bias(state, plan, args, why);
}

static status run(backend_context *context, const kg_gemm_args *args, failure *why) {
    int64_t sizes[] = {args->m, args->n, args->k, args->a_stride, args->b_stride, args->out_stride};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        if (sizes[i] > INT_MAX) {
            return FAIL(why, STATUS_UNAVAILABLE, "cuBLAS takes no size or stride beyond 2^31 - 1");
        }
    }
    if (!context->gemm) {
        TRY(start(context, why));
    }
    return args->bias ? multiply_with_bias(context, args, why) : multiply(context->gemm, args, why);
}

status cuda_gemm(backend_context *context, const kg_gemm_args *args, failure *why) {
    status outcome = run(context, args, why);
    if (outcome != STATUS_OK) {
        failure_prefix(why, "GEMM m=%" PRId64 " n=%" PRId64 " k=%" PRId64, args->m, args->n,
                       args->k);
    }
    return outcome;
}

void cuda_gemm_describe(const backend_context *context, fact_receiver *receive, void *receiver) {
    static const libraryPropertyType parts[] = {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL};
    int numbers[COUNT_OF(parts)] = {0};
    if (!context->gemm) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (context->gemm->calls.get_property(parts[i], &numbers[i]) != CUBLAS_STATUS_SUCCESS) {
            return;
        }
    }
    char version[48];
    snprintf(version, sizeof version, "%d.%d.%d", numbers[0], numbers[1], numbers[2]);
    receive(receiver, "cublas_version", version);
}
