#include "dry/core/streams.h"

#include <stdatomic.h>

#include "collect/library/spool_writer.h"
#include "dry/core/observer_watch.h"

/* The first two ids are those that CUPTI gives on a GPU. */
enum { DEFAULT_STREAM_ID = 7, FIRST_STREAM_ID = 13, PER_THREAD_HANDLE = 2, MODE_RELAXED = 2 };
enum { STATUS_NONE, STATUS_ACTIVE, STATUS_INVALIDATED };

typedef struct {
    work_place place;
    unsigned flags;
    int priority;
    uint64_t capture;
} stream;

typedef struct {
    uint64_t id;
    const stream *origin;
    uint32_t thread;
    bool relaxed, spoiled;
    work_graph *graph;
} capture;

static atomic_uint next_stream_id = FIRST_STREAM_ID;
static ARRAY(capture) captures; /* the open ones */
static uint64_t last_capture;
static _Thread_local stream legacy_stream = {{DEFAULT_STREAM_ID}}, per_thread_stream;
static _Thread_local int capture_mode;

static stream *stream_of(void *handle) {
    if ((uintptr_t)handle > PER_THREAD_HANDLE) {
        return handle;
    }
    stream *implied = (uintptr_t)handle == PER_THREAD_HANDLE ? &per_thread_stream : &legacy_stream;
    implied->place.id = implied->place.id ? implied->place.id : next_stream_id++;
    implied->place.device = dry_current_device();
    return implied;
}

static capture *open_capture(uint64_t id) {
    for (size_t i = 0; i < captures.count; i++) {
        if (captures.items[i].id == id) {
            return &captures.items[i];
        }
    }
    return NULL;
}

static cuda_error add_to(capture *open, const work_item *items, size_t count) {
    for (size_t i = 0; i < count && !open->spoiled; i++) {
        work_item item = items[i];
        item.name = spool_keep_string(item.name);
        if (!item.name || !ARRAY_APPEND(open->graph, item)) {
            return CUDA_OUT_OF_MEMORY;
        }
    }
    return open->spoiled ? CUDA_CAPTURE_INVALIDATED : CUDA_OK;
}

cuda_error stream_submit(const char *call, void *handle, const work_item *items, size_t count) {
    CHECK(process_enter());
    const stream *on = stream_of(handle);
    process_lock();
    capture *open = open_capture(on->capture);
    cuda_error error = open ? add_to(open, items, count) : CUDA_OK;
    process_unlock();
    if (open) {
        watch_work();
    } else {
        work_run(call, on->place, items, count);
    }
    return error;
}

void dry_library_call(void *handle, const char *name, uint32_t flags, int64_t amount) {
    stream_submit("cudaLaunchKernel", handle, &(work_item){EVENT_KERNEL, flags, name, amount}, 1);
}

uint64_t stream_capture(void *handle) {
    process_lock();
    const capture *open = open_capture(stream_of(handle)->capture);
    uint64_t id = open ? open->id : 0;
    process_unlock();
    return id;
}

bool dry_is_capturing(void *handle) {
    return stream_capture(handle) != 0;
}

int kgate_dry_capturing(void) {
    process_lock();
    bool any = captures.count > 0;
    process_unlock();
    return any;
}

void stream_join(void *handle, uint64_t id) {
    process_lock();
    if (open_capture(id)) {
        stream_of(handle)->capture = id;
    }
    process_unlock();
}

bool capture_spoil(uint64_t id) {
    process_lock();
    capture *open = open_capture(id);
    if (open) {
        open->spoiled = true;
    }
    process_unlock();
    return open != NULL;
}

cuda_error capture_check_blocking(void) {
    CHECK(process_enter());
    cuda_error error = CUDA_OK;
    process_lock();
    for (size_t i = 0; i < captures.count && capture_mode != MODE_RELAXED; i++) {
        if (captures.items[i].thread == spool_thread() && !captures.items[i].relaxed) {
            captures.items[i].spoiled = true;
            error = CUDA_CAPTURE_UNSUPPORTED;
        }
    }
    process_unlock();
    return error;
}

