#include "dry/core/onnx_reads.h"

#include <dlfcn.h>
#include <execinfo.h>

#include "base/array.h"
#include "collect/library/emit.h"
#include "dry/core/fence.h"
#include "trace/event.h"

/* A shape of eight dimensions. */
enum { LARGEST_DECIDING_BYTES = 64, FRAMES_SEARCHED = 12 };

/* The session copies an output by one call into the CUDA provider. Where a node downloads, the node
 * is in the provider too. */
static int frames_in_provider(void) {
    void *frames[FRAMES_SEARCHED];
    int found = 0;
    for (int i = backtrace(frames, COUNT_OF(frames)); i-- > 0;) {
        Dl_info place;
        found += dladdr(frames[i], &place) && place.dli_fname &&
                 strstr(place.dli_fname, ONNX_PROVIDER_FILE);
    }
    return found;
}

void onnx_note_download(size_t bytes) {
    int frames = fence_has_seen_onnx() ? frames_in_provider() : 0;
    int64_t now_ns = kgate_now();
    if (frames > 0) {
        kgate_emit(EVENT_READ, 0, "read", NULL, now_ns, now_ns);
    }
    if (frames > 1 && bytes <= LARGEST_DECIDING_BYTES) {
        kgate_emit(EVENT_GUESS, 0, "onnxruntime:1",
                   "a node such as If, Loop or NonZero got zeros, whatever --values is", now_ns,
                   now_ns);
    }
}
