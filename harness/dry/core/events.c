/* Events, and functions of the host that a stream calls. */
#include "dry/core/streams.h"

/* Whatever times itself gets this for every span, so an autotuner always makes the same choice. It
 * is long, so that loops which fill a time budget are short. */
#define ELAPSED_MS 100.0F

enum { DISABLE_TIMING = 2, EXTERNAL = 1 };

typedef struct {
    unsigned flags;
    bool recorded;
    uint64_t capture;
} event;

DRY_EXPORT cuda_error cudaEventCreateWithFlags(event **made, unsigned flags) {
    CHECK(runtime_result(process_enter()));
    *made = malloc(sizeof **made);
    if (!*made) {
        return runtime_result(CUDA_OUT_OF_MEMORY);
    }
    **made = (event){flags};
    return CUDA_OK;
}
DRY_ALSO(cudaEventCreateWithFlags, cuEventCreate);

DRY_EXPORT cuda_error cudaEventCreate(event **made) {
    return cudaEventCreateWithFlags(made, 0);
}

DRY_EXPORT cuda_error cudaEventDestroy(event *gone) {
    free(gone);
    return CUDA_OK;
}
DRY_ALSO(cudaEventDestroy, cuEventDestroy_v2);

DRY_EXPORT cuda_error cudaEventRecordWithFlags(event *marker, void *stream, unsigned flags) {
    CHECK(runtime_result(marker ? process_enter() : CUDA_INVALID_HANDLE));
    marker->recorded = true;
    marker->capture = flags & EXTERNAL ? 0 : stream_capture(stream);
    return CUDA_OK;
}
DRY_ALSO(cudaEventRecordWithFlags, cuEventRecordWithFlags);

DRY_EXPORT cuda_error cudaEventRecord(event *marker, void *stream) {
    return cudaEventRecordWithFlags(marker, stream, 0);
}
DRY_ALSO(cudaEventRecord, cuEventRecord);

DRY_EXPORT cuda_error cudaStreamWaitEvent(void *stream, event *marker, unsigned flags) {
    CHECK(runtime_result(marker ? process_enter() : CUDA_INVALID_HANDLE));
    stream_join(stream, marker->capture);
    return CUDA_OK;
}
DRY_ALSO(cudaStreamWaitEvent, cuStreamWaitEvent);

DRY_EXPORT cuda_error cudaEventQuery(event *marker) {
    CHECK(runtime_result(marker ? process_enter() : CUDA_INVALID_HANDLE));
    return capture_spoil(marker->capture) ? runtime_result(CUDA_CAPTURED_EVENT) : CUDA_OK;
}
DRY_ALSO(cudaEventQuery, cuEventQuery);

DRY_EXPORT cuda_error cudaEventSynchronize(event *marker) {
    CHECK(cudaEventQuery(marker));
    work_note_wait("cudaEventSynchronize");
    return CUDA_OK;
}
DRY_ALSO(cudaEventSynchronize, cuEventSynchronize);

static bool has_time(const event *marker) {
    return marker && marker->recorded && !(marker->flags & DISABLE_TIMING);
}

DRY_EXPORT cuda_error cudaEventElapsedTime(float *ms, const event *start, const event *end) {
    *ms = ELAPSED_MS;
    return runtime_result(has_time(start) && has_time(end) ? CUDA_OK : CUDA_INVALID_HANDLE);
}
DRY_ALSO(cudaEventElapsedTime, cudaEventElapsedTime_v2);
DRY_ALSO(cudaEventElapsedTime, cuEventElapsedTime);
DRY_ALSO(cudaEventElapsedTime, cuEventElapsedTime_v2);

DRY_EXPORT cuda_error cudaIpcGetEventHandle(ipc_handle *handle, event *shared) {
    *handle = (ipc_handle){0};
    return runtime_result(process_enter());
}

DRY_EXPORT cuda_error cudaIpcOpenEventHandle(event **opened, ipc_handle handle) {
    return cudaEventCreateWithFlags(opened, DISABLE_TIMING);
}

DRY_EXPORT cuda_error cudaLaunchHostFunc(void *stream, host_function *function, void *argument) {
    work_item item = {EVENT_API, .name = "", .to = argument, .function = function};
    return runtime_result(stream_submit("cudaLaunchHostFunc", stream, &item, 1));
}
DRY_ALSO(cudaLaunchHostFunc, cuLaunchHostFunc);

DRY_EXPORT cuda_error cudaStreamAddCallback(void *stream,
                                            void (*callback)(void *, cuda_error, void *),
                                            void *argument, unsigned flags) {
    CHECK(runtime_result(capture_spoil(stream_capture(stream)) ? CUDA_CAPTURE_UNSUPPORTED
                                                               : process_enter()));
    callback(stream, CUDA_OK, argument);
    return CUDA_OK;
}
DRY_ALSO(cudaStreamAddCallback, cuStreamAddCallback);
