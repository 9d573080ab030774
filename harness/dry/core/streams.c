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
} stream_state;

typedef struct {
    uint64_t id;
    const stream_state *origin;
    uint32_t thread;
    bool relaxed, spoiled;
    work_graph *graph;
} capture_state;

static atomic_uint next_stream_id = FIRST_STREAM_ID;
static ARRAY(capture_state) captures; /* the open ones */
static uint64_t last_capture;
static _Thread_local stream_state legacy_stream = {{DEFAULT_STREAM_ID}}, per_thread_stream;
static _Thread_local int capture_mode;

static stream_state *implied_stream(bool per_thread) {
    stream_state *implied = per_thread ? &per_thread_stream : &legacy_stream;
    implied->place.id = implied->place.id ? implied->place.id : next_stream_id++;
    implied->place.device = dry_current_device();
    return implied;
}

static stream_state *stream_of(void *stream) {
    if ((uintptr_t)stream > PER_THREAD_HANDLE) {
        return stream;
    }
    /* The legacy stream cannot be used under capture. So there, NULL comes from code that was
     * compiled for per-thread default streams. */
    return implied_stream((uintptr_t)stream == PER_THREAD_HANDLE ||
                          (!stream && per_thread_stream.capture));
}

static capture_state *open_capture(uint64_t id) {
    for (size_t i = 0; i < captures.count; i++) {
        if (captures.items[i].id == id) {
            return &captures.items[i];
        }
    }
    return NULL;
}

static cuda_error add_to(capture_state *open, const work_item *items, size_t count) {
    for (size_t i = 0; i < count && !open->spoiled; i++) {
        work_item item = items[i];
        item.name = spool_keep_string(item.name);
        if (!item.name || !ARRAY_APPEND(open->graph, item)) {
            return CUDA_OUT_OF_MEMORY;
        }
    }
    return open->spoiled ? CUDA_CAPTURE_INVALIDATED : CUDA_OK;
}

cuda_error stream_submit(const char *call, void *stream, const work_item *items, size_t count) {
    CHECK(process_enter());
    const stream_state *on = stream_of(stream);
    process_lock();
    capture_state *open = open_capture(on->capture);
    cuda_error error = open ? add_to(open, items, count) : CUDA_OK;
    process_unlock();
    if (open) {
        watch_work();
    } else {
        work_run(call, on->place, items, count);
    }
    return error;
}

void dry_library_call(void *stream, const char *name, uint32_t flags, int64_t amount) {
    stream_submit("cudaLaunchKernel", stream, &(work_item){EVENT_KERNEL, flags, name, amount}, 1);
}

uint64_t stream_capture(void *stream) {
    process_lock();
    const capture_state *open = open_capture(stream_of(stream)->capture);
    uint64_t id = open ? open->id : 0;
    process_unlock();
    return id;
}

bool dry_is_capturing(void *stream) {
    return stream_capture(stream) != 0;
}

int kgate_dry_capturing(void) {
    process_lock();
    bool any = captures.count > 0;
    process_unlock();
    return any;
}

void stream_join(void *stream, uint64_t capture) {
    process_lock();
    if (open_capture(capture)) {
        stream_of(stream)->capture = capture;
    }
    process_unlock();
}