DRY_EXPORT cuda_error cudaStreamCreateWithPriority(stream **made, unsigned flags, int priority) {
    CHECK(runtime_result(process_enter()));
    *made = malloc(sizeof **made);
    if (!*made) {
        return runtime_result(CUDA_OUT_OF_MEMORY);
    }
    **made = (stream){{next_stream_id++, dry_current_device()}, flags, priority};
    return CUDA_OK;
}
DRY_ALSO(cudaStreamCreateWithPriority, cuStreamCreateWithPriority);

DRY_EXPORT cuda_error cudaStreamCreateWithFlags(stream **made, unsigned flags) {
    return cudaStreamCreateWithPriority(made, flags, 0);
}
DRY_ALSO(cudaStreamCreateWithFlags, cuStreamCreate);

DRY_EXPORT cuda_error cudaStreamCreate(stream **made) {
    return cudaStreamCreateWithPriority(made, 0, 0);
}

DRY_EXPORT cuda_error cudaStreamDestroy(void *handle) {
    if ((uintptr_t)handle <= PER_THREAD_HANDLE) {
        return runtime_result(CUDA_INVALID_HANDLE);
    }
    free(handle);
    return CUDA_OK;
}
DRY_ALSO(cudaStreamDestroy, cuStreamDestroy_v2);

DRY_EXPORT cuda_error cudaStreamGetFlags(void *handle, unsigned *flags) {
    *flags = stream_of(handle)->flags;
    return CUDA_OK;
}
DRY_ALSO(cudaStreamGetFlags, cuStreamGetFlags);

DRY_EXPORT cuda_error cudaStreamGetPriority(void *handle, int *priority) {
    *priority = stream_of(handle)->priority;
    return CUDA_OK;
}
DRY_ALSO(cudaStreamGetPriority, cuStreamGetPriority);

DRY_EXPORT cuda_error cudaStreamGetDevice(void *handle, int *device) {
    *device = stream_of(handle)->place.device;
    return CUDA_OK;
}
DRY_ALSO(cudaStreamGetDevice, cuStreamGetDevice);

DRY_EXPORT cuda_error cudaStreamGetId(void *handle, unsigned long long *id) {
    *id = stream_of(handle)->place.id;
    return CUDA_OK;
}
DRY_ALSO(cudaStreamGetId, cuStreamGetId);

DRY_EXPORT cuda_error cudaStreamQuery(void *handle) {
    CHECK(runtime_result(process_enter()));
    return capture_spoil(stream_capture(handle)) ? runtime_result(CUDA_CAPTURE_UNSUPPORTED)
                                                 : CUDA_OK;
}
DRY_ALSO(cudaStreamQuery, cuStreamQuery);

DRY_EXPORT cuda_error cudaStreamSynchronize(void *handle) {
    CHECK(cudaStreamQuery(handle));
    work_note_wait("cudaStreamSynchronize");
    return CUDA_OK;
}
DRY_ALSO(cudaStreamSynchronize, cuStreamSynchronize);

DRY_EXPORT cuda_error cudaDeviceSynchronize(void) {
    CHECK(runtime_result(capture_check_blocking()));
    work_note_wait("cudaDeviceSynchronize");
    return CUDA_OK;
}
DRY_ALSO(cudaDeviceSynchronize, cudaThreadSynchronize);
DRY_ALSO(cudaDeviceSynchronize, cuCtxSynchronize);
DRY_ALSO(cudaDeviceSynchronize, cuCtxSynchronize_v2);

DRY_EXPORT cuda_error cudaThreadExchangeStreamCaptureMode(int *mode) {
    int before = capture_mode;
    capture_mode = *mode;
    *mode = before;
    return CUDA_OK;
}
DRY_ALSO(cudaThreadExchangeStreamCaptureMode, cuThreadExchangeStreamCaptureMode);

