/* The library's entry points: a table for a suite's traced pass, and the two functions that NVTX
 * and the CUDA driver call in a program that `record` started. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

#include "collect/collector.h"
#include "collect/library/cupti_session.h"
#include "collect/library/spool_writer.h"

#if KGATE_CUDA
#include "collect/library/nvtx_receiver.h"
#endif

#define EXPORTED __attribute__((visibility("default")))

EXPORTED extern const collector_api kgate_collector;

static void finish(void) {
#if KGATE_CUDA
    cupti_session_stop();
#endif
    spool_end();
}

#if KGATE_CUDA

static atomic_bool for_suite, injected;

static void open_injected_spool(void) {
    const char *folder = getenv(SPOOL_FOLDER_VARIABLE);
    failure ignored;
    /* The spool has its own ways to report a failure, and a forked child tries again. */
    if (!for_suite && folder && *folder) {
        spool_open(folder, &ignored);
        atexit(finish);
        injected = true;
    }
}

/* Either entry point may come first, from any thread. */
static bool is_injected(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_injected_spool);
    return injected;
}

static status start_cupti(void (*at_exit)(void), failure *why) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    spool_note(SPOOL_VISIBLE_DEVICES, visible);
    TRY(cupti_session_start(why));
    /* Registered after CUPTI's own handlers, so it runs before them. */
    atexit(at_exit);
    return STATUS_OK;
}

EXPORTED int InitializeInjection(void);
EXPORTED int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_export_table);

int InitializeInjection(void) {
    static atomic_bool called;
    failure why;
    if (is_injected() && !atomic_exchange(&called, true) &&
        start_cupti(finish, &why) != STATUS_OK) {
        spool_note_loss(0, why.message, 0, SPOOL_FOR_EVER);
    }
    return 1;
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_export_table) {
    return (is_injected() || for_suite) && nvtx_attach(get_export_table);
}

static status claim_nvtx(failure *why) {
    Dl_info self;
    if (!dladdr(&kgate_collector, &self) || !self.dli_fname) {
        return FAIL(why, STATUS_UNAVAILABLE, "the collector cannot find its own file");
    }
    const char *owner = getenv(COLLECTOR_NVTX_VARIABLE);
    if (injected || (owner && *owner && strcmp(owner, self.dli_fname) != 0)) {
        return FAIL(why, STATUS_UNAVAILABLE, "another profiler is tracing this process: %s is %s",
                    COLLECTOR_NVTX_VARIABLE, owner ? owner : "taken");
    }
    for_suite = true;
    nvtx_keep_to_default_domain();
    return setenv(COLLECTOR_NVTX_VARIABLE, self.dli_fname, 1) == 0 ? STATUS_OK : FAIL_MEMORY(why);
}

static status start_suite_on_cuda(const char *spool_folder, failure *why) {
    TRY(claim_nvtx(why));
    TRY(spool_open(spool_folder, why));
    /* Only `finish` marks a suite's spool as whole: an exit before it is a failure. */
    return start_cupti(cupti_session_stop, why);
}

#else

static status start_suite_on_cuda(const char *spool_folder, failure *why) {
    (void)spool_folder;
    return FAIL(why, STATUS_UNAVAILABLE, "the collector was built without CUDA");
}

#endif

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
