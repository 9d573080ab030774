#include "collect/library/cupti_functions.h"

#include "base/array.h"

status cupti_load(cupti_functions *cupti, failure *why) {
#define SYMBOL(name, optional) {"cupti" #name, offsetof(cupti_functions, name), optional},
    static const cuda_symbol symbols[] = {SYMBOL(ActivityEnableRuntimeApi, true) SYMBOL(
        ActivityEnableDriverApi, true) CUPTI_FUNCTIONS(SYMBOL)};
#undef SYMBOL
    TRY(cuda_library_open(CUDA_LIBRARY_CUPTI, &cupti->library, why));
    TRY(cuda_library_bind(&cupti->library, symbols, COUNT_OF(symbols), cupti, why));
    return cupti_check(cupti, cupti->GetVersion(&cupti->version), "report its version", why);
}

/* CUDA 12.4's headers lack it. */
enum { ERROR_MIG_DEVICE_NOT_SUPPORTED = 43 };

static const char *cause_of(CUptiResult result) {
    switch ((int)result) {
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
        return "another profiler, such as Nsight, cuda-gdb or torch.profiler, already holds it";
    case CUPTI_ERROR_NOT_INITIALIZED:
        return "the driver may be older than this CUPTI";
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
        return "profiling is off on this virtual GPU";
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
        return "this user may not profile";
    case CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED:
        return "confidential computing is on";
    case ERROR_MIG_DEVICE_NOT_SUPPORTED:
        return "it does not support this MIG device";
    default:
        return "it gave an error";
    }
}

status cupti_check(const cupti_functions *cupti, CUptiResult result, const char *doing,
                   failure *why) {
    if (result == CUPTI_SUCCESS) {
        return STATUS_OK;
    }
    const char *name = NULL;
    if (cupti->GetResultString(result, &name) != CUPTI_SUCCESS || !name) {
        name = "unknown";
    }
    return FAIL(why, STATUS_UNAVAILABLE, "CUPTI could not %s: %s (%d, %s, from %s)", doing,
                cause_of(result), (int)result, name, cupti->library.path);
}
