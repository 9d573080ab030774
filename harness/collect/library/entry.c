/* The library's entry points. */
#include "collect/collector.h"
#include "collect/library/spool_writer.h"

#define EXPORTED __attribute__((visibility("default")))

static status start(const char *spool_folder, bool cuda, failure *why) {
    if (cuda) {
        return FAIL(why, STATUS_UNAVAILABLE, "the collector was built without CUDA");
    }
    TRY(spool_open(spool_folder, why));
    spool_note(SPOOL_SUITE, NULL);
    return STATUS_OK;
}

static void emit(const live_event *event) {
    spool_record record = {
        .type = SPOOL_EVENT,
        .kind = (uint8_t)event->kind,
        .flags = (uint16_t)event->flags,
        .thread = spool_is_device_work(event->kind) ? 0 : spool_thread(),
        .start_ns = event->start_ns,
        .end_ns = event->end_ns,
        .correlation = event->correlation,
        .bytes = event->bytes,
    };
    spool_write(record, event->name, event->name ? strlen(event->name) : 0);
}

static void range_push(const char *name) {
    spool_begin_range(spool_stack_key(0), name, strlen(name));
}

static void range_pop(void) {
    spool_end_range(spool_stack_key(0));
}

EXPORTED const collector_api kgate_collector = {COLLECTOR_VERSION, start,     emit,
                                                range_push,        range_pop, spool_end};
