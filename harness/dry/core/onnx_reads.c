#include "dry/core/onnx_reads.h"

#include <dlfcn.h>
#include <execinfo.h>

#include "base/array.h"
#include "collect/library/emit.h"
#include "dry/core/fence.h"
#include "trace/event.h"

/* A shape of eight dimensions. */
enum { LARGEST_DECIDING_BYTES = 64, FRAMES_SEARCHED = 20 };

/* How many frames in a row, from the innermost, lie in the CUDA provider. The session copies an
 * output by one call into it. A node that downloads is in the provider too, and so makes two. */
static int frames_in_provider(void) {
    void *frames[FRAMES_SEARCHED];
    int count = backtrace(frames, COUNT_OF(frames));
    int found = 0;
    for (int i = 0; i < count; i++) {
        Dl_info place;
        if (dladdr(frames[i], &place) && place.dli_fname &&
            strstr(place.dli_fname, ONNX_PROVIDER_FILE)) {
            found++;
        } else if (found > 0) {
            break;
        }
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
