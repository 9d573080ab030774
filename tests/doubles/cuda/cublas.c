/* cuBLAS and cuBLASLt: column-major, with the checks of their documentation. */
#include <cublasLt.h>
#include <cublas_v2.h>
#include <inttypes.h>
#include <stdlib.h>

#include "tests/doubles/cuda/machine.h"

enum { WORKSPACE_ALIGNMENT = 256, OPERANDS = 4 };

struct cublasContext {
    cudaStream_t stream;
    void *workspace;
    cublasMath_t math;
};

/* As stored: element (row, column) lies at row + column * leading. */
typedef struct {
    cudaDataType type;
    int64_t rows, columns, leading;
} matrix;

typedef struct {
    cublasComputeType_t compute;
    int32_t transform_a;
    uint32_t epilogue;
    const void *bias;
} operation;

typedef struct {
    uint64_t workspace_bytes;
    uint32_t reductions, alignments[OPERANDS];
} preferences;

/* What the heuristic was told, and so what its kernel relies on. */
typedef struct {
    preferences wanted;
    uint64_t bias_alignment;
    int64_t rows, columns;
} algorithm;

_Static_assert(sizeof(algorithm) <= sizeof(cublasLtMatmulAlgo_t), "it is kept inside one");

static void *duplicate(const void *value, size_t bytes) {
    void *copy = malloc(bytes);
    REQUIRE(copy, "no memory");
    return memcpy(copy, value, bytes);
}

static cublasStatus_t discard(void *object) {
    REQUIRE(object, "destroying nothing");
    free(object);
    return CUBLAS_STATUS_SUCCESS;
}

static kg_dtype dtype_of(cudaDataType type) {
    REQUIRE(type == CUDA_R_32F || type == CUDA_R_16BF || type == CUDA_R_16F, "data type %d", type);
    return type == CUDA_R_32F ? KG_F32 : type == CUDA_R_16BF ? KG_BF16 : KG_F16;
}

static void check_matrix(const void *data, const matrix *shape, const char *what) {
    size_t item_bytes = kg_dtype_bytes(dtype_of(shape->type));
    REQUIRE(shape->rows > 0 && shape->columns > 0, "%s is empty", what);
    REQUIRE(shape->leading >= shape->rows, "%s has %" PRId64 " rows, leading dimension %" PRId64,
            what, shape->rows, shape->leading);
    size_t span = (size_t)((shape->columns - 1) * shape->leading + shape->rows);
    machine_require_device(data, span * item_bytes, item_bytes, what);
}

/* c = op(a) b + beta c + bias, with one bias for each row. */
static void multiply(cudaStream_t stream, const operation *how, const void *const data[3],
                     const matrix shapes[3], const void *alpha, const void *beta) {
    const matrix *a = &shapes[0];
    const matrix *b = &shapes[1];
    const matrix *c = &shapes[2];
    bool transposed = how->transform_a == CUBLAS_OP_T;
    check_matrix(data[0], a, "cuBLAS's A");
    check_matrix(data[1], b, "cuBLAS's B");
    check_matrix(data[2], c, "cuBLAS's C");
    REQUIRE((transposed ? a->columns : a->rows) == c->rows && b->columns == c->columns &&
                (transposed ? a->rows : a->columns) == b->rows,
            "the matrices do not fit together");
    REQUIRE(a->type == b->type && (c->type == a->type || c->type == CUDA_R_32F), "mixed types");
    REQUIRE(how->compute == CUBLAS_COMPUTE_32F_PEDANTIC ||
                (how->compute == CUBLAS_COMPUTE_32F &&
                 (a->type != CUDA_R_32F || !getenv("NVIDIA_TF32_OVERRIDE"))),
            "compute type %d would not keep FP32", how->compute);
    REQUIRE(machine_memory(alpha, sizeof(float), "alpha") != CUPTI_FEED_DEVICE &&
                *(const float *)alpha == 1,
            "alpha is not a host float of 1");
    float kept = *(const float *)beta;
    REQUIRE(kept == 0 || kept == 1, "beta is not a float of 0 or 1");
    kg_gemm_args args = {
        .dtype = dtype_of(a->type),
        .out_dtype = dtype_of(c->type),
        .m = c->columns,
        .n = c->rows,
        .k = b->rows,
        .a = data[1],
        .b = data[0],
        .out = (void *)data[2],
        .bias = how->bias,
        .b_transposed = transposed,
        .accumulate = kept == 1,
        .a_stride = b->leading,
        .b_stride = a->leading,
        .out_stride = c->leading,
    };
    machine_gemm(stream, &args);
}

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    *handle = duplicate(&(struct cublasContext){0}, sizeof **handle);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    return discard(handle);
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int *value) {
    *value = type == MAJOR_VERSION ? 99 : (int)type;
    return CUBLAS_STATUS_SUCCESS;
}

