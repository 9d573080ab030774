#include <cublasLt.h>
#include <cublas_v2.h>
#include <string.h>

#include "program.h"

enum { M = 16, N = 24, K = 40, BATCH = 3 };

static const float one = 1;
static void *data;

static cublasStatus_t gemm(cublasHandle_t blas, cudaDataType type, int m) {
    return cublasGemmEx(blas, CUBLAS_OP_T, CUBLAS_OP_N, m, N, K, &one, data, type, K, data, type, K,
                        &one, data, type, M, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

static cublasStatus_t lt_matmul(cublasOperation_t op) {
    cublasLtHandle_t lt;
    cublasLtMatmulDescOpaque_t how;
    cublasLtMatmulPreference_t preference;
    cublasLtMatrixLayout_t a, b, c;
    OK(cublasLtCreate(&lt));
    OK(cublasLtMatmulDescInit(&how, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    OK(cublasLtMatmulDescSetAttribute(&how, CUBLASLT_MATMUL_DESC_TRANSA, &op, sizeof op));
    OK(cublasLtMatrixLayoutCreate(&a, CUDA_R_16BF, op ? K : M, op ? M : K, K));
    OK(cublasLtMatrixLayoutCreate(&b, CUDA_R_16BF, K, N, K));
    OK(cublasLtMatrixLayoutCreate(&c, CUDA_R_32F, M, N, M));
    cublasLtMatrixLayout_t layouts[] = {a, b, c};
    for (int i = 0; i < 3; i++) {
        OK(cublasLtMatrixLayoutSetAttribute(layouts[i], CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
                                            &(int){BATCH}, sizeof(int)));
    }
    cublasLtMatmulHeuristicResult_t found[4];
    memset(found, 0xff, sizeof found);
    int count;
    OK(cublasLtMatmulPreferenceCreate(&preference));
    OK(cublasLtMatmulAlgoGetHeuristic(lt, &how, a, b, c, c, preference, 4, found, &count));
    REQUIRE(count == 1 && found[0].state == CUBLAS_STATUS_SUCCESS && found[0].workspaceSize == 0);
    return cublasLtMatmul(lt, &how, &one, data, a, data, b, &one, data, c, data, c, &found[0].algo,
                          NULL, 0, NULL);
}

static void replay(cublasHandle_t blas) {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    OK(cudaStreamCreate(&stream));
    OK(cublasSetStream(blas, stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    RANGE("capture", gemm(blas, CUDA_R_32F, M));
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiateWithFlags(&ready, graph, 0));
    RANGE("replay", cudaGraphLaunch(ready, stream));
}

int main(int count, char **words) {
    cublasHandle_t blas;
    float result;
    data = device_memory(1 << 20);
    OK(cublasCreate(&blas));
    RANGE("bf16", gemm(blas, CUDA_R_16BF, M));
    if (count > 1) {
        return strcmp(words[1], "host-result") == 0
                   ? cublasSdot(blas, K, data, 1, data, 1, &result) == 0
                   : cublasSspr(blas, CUBLAS_FILL_MODE_UPPER, K, &one, data, 1, data) == 0;
    }
    RANGE("fp32", gemm(blas, CUDA_R_32F, M));
    RANGE("empty", gemm(blas, CUDA_R_32F, 0));
    REQUIRE(gemm(blas, CUDA_R_32F, -1) == CUBLAS_STATUS_INVALID_VALUE);
    RANGE("batched", cublasGemmStridedBatchedEx(blas, CUBLAS_OP_N, CUBLAS_OP_N, M, N, K, &one, data,
                                                CUDA_R_16F, M, 0, data, CUDA_R_16F, K, 0, &one,
                                                data, CUDA_R_16F, M, (long long)M * N, BATCH,
                                                CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    RANGE("complex", cublasCgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, M, N, K, &(cuComplex){1, 0}, data,
                                 M, data, K, &(cuComplex){0, 0}, data, M));
    RANGE("gemv", cublasSgemv(blas, CUBLAS_OP_N, M, N, &one, data, M, data, 1, &one, data, 1));
    RANGE("lt", lt_matmul(CUBLAS_OP_N));
    RANGE("lt transposed", lt_matmul(CUBLAS_OP_T));
    replay(blas);
    OK(cublasDestroy(blas));
    return 0;
}