static cuda_error begin_capture(stream *on, int mode) {
    if (open_capture(on->capture)) {
        return CUDA_ILLEGAL_STATE;
    }
    capture begun = {++last_capture, on, spool_thread(), mode == MODE_RELAXED,
                     .graph = calloc(1, sizeof(work_graph))};
    if (!begun.graph || !ARRAY_APPEND(&captures, begun)) {
        free(begun.graph);
        return CUDA_OUT_OF_MEMORY;
    }
    on->capture = begun.id;
    return CUDA_OK;
}

DRY_EXPORT cuda_error cudaStreamBeginCapture(void *handle, int mode) {
    CHECK(runtime_result(process_enter()));
    if (stream_of(handle) == &legacy_stream) {
        return runtime_result(refuse_unmodelled("cudaStreamBeginCapture on the default stream"));
    }
    work_note_call("cudaStreamBeginCapture");
    process_lock();
    cuda_error error = begin_capture(stream_of(handle), mode);
    process_unlock();
    return runtime_result(error);
}
DRY_ALSO(cudaStreamBeginCapture, cuStreamBeginCapture_v2);

static cuda_error end_capture(const stream *on, work_graph **graph) {
    capture *open = open_capture(on->capture);
    if (!open || open->origin != on) {
        return open ? CUDA_CAPTURE_UNMATCHED : CUDA_ILLEGAL_STATE;
    }
    capture ended = *open;
    *open = captures.items[--captures.count];
    if (ended.spoiled) {
        ARRAY_FREE(ended.graph);
        free(ended.graph);
        return CUDA_CAPTURE_INVALIDATED;
    }
    *graph = ended.graph;
    return CUDA_OK;
}

DRY_EXPORT cuda_error cudaStreamEndCapture(void *handle, work_graph **graph) {
    *graph = NULL;
    work_note_call("cudaStreamEndCapture");
    process_lock();
    cuda_error error = end_capture(stream_of(handle), graph);
    process_unlock();
    return runtime_result(error);
}
DRY_ALSO(cudaStreamEndCapture, cuStreamEndCapture);

/* Every pointer but `state` is optional. A graph has no edges here. */
DRY_EXPORT cuda_error cudaStreamGetCaptureInfo_v3(void *handle, int *state, unsigned long long *id,
                                                  work_graph **graph, void **dependencies,
                                                  void **edges, size_t *dependency_count) {
    process_lock();
    const capture *found = open_capture(stream_of(handle)->capture);
    capture open = found ? *found : (capture){0};
    process_unlock();
    *state = !found ? STATUS_NONE : open.spoiled ? STATUS_INVALIDATED : STATUS_ACTIVE;
    SET_IF_WANTED(id, open.id);
    SET_IF_WANTED(graph, open.graph);
    SET_IF_WANTED(dependencies, NULL);
    SET_IF_WANTED(edges, NULL);
    SET_IF_WANTED(dependency_count, 0);
    return CUDA_OK;
}
DRY_ALSO(cudaStreamGetCaptureInfo_v3, cuStreamGetCaptureInfo_v3);
/* CUDA 13's name for it. */
DRY_ALSO(cudaStreamGetCaptureInfo_v3, cudaStreamGetCaptureInfo);

DRY_EXPORT cuda_error cudaStreamGetCaptureInfo_v2(void *handle, int *state, unsigned long long *id,
                                                  work_graph **graph, void **dependencies,
                                                  size_t *dependency_count) {
    return cudaStreamGetCaptureInfo_v3(handle, state, id, graph, dependencies, NULL,
                                       dependency_count);
}
DRY_ALSO(cudaStreamGetCaptureInfo_v2, cuStreamGetCaptureInfo_v2);

DRY_EXPORT cuda_error cudaStreamIsCapturing(void *handle, int *state) {
    return cudaStreamGetCaptureInfo_v2(handle, state, NULL, NULL, NULL, NULL);
}
DRY_ALSO(cudaStreamIsCapturing, cuStreamIsCapturing);
