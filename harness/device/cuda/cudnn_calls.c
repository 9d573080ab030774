#include "device/cuda/cudnn_calls.h"

#include "base/array.h"
#include "device/cuda/context.h"

#define SYMBOL(member, function) CUDA_SYMBOL(cudnn_calls, member, function)

static const cuda_symbol symbols[] = {
    SYMBOL(version, cudnnGetVersion),
    SYMBOL(error_name, cudnnGetErrorString),
    SYMBOL(last_error, cudnnGetLastErrorString),
    SYMBOL(create_handle, cudnnCreate),
    SYMBOL(destroy_handle, cudnnDestroy),
    SYMBOL(set_stream, cudnnSetStream),
    SYMBOL(create, cudnnBackendCreateDescriptor),
    SYMBOL(destroy, cudnnBackendDestroyDescriptor),
    SYMBOL(set, cudnnBackendSetAttribute),
    SYMBOL(get, cudnnBackendGetAttribute),
    SYMBOL(finalize, cudnnBackendFinalize),
    SYMBOL(execute, cudnnBackendExecute),
};

status cudnn_calls_load(cudnn_calls *calls, failure *why) {
    cuda_library library;
    /* Some of cuDNN's engines open cuBLASLt, and look in fewer places than we do. */
    (void)cuda_library_open(CUDA_LIBRARY_CUBLAS_LT, &library, why);
    why->message[0] = '\0';
    TRY(cuda_library_open(CUDA_LIBRARY_CUDNN, &library, why));
    return cuda_library_bind(&library, symbols, COUNT_OF(symbols), calls, why);
}

status cudnn_check(const cudnn_calls *calls, cudnnStatus_t code, const char *doing, failure *why) {
    if (code == CUDNN_STATUS_SUCCESS) {
        return STATUS_OK;
    }
    char reason[512] = "";
    calls->last_error(reason, sizeof reason);
    bool misinstalled = code == CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH ||
                        code == CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED;
    return FAIL(why, STATUS_UNAVAILABLE, "cuDNN %s: %s%s%s%s", doing, calls->error_name(code),
                reason[0] ? ": " : "", reason,
                misinstalled ? "; its parts are missing, or LD_LIBRARY_PATH mixes two versions"
                             : "");
}

status cudnn_build(const cudnn_calls *calls, cudnnBackendDescriptorType_t type, const char *title,
                   const cudnn_attribute *attributes, cudnnBackendDescriptor_t *built,
                   failure *why) {
    *built = NULL;
    cudnnBackendDescriptor_t descriptor = NULL;
    TRY(cudnn_check(calls, calls->create(type, &descriptor), title, why));
    cudnnStatus_t code = CUDNN_STATUS_SUCCESS;
    for (const cudnn_attribute *at = attributes; at->count && code == CUDNN_STATUS_SUCCESS; at++) {
        code = calls->set(descriptor, at->name, at->type, at->count, at->values);
    }
    if (code == CUDNN_STATUS_SUCCESS) {
        code = calls->finalize(descriptor);
    }
    status outcome = cudnn_check(calls, code, title, why);
    if (outcome == STATUS_OK) {
        *built = descriptor;
    } else {
        calls->destroy(descriptor);
    }
    return outcome;
}

void cudnn_discard(const cudnn_calls *calls, cudnnBackendDescriptor_t *descriptor) {
    if (*descriptor) {
        calls->destroy(*descriptor);
        *descriptor = NULL;
    }
}