bool capture_spoil(uint64_t capture) {
    process_lock();
    capture_state *open = open_capture(capture);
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

DRY_EXPORT cuda_error cudaStreamCreateWithPriority(stream_state **made, unsigned flags,
                                                   int priority) {
    CHECK(runtime_result(process_enter()));
    *made = malloc(sizeof **made);
    if (!*made) {
        return runtime_result(CUDA_OUT_OF_MEMORY);
    }
    **made = (stream_state){{next_stream_id++, dry_current_device()}, flags, priority};
    return CUDA_OK;
}
DRY_ALSO(cudaStreamCreateWithPriority, cuStreamCreateWithPriority);

DRY_EXPORT cuda_error cudaStreamCreateWithFlags(stream_state **made, unsigned flags) {
    return cudaStreamCreateWithPriority(made, flags, 0);
}
DRY_ALSO(cudaStreamCreateWithFlags, cuStreamCreate);

DRY_EXPORT cuda_error cudaStreamCreate(stream_state **made) {
    return cudaStreamCreateWithPriority(made, 0, 0);
}

DRY_EXPORT cuda_error cudaStreamDestroy(void *stream) {
    if ((uintptr_t)stream <= PER_THREAD_HANDLE) {
        return runtime_result(CUDA_INVALID_HANDLE);
    }
    free(stream);
    return CUDA_OK;
}
DRY_ALSO(cudaStreamDestroy, cuStreamDestroy_v2);

DRY_EXPORT cuda_error cudaStreamGetFlags(void *stream, unsigned *flags) {
    *flags = stream_of(stream)->flags;
    return CUDA_OK;
}
DRY_ALSO(cudaStreamGetFlags, cuStreamGetFlags);

DRY_EXPORT cuda_error cudaStreamGetPriority(void *stream, int *priority) {
    *priority = stream_of(stream)->priority;
    return CUDA_OK;
}
DRY_ALSO(cudaStreamGetPriority, cuStreamGetPriority);

DRY_EXPORT cuda_error cudaStreamGetDevice(void *stream, int *device) {
    *device = stream_of(stream)->place.device;
    return CUDA_OK;
}
DRY_ALSO(cudaStreamGetDevice, cuStreamGetDevice);

DRY_EXPORT cuda_error cudaStreamGetId(void *stream, unsigned long long *id) {
    *id = stream_of(stream)->place.id;
    return CUDA_OK;
}
DRY_ALSO(cudaStreamGetId, cuStreamGetId);

DRY_EXPORT cuda_error cudaStreamQuery(void *stream) {
    CHECK(runtime_result(process_enter()));
    return capture_spoil(stream_capture(stream)) ? runtime_result(CUDA_CAPTURE_UNSUPPORTED)
                                                 : CUDA_OK;
}
DRY_ALSO(cudaStreamQuery, cuStreamQuery);

DRY_EXPORT cuda_error cudaStreamSynchronize(void *stream) {
    CHECK(cudaStreamQuery(stream));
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

static cuda_error begin_capture(stream_state *on, int mode) {
    if (open_capture(on->capture)) {
        return CUDA_ILLEGAL_STATE;
    }
    capture_state begun = {++last_capture, on, spool_thread(), mode == MODE_RELAXED,
                           .graph = calloc(1, sizeof(work_graph))};
    if (!begun.graph || !ARRAY_APPEND(&captures, begun)) {
        free(begun.graph);
        return CUDA_OUT_OF_MEMORY;
    }
    on->capture = begun.id;
    return CUDA_OK;
}

DRY_EXPORT cuda_error cudaStreamBeginCapture(void *stream, int mode) {
    CHECK(runtime_result(process_enter()));
    stream_state *on = stream ? stream_of(stream) : implied_stream(true);
    if (on == &legacy_stream) {
        return runtime_result(CUDA_CAPTURE_UNSUPPORTED);
    }
    work_note_call("cudaStreamBeginCapture");
    process_lock();
    cuda_error error = begin_capture(on, mode);
    process_unlock();
    return runtime_result(error);
}
DRY_ALSO(cudaStreamBeginCapture, cuStreamBeginCapture_v2);

static cuda_error end_capture(stream_state *on, work_graph **graph) {
    capture_state *open = open_capture(on->capture);
    if (!open || open->origin != on) {
        return open ? CUDA_CAPTURE_UNMATCHED : CUDA_ILLEGAL_STATE;
    }
    capture_state ended = *open;
    on->capture = 0;
    *open = captures.items[--captures.count];
    if (ended.spoiled) {
        ARRAY_FREE(ended.graph);
        free(ended.graph);
        return CUDA_CAPTURE_INVALIDATED;
    }
    *graph = ended.graph;
    return CUDA_OK;
}

DRY_EXPORT cuda_error cudaStreamEndCapture(void *stream, work_graph **graph) {
    *graph = NULL;
    work_note_call("cudaStreamEndCapture");
    process_lock();
    cuda_error error = end_capture(stream_of(stream), graph);
    process_unlock();
    return runtime_result(error);
}
DRY_ALSO(cudaStreamEndCapture, cuStreamEndCapture);

/* Every pointer but `state` is optional. A graph has no edges here. */
DRY_EXPORT cuda_error cudaStreamGetCaptureInfo_v3(void *stream, int *state, unsigned long long *id,
                                                  work_graph **graph, void **dependencies,
                                                  void **edges, size_t *dependency_count) {
    process_lock();
    const capture_state *found = open_capture(stream_of(stream)->capture);
    capture_state open = found ? *found : (capture_state){0};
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

DRY_EXPORT cuda_error cudaStreamGetCaptureInfo_v2(void *stream, int *state, unsigned long long *id,
                                                  work_graph **graph, void **dependencies,
                                                  size_t *dependency_count) {
    return cudaStreamGetCaptureInfo_v3(stream, state, id, graph, dependencies, NULL,
                                       dependency_count);
}
DRY_ALSO(cudaStreamGetCaptureInfo_v2, cuStreamGetCaptureInfo_v2);

DRY_EXPORT cuda_error cudaStreamIsCapturing(void *stream, int *state) {
    return cudaStreamGetCaptureInfo_v2(stream, state, NULL, NULL, NULL, NULL);
}
DRY_ALSO(cudaStreamIsCapturing, cuStreamIsCapturing);
