#include "dry/core/observer_watch.h"

#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

#include "base/clock.h"
#include "collect/library/spool_writer.h"
#include "dry/core/memory.h"
#include "dry/core/onnx_reads.h"
#include "dry/core/process.h"

/* `Watch` in python/kgate/_observer/spans.py, which reads and writes it in place. */
typedef struct {
    int64_t work, downloads; /* so far */
    int64_t answer;          /* what the next download of a size gets, if `answering` */
    int32_t answering;
    int32_t inside; /* an operator is running */
    char frame[1024];
} thread_watch;

typedef void stray_handler(int is_download);

DRY_EXPORT thread_watch *kgate_watch_thread(void);
/* `handler` hears of work outside every operator, and may fill the thread's `frame`. */
DRY_EXPORT void kgate_watch_start(stray_handler *handler);
/* Says again how much memory is in use, for a block that allocates none. */
DRY_EXPORT void kgate_watch_note_memory(void);

static _Thread_local thread_watch watch;
static stray_handler *_Atomic on_stray;

thread_watch *kgate_watch_thread(void) {
    return &watch;
}

void kgate_watch_start(stray_handler *handler) {
    on_stray = handler;
}

void kgate_watch_note_memory(void) {
    int64_t now_ns = clock_now_ns();
    spool_record level = {SPOOL_EVENT, EVENT_MEMORY, .thread = spool_thread(), .start_ns = now_ns,
                          .end_ns = now_ns};
    for (int device = 0; device < process_device_count(); device++) {
        level.bytes += memory_used(device);
    }
    spool_write(level, "memory", strlen("memory"));
    /* A block may end before the program's first CUDA call, which would have said this. */
    if (process_device_count() > 0) {
        spool_note(SPOOL_DRY, process_settings()->gpu->name);
    }
}

static void report_if_stray(bool is_download) {
    stray_handler *handler = on_stray;
    watch.frame[0] = '\0';
    if (handler && !watch.inside) {
        handler(is_download);
    }
}

const char *watch_work(void) {
    watch.work++;
    report_if_stray(false);
    return watch.frame[0] ? watch.frame : NULL;
}

void watch_download(void *host, size_t bytes) {
    watch.downloads++;
    if (watch.answering && bytes <= sizeof watch.answer) {
        /* Every host that CUDA runs on has the low bytes first. */
        memcpy(host, &watch.answer, bytes);
        watch.answering = 0;
    }
    report_if_stray(true);
    if (!on_stray) {
        onnx_note_download(bytes);
    }
}

bool watch_is_observed(void) {
    return watch.inside;
}
