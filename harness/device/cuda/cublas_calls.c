#include "device/cuda/cublas_calls.h"

#include "base/array.h"
#include "device/cuda/context.h"

#define SYMBOL(member, function) CUDA_SYMBOL(cublas_calls, member, function)

static const cuda_symbol classic_symbols[] = {
    SYMBOL(create, cublasCreate),
    SYMBOL(destroy, cublasDestroy),
    SYMBOL(get_property, cublasGetProperty),
    SYMBOL(status_string, cublasGetStatusString),
    SYMBOL(set_stream, cublasSetStream),
    SYMBOL(set_workspace, cublasSetWorkspace),
    SYMBOL(set_math_mode, cublasSetMathMode),
    SYMBOL(gemm, cublasGemmEx),
};

static const cuda_symbol lt_symbols[] = {
    SYMBOL(lt_create, cublasLtCreate),
    SYMBOL(lt_destroy, cublasLtDestroy),
    SYMBOL(create_operation, cublasLtMatmulDescCreate),
    SYMBOL(destroy_operation, cublasLtMatmulDescDestroy),
    SYMBOL(set_operation, cublasLtMatmulDescSetAttribute),
    SYMBOL(create_layout, cublasLtMatrixLayoutCreate),
    SYMBOL(destroy_layout, cublasLtMatrixLayoutDestroy),
    SYMBOL(create_preference, cublasLtMatmulPreferenceCreate),
    SYMBOL(destroy_preference, cublasLtMatmulPreferenceDestroy),
    SYMBOL(set_preference, cublasLtMatmulPreferenceSetAttribute),
    SYMBOL(heuristic, cublasLtMatmulAlgoGetHeuristic),
    SYMBOL(matmul, cublasLtMatmul),
};

status cublas_calls_load(cublas_calls *calls, failure *why) {
    cuda_library library;
    /* Lt first: libcublas depends on it, and need not know where it lies. */
    TRY(cuda_library_open(CUDA_LIBRARY_CUBLAS_LT, &library, why));
    TRY(cuda_library_bind(&library, lt_symbols, COUNT_OF(lt_symbols), calls, why));
    TRY(cuda_library_open(CUDA_LIBRARY_CUBLAS, &library, why));
    return cuda_library_bind(&library, classic_symbols, COUNT_OF(classic_symbols), calls, why);
}

status cublas_check(const cublas_calls *calls, cublasStatus_t code, const char *call,
                    failure *why) {
    if (code == CUBLAS_STATUS_SUCCESS) {
        return STATUS_OK;
    }
    return FAIL(why, STATUS_UNAVAILABLE, "cuBLAS %s: %s (status %d)", call,
                calls->status_string(code), (int)code);
}
