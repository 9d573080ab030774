/* The collector's own entry points: a table for a suite's traced pass, and the function that the
 * CUDA driver calls in a program that `record` started. */
#include <dlfcn.h>
#include <stdatomic.h>

#include "collect/collector.h"
#include "collect/library/cupti_session.h"
#include "collect/library/emit.h"
#include "collect/library/nvtx_receiver.h"
#include "collect/library/spool_writer.h"

EXPORTED extern const collector_api kgate_collector;
EXPORTED int InitializeInjection(void);

static void finish(void) {
    cupti_session_stop();
    spool_end();
}

static status start_cupti(failure *why) {
    spool_note(SPOOL_VISIBLE_DEVICES, getenv("CUDA_VISIBLE_DEVICES"));
    TRY(cupti_session_start(why));
    /* Registered after CUPTI's own handlers and the spool's, so it runs before them. */
    atexit(cupti_session_stop);
    return STATUS_OK;
}

int InitializeInjection(void) {
    static atomic_bool called;
    failure why;
    if (attach_to_recording() && !atomic_exchange(&called, true) &&
        start_cupti(&why) != STATUS_OK) {
        kgate_lose(why.message);
    }
    return 1;
}

void flush_device_records(void) {
    cupti_session_flush();
}

static status claim_nvtx(failure *why) {
    Dl_info self;
    if (!dladdr(&kgate_collector, &self) || !self.dli_fname) {
        return FAIL(why, STATUS_UNAVAILABLE, "the collector cannot find its own file");
    }
    const char *owner = getenv(COLLECTOR_NVTX_VARIABLE);
    if (is_attached_to_recording() || (owner && *owner && strcmp(owner, self.dli_fname) != 0)) {
        return FAIL(why, STATUS_UNAVAILABLE, "another profiler is tracing this process: %s is %s",
                    COLLECTOR_NVTX_VARIABLE, owner ? owner : "taken");
    }
    attach_to_suite();
    nvtx_keep_to_default_domain();
    return setenv(COLLECTOR_NVTX_VARIABLE, self.dli_fname, 1) == 0 ? STATUS_OK : FAIL_MEMORY(why);
}

static status start_suite_on_cuda(const char *spool_folder, failure *why) {
    TRY(claim_nvtx(why));
    TRY(spool_open(spool_folder, why));
    return start_cupti(why);
}

static status start(const char *spool_folder, bool cuda, failure *why) {
    TRY(cuda ? start_suite_on_cuda(spool_folder, why) : spool_open(spool_folder, why));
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

const collector_api kgate_collector = {COLLECTOR_VERSION, start,     emit,
                                       range_push,        range_pop, finish};
