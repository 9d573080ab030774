/* The calls of cuBLAS and cuBLASLt that the plug-in makes, with the types of NVIDIA's headers. */
#ifndef KGATE_DEVICE_CUDA_CUBLAS_CALLS_H
#define KGATE_DEVICE_CUDA_CUBLAS_CALLS_H

#include <cublasLt.h>
#include <cublas_v2.h>

#include "base/status.h"

typedef struct {
    __typeof__(cublasCreate) *create;
    __typeof__(cublasDestroy) *destroy;
    __typeof__(cublasGetProperty) *get_property;
    __typeof__(cublasGetStatusString) *status_string;
    __typeof__(cublasSetStream) *set_stream;
    __typeof__(cublasSetWorkspace) *set_workspace;
    __typeof__(cublasSetMathMode) *set_math_mode;
    __typeof__(cublasGemmEx) *gemm;

    __typeof__(cublasLtCreate) *lt_create;
    __typeof__(cublasLtDestroy) *lt_destroy;
    __typeof__(cublasLtMatmulDescCreate) *create_operation;
    __typeof__(cublasLtMatmulDescDestroy) *destroy_operation;
    __typeof__(cublasLtMatmulDescSetAttribute) *set_operation;
    __typeof__(cublasLtMatrixLayoutCreate) *create_layout;
    __typeof__(cublasLtMatrixLayoutDestroy) *destroy_layout;
    __typeof__(cublasLtMatmulPreferenceCreate) *create_preference;
    __typeof__(cublasLtMatmulPreferenceDestroy) *destroy_preference;
    __typeof__(cublasLtMatmulPreferenceSetAttribute) *set_preference;
    __typeof__(cublasLtMatmulAlgoGetHeuristic) *heuristic;
    __typeof__(cublasLtMatmul) *matmul;
} cublas_calls;

status cublas_calls_load(cublas_calls *calls, failure *why);
status cublas_check(const cublas_calls *calls, cublasStatus_t code, const char *call, failure *why);
#define CUBLAS_CALL(why, calls, member, ...)                                                       \
    cublas_check(calls, (calls)->member(__VA_ARGS__), #member, why)

#endif
