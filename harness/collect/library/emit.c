#include "collect/library/emit.h"

#include <string.h>

#include "base/clock.h"
#include "collect/library/spool_writer.h"

/* Keeps these ranges apart from NVTX's, so that neither closes the other's. */
enum { OWN_DOMAIN = 1 };

int64_t kgate_now(void) {
    return clock_now_ns();
}

void kgate_emit(int kind, uint32_t flags, const char *name, const char *detail, int64_t start_ns,
                int64_t end_ns) {
    spool_record record = {
        .type = SPOOL_EVENT,
        .kind = (uint8_t)kind,
        .flags = (uint16_t)flags,
        .thread = spool_thread(),
        .start_ns = start_ns,
        .end_ns = end_ns,
    };
    if (attach_to_recording()) {
        spool_write_detailed(record, name, detail);
    }
}

void kgate_range_push(const char *name) {
    if (attach_to_recording()) {
        spool_begin_range(spool_stack_key(OWN_DOMAIN), name, strlen(name));
    }
}

void kgate_range_pop(void) {
    spool_end_range(spool_stack_key(OWN_DOMAIN));
}

void kgate_sees(uint32_t bits) {
    if (attach_to_recording()) {
        spool_write((spool_record){SPOOL_SEES, .bytes = bits}, NULL, 0);
    }
}

void kgate_warn(const char *message) {
    if (attach_to_recording()) {
        spool_note(SPOOL_WARNING, message);
    }
}

void kgate_lose(const char *message) {
    if (attach_to_recording()) {
        spool_note_loss(0, message, 0, SPOOL_FOR_EVER);
    }
}

int64_t kgate_mark(char *path, size_t capacity) {
    attach_to_recording();
    flush_device_records();
    return spool_mark(path, capacity);
}
