#include "dry/core/work.h"

#include <stdatomic.h>
#include <string.h>

#include "base/clock.h"
#include "collect/library/emit.h"
#include "collect/library/spool_writer.h"
#include "dry/core/fence.h"
#include "dry/core/memory.h"
#include "dry/core/observer_watch.h"
#include "trace/trace.h"

static atomic_ullong last_correlation;

static void fill(char *to, uint32_t pattern, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) {
        to[i] = (char)(pattern >> 8 * (i % sizeof pattern));
    }
}

/* What is too large to keep becomes zeros, and so is the same in every run. */
static void write_rows(const work_item *item) {
    bool between_hosts = item->kind == EVENT_COPY && !(item->flags & ~(uint32_t)EVENT_PAGEABLE);
    bool kept = between_hosts || memory_is_kept((size_t)item->amount);
    for (size_t row = 0; row < item->rows; row++) {
        char *to = item->to + row * item->to_pitch;
        if (kept && item->from) {
            memmove(to, item->from + row * item->from_pitch, item->row_bytes);
        } else if (kept && item->pattern != 0) {
            fill(to, item->pattern, item->row_bytes);
        } else if (kept || item->rows == 1 || item->flags & EVENT_D2H) {
            memory_clear(to, item->row_bytes);
        }
    }
}

/* `frame` is optional. */
static uint64_t note_call(const char *call, const char *frame) {
    spool_record record = {SPOOL_EVENT, EVENT_FRAME, .thread = spool_thread(),
                           .start_ns = clock_now_ns()};
    record.end_ns = record.start_ns + 3;
    if (frame) {
        spool_write(record, frame, strlen(frame));
    }
    record.kind = EVENT_API;
    record.start_ns++;
    record.end_ns--;
    record.correlation = ++last_correlation;
    spool_write(record, call, strlen(call));
    return record.correlation;
}

void work_note_call(const char *call) {
    note_call(call, NULL);
}

void work_note_wait(const char *call) {
    note_call(call, NULL);
}

static void note_framework(void) {
    static atomic_bool noted_pytorch;
    static atomic_bool noted_onnx;
    if (fence_has_seen_pytorch() && !atomic_exchange(&noted_pytorch, true)) {
        spool_note(SPOOL_PYTORCH, NULL);
    }
    if (fence_has_seen_onnx() && !atomic_exchange(&noted_onnx, true)) {
        kgate_sees(TRACE_SEES_READS);
    }
}

static void note_item(const work_item *item, work_place place, uint64_t correlation) {
    int64_t now_ns = clock_now_ns();
    spool_record record = {
        .type = SPOOL_EVENT,
        .kind = (uint8_t)item->kind,
        .flags = (uint16_t)item->flags,
        .thread = place.id,
        .device = (uint16_t)place.device,
        .start_ns = now_ns,
        .end_ns = now_ns,
        .correlation = correlation,
        .bytes = item->amount,
    };
    spool_write(record, item->name, strlen(item->name));
}

void work_run(const char *call, work_place place, const work_item *items, size_t count) {
    note_framework();
    uint64_t correlation = note_call(call, count > 0 ? watch_work() : NULL);
    /* The observer keeps the values of what a graph writes. */
    bool writes = strcmp(call, "cudaGraphLaunch") != 0 || !watch_is_observed();
    for (const work_item *item = items; item < items + count; item++) {
        if (item->function) {
            item->function(item->to);
            continue;
        }
        note_item(item, place, correlation);
        if (writes) {
            write_rows(item);
        }
        if (item->flags & EVENT_D2H) {
            watch_download(item->to, (size_t)item->amount);
        }
    }
}