const char *cublasGetStatusString(KG_MAYBE_UNUSED cublasStatus_t status_code) {
    return "an error";
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t streamId) {
    handle->stream = streamId;
    handle->workspace = NULL;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace,
                                  size_t workspaceSizeInBytes) {
    machine_require_device(workspace, workspaceSizeInBytes, WORKSPACE_ALIGNMENT, "the workspace");
    handle->workspace = workspace;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
    handle->math = mode;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa,
                            cublasOperation_t transb, int m, int n, int k, const void *alpha,
                            const void *A, cudaDataType Atype, int lda, const void *B,
                            cudaDataType Btype, int ldb, const void *beta, void *C,
                            cudaDataType Ctype, int ldc, cublasComputeType_t computeType,
                            cublasGemmAlgo_t algo) {
    REQUIRE(handle->workspace, "cuBLAS would allocate a workspace of its own");
    REQUIRE(handle->math == CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION,
            "math mode %d would not keep FP32", handle->math);
    REQUIRE(transb == CUBLAS_OP_N && algo == CUBLAS_GEMM_DEFAULT, "that is not modelled");
    bool transposed = transa == CUBLAS_OP_T;
    const matrix shapes[] = {{Atype, transposed ? k : m, transposed ? m : k, lda},
                             {Btype, k, n, ldb},
                             {Ctype, m, n, ldc}};
    const operation how = {.compute = computeType, .transform_a = (int32_t)transa};
    multiply(handle->stream, &how, (const void *[]){A, B, C}, shapes, alpha, beta);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t *lightHandle) {
    *lightHandle = duplicate("", 1);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t lightHandle) {
    return discard(lightHandle);
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *matmulDesc,
                                        cublasComputeType_t computeType, cudaDataType_t scaleType) {
    REQUIRE(scaleType == CUDA_R_32F, "FP32 sums take FP32 scales");
    operation fresh = {computeType, CUBLAS_OP_N, CUBLASLT_EPILOGUE_DEFAULT};
    *matmulDesc = duplicate(&fresh, sizeof fresh);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t matmulDesc) {
    return discard(matmulDesc);
}

static cublasStatus_t store(void *field, size_t field_bytes, const void *value, size_t bytes) {
    REQUIRE(bytes == field_bytes, "an attribute of %zu bytes, not %zu", bytes, field_bytes);
    memcpy(field, value, bytes);
    return CUBLAS_STATUS_SUCCESS;
}

