/* The names and texts of the errors that the stand-in returns. */
#include "base/array.h"
#include "dry/core/process.h"

typedef struct {
    cuda_error error;
    const char *runtime_name, *driver_name, *text;
} error_row;

/* Frameworks look for "out of memory". The last row serves for any other number. */
static const error_row rows[] = {
    {CUDA_OK, "cudaSuccess", "CUDA_SUCCESS", "no error"},
    {CUDA_INVALID_VALUE, "cudaErrorInvalidValue", "CUDA_ERROR_INVALID_VALUE", "invalid argument"},
    {CUDA_OUT_OF_MEMORY, "cudaErrorMemoryAllocation", "CUDA_ERROR_OUT_OF_MEMORY", "out of memory"},
    {CUDA_NOT_INITIALIZED, "cudaErrorInitializationError", "CUDA_ERROR_NOT_INITIALIZED",
     "initialization error: this process was forked after CUDA had started"},
    {CUDA_INVALID_CONFIGURATION, "cudaErrorInvalidConfiguration", "CUDA_ERROR_INVALID_VALUE",
     "invalid configuration argument"},
    {CUDA_INVALID_SYMBOL, "cudaErrorInvalidSymbol", "CUDA_ERROR_NOT_FOUND",
     "invalid device symbol"},
    {CUDA_INVALID_FUNCTION, "cudaErrorInvalidDeviceFunction", "CUDA_ERROR_INVALID_HANDLE",
     "invalid device function"},
    {CUDA_NO_DEVICE, "cudaErrorNoDevice", "CUDA_ERROR_NO_DEVICE",
     "CUDA_VISIBLE_DEVICES hides every GPU of kgate's dry run"},
    {CUDA_INVALID_DEVICE, "cudaErrorInvalidDevice", "CUDA_ERROR_INVALID_DEVICE",
     "invalid device ordinal; --gpus sets how many GPUs kgate's dry run has"},
    {CUDA_INVALID_HANDLE, "cudaErrorInvalidResourceHandle", "CUDA_ERROR_INVALID_HANDLE",
     "invalid resource handle"},
    {CUDA_ILLEGAL_STATE, "cudaErrorIllegalState", "CUDA_ERROR_ILLEGAL_STATE",
     "the stream is in the wrong state for this call"},
    {CUDA_NOT_FOUND, "cudaErrorSymbolNotFound", "CUDA_ERROR_NOT_FOUND", "named symbol not found"},
    {CUDA_ALREADY_REGISTERED, "cudaErrorHostMemoryAlreadyRegistered",
     "CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED", "this host memory is pinned already"},
    {CUDA_NOT_REGISTERED, "cudaErrorHostMemoryNotRegistered",
     "CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED", "this host memory is not pinned"},
    {CUDA_NOT_SUPPORTED, "cudaErrorNotSupported", "CUDA_ERROR_NOT_SUPPORTED",
     "operation not supported in kgate's dry run"},
    {CUDA_CAPTURE_UNSUPPORTED, "cudaErrorStreamCaptureUnsupported",
     "CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED", "operation not permitted when stream is capturing"},
    {CUDA_CAPTURE_INVALIDATED, "cudaErrorStreamCaptureInvalidated",
     "CUDA_ERROR_STREAM_CAPTURE_INVALIDATED", "an earlier error spoiled this capture"},
    {CUDA_CAPTURE_UNMATCHED, "cudaErrorStreamCaptureUnmatched",
     "CUDA_ERROR_STREAM_CAPTURE_UNMATCHED", "the capture began on another stream"},
    {CUDA_CAPTURED_EVENT, "cudaErrorCapturedEvent", "CUDA_ERROR_CAPTURED_EVENT",
     "the event was recorded in a capture"},
    {(cuda_error)999, "cudaErrorUnknown", "CUDA_ERROR_UNKNOWN", "unknown error"},
};

static const error_row *row_of(cuda_error error) {
    const error_row *row = rows;
    while (row->error != error && row < rows + COUNT_OF(rows) - 1) {
        row++;
    }
    return row;
}

DRY_EXPORT const char *cudaGetErrorName(cuda_error error) {
    return row_of(error)->runtime_name;
}

DRY_EXPORT const char *cudaGetErrorString(cuda_error error) {
    return row_of(error)->text;
}

DRY_EXPORT cuda_error cuGetErrorName(cuda_error error, const char **name) {
    *name = row_of(error)->driver_name;
    return CUDA_OK;
}

DRY_EXPORT cuda_error cuGetErrorString(cuda_error error, const char **text) {
    *text = row_of(error)->text;
    return CUDA_OK;
}