#define STORE(field) store(&(field), sizeof(field), buf, sizeInBytes)

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t matmulDesc,
                                              cublasLtMatmulDescAttributes_t attr, const void *buf,
                                              size_t sizeInBytes) {
    operation *how = (operation *)matmulDesc;
    switch (attr) {
    case CUBLASLT_MATMUL_DESC_TRANSA:
        return STORE(how->transform_a);
    case CUBLASLT_MATMUL_DESC_EPILOGUE:
        return STORE(how->epilogue);
    case CUBLASLT_MATMUL_DESC_BIAS_POINTER:
        return STORE(how->bias);
    default:
        machine_breach("matmul attribute %d is not modelled", attr);
    }
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *matLayout, cudaDataType type,
                                          uint64_t rows, uint64_t cols, int64_t ld) {
    *matLayout = duplicate(&(matrix){type, (int64_t)rows, (int64_t)cols, ld}, sizeof(matrix));
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t matLayout) {
    return discard(matLayout);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *pref) {
    preferences fresh = {0, CUBLASLT_REDUCTION_SCHEME_MASK, {256, 256, 256, 256}};
    *pref = duplicate(&fresh, sizeof fresh);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t pref) {
    return discard(pref);
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t pref,
                                                    cublasLtMatmulPreferenceAttributes_t attr,
                                                    const void *buf, size_t sizeInBytes) {
    preferences *wanted = (preferences *)pref;
    switch (attr) {
    case CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES:
        return STORE(wanted->workspace_bytes);
    case CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK:
        return STORE(wanted->reductions);
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES:
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES:
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES:
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES:
        return STORE(wanted->alignments[attr - CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES]);
    default:
        machine_breach("preference %d is not modelled", attr);
    }
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t operationDesc, cublasLtMatrixLayout_t Adesc,
    cublasLtMatrixLayout_t Bdesc, cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
    cublasLtMatmulPreference_t preference, int requestedAlgoCount,
    cublasLtMatmulHeuristicResult_t heuristicResultsArray[], int *returnAlgoCount) {
    const operation *how = (const operation *)operationDesc;
    const preferences *wanted = (const preferences *)preference;
    const matrix *d = (const matrix *)Ddesc;
    REQUIRE(lightHandle && Adesc && Bdesc && Cdesc && d && requestedAlgoCount > 0, "a gap");
    REQUIRE(wanted->reductions == CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE,
            "split-K could reduce in the output's type");
    *returnAlgoCount = machine_switch("no-lt-kernel", 0) ? 0 : 1;
    if (!*returnAlgoCount) {
        return CUBLAS_STATUS_NOT_SUPPORTED;
    }
    uintptr_t bias_bits = (uintptr_t)how->bias | 256;
    algorithm chosen = {*wanted, bias_bits & -bias_bits, d->rows, d->columns};
    heuristicResultsArray[0] =
        (cublasLtMatmulHeuristicResult_t){.workspaceSize = wanted->workspace_bytes};
    memcpy(&heuristicResultsArray[0].algo, &chosen, sizeof chosen);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t computeDesc,
                              const void *alpha, const void *A, cublasLtMatrixLayout_t Adesc,
                              const void *B, cublasLtMatrixLayout_t Bdesc, const void *beta,
                              const void *C, cublasLtMatrixLayout_t Cdesc, void *D,
                              cublasLtMatrixLayout_t Ddesc, const cublasLtMatmulAlgo_t *algo,
                              void *workspace, size_t workspaceSizeInBytes, cudaStream_t stream) {
    const operation *how = (const operation *)computeDesc;
    const matrix shapes[] = {*(matrix *)Adesc, *(matrix *)Bdesc, *(matrix *)Ddesc};
    const void *operands[OPERANDS] = {A, B, C, D};
    algorithm chosen;
    memcpy(&chosen, algo, sizeof chosen);
    REQUIRE(lightHandle && C == D && Cdesc == Ddesc, "a separate C is not modelled");
    REQUIRE(chosen.rows == shapes[2].rows && chosen.columns == shapes[2].columns,
            "the algorithm was chosen for another product");
    REQUIRE(workspaceSizeInBytes >= chosen.wanted.workspace_bytes, "the workspace is too small");
    machine_require_device(workspace, workspaceSizeInBytes, WORKSPACE_ALIGNMENT, "the workspace");
    for (size_t i = 0; i < OPERANDS; i++) {
        machine_require_device(operands[i], 1, chosen.wanted.alignments[i], "cuBLASLt's operand");
    }
    REQUIRE(how->epilogue == CUBLASLT_EPILOGUE_BIAS, "only the bias epilogue is modelled");
    size_t bias_bytes = (size_t)shapes[2].rows * kg_dtype_bytes(dtype_of(shapes[2].type));
    machine_require_device(how->bias, bias_bytes, chosen.bias_alignment, "the bias");
    if (machine_switch("lt-refuses", 0)) {
        return CUBLAS_STATUS_NOT_SUPPORTED;
    }
    multiply(stream, how, operands, shapes, alpha, beta);
    return CUBLAS_STATUS_SUCCESS;
}
