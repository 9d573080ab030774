#include "collect/library/cupti_session.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>

#include "base/array.h"
#include "base/clock.h"
#include "collect/library/cupti_buffers.h"
#include "collect/library/spool_writer.h"

enum { FLUSH_PERIOD_NS = 100 * 1000 * 1000, LONGEST_JOIN_SECONDS = 10 };

/* Callback ids never change. Older headers lack these two, through which nvcc 13 launches. */
enum { RUNTIME_STUB_LAUNCH = 505, RUNTIME_STUB_LAUNCH_PER_THREAD = 506 };

static cupti_functions cupti;
static atomic_bool attempted, running, failed;
static pthread_t flusher;
static sem_t stop_flushing;
static pthread_mutex_t flushing = PTHREAD_MUTEX_INITIALIZER;

static uint64_t CUPTIAPI timestamp(void) {
    return (uint64_t)clock_now_ns();
}

/* CUPTI has finalised itself, and any further call would start it afresh. */
static void on_fatal_error(const CUpti_StateData *state) {
    failed = true;
    failure why;
    failure_set(&why, "CUPTI stopped after error %d: %s", (int)state->notification.result,
                state->notification.message ? state->notification.message : "no message");
    cupti_buffers_give_up(why.message);
}

static bool is_launch(CUpti_CallbackDomain domain, CUpti_CallbackId id) {
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
        return id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel ||
               id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx;
    }
    switch (id) {
    case CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000:
    case CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_ptsz_v7000:
    case CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernelExC_v11060:
    case CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernelExC_ptsz_v11060:
    case CUPTI_RUNTIME_TRACE_CBID_cudaGraphLaunch_v10000:
    case CUPTI_RUNTIME_TRACE_CBID_cudaGraphLaunch_ptsz_v10000:
    case RUNTIME_STUB_LAUNCH:
    case RUNTIME_STUB_LAUNCH_PER_THREAD:
        return true;
    default:
        return false;
    }
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data) {
    (void)unused;
    if (domain == CUPTI_CB_DOMAIN_STATE && id == CUPTI_CBID_STATE_FATAL_ERROR) {
        on_fatal_error(data);
    }
    if (!running ||
        (domain != CUPTI_CB_DOMAIN_RUNTIME_API && domain != CUPTI_CB_DOMAIN_DRIVER_API)) {
        return;
    }
    const CUpti_CallbackData *call = data;
    bool reset = domain == CUPTI_CB_DOMAIN_RUNTIME_API &&
                 id == CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020;
    if (reset && call->callbackSite == CUPTI_API_ENTER && !failed) {
        cupti.ActivityFlushAll(0);
    }
    if (call->callbackSite == CUPTI_API_EXIT && is_launch(domain, id)) {
        cupti_buffers_expect(call->correlationId);
    } else {
        cupti_buffers_note_call();
    }
}

static void warn_on_error(CUptiResult result, const char *doing) {
    failure why;
    if (cupti_check(&cupti, result, doing, &why) != STATUS_OK) {
        spool_note(SPOOL_WARNING, why.message);
    }
}

static status share_clock(failure *why) {
    if (cupti.ActivityRegisterTimestampCallback &&
        cupti.ActivityRegisterTimestampCallback(timestamp) == CUPTI_SUCCESS) {
        return STATUS_OK;
    }
    /* The quickest of a few readings gives the closest offset. */
    int64_t quickest_ns = INT64_MAX;
    for (int reading = 0; reading < 8; reading++) {
        uint64_t theirs = 0;
        int64_t before_ns = clock_now_ns();
        TRY(cupti_check(&cupti, cupti.GetTimestamp(&theirs), "read its clock", why));
        int64_t taken_ns = clock_now_ns() - before_ns;
        if (taken_ns < quickest_ns) {
            quickest_ns = taken_ns;
            cupti.clock_offset_ns = (int64_t)theirs - (before_ns + taken_ns / 2);
        }
    }
    spool_note(SPOOL_WARNING, "CUPTI keeps its own clock, so work near the edge of a range may be "
                              "counted on its wrong side");
    return STATUS_OK;
}

static bool is_known_version(void) {
    return cupti.version >= CUPTI_OF_12_4 && cupti.version <= CUPTI_LAST_OF_13;
}

/* Waits are known by their calls, so SYNCHRONIZATION would add nothing. OVERHEAD would record each
 * flush, so that no process would ever be idle. KERNEL would serialise kernels. */
static status enable_kinds(failure *why) {
    static const struct {
        const char *doing;
        CUpti_ActivityKind kind;
        bool needed;
    } kinds[] = {
        {"trace kernels", CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, true},
        {"trace copies", CUPTI_ACTIVITY_KIND_MEMCPY, true},
        {"trace memsets", CUPTI_ACTIVITY_KIND_MEMSET, true},
        {"trace runtime calls", CUPTI_ACTIVITY_KIND_RUNTIME, true},
        {"trace driver calls", CUPTI_ACTIVITY_KIND_DRIVER, true},
        {"trace copies between GPUs", CUPTI_ACTIVITY_KIND_MEMCPY2, false},
        {"trace the driver's own launches", CUPTI_ACTIVITY_KIND_INTERNAL_LAUNCH_API, false},
    };
    if (is_known_version()) {
        warn_on_error(cupti.ActivityEnable(CUPTI_ACTIVITY_KIND_DEVICE), "name the devices");
    }
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        CUptiResult result = cupti.ActivityEnable(kinds[i].kind);
        if (kinds[i].needed) {
            TRY(cupti_check(&cupti, result, kinds[i].doing, why));
        }
        warn_on_error(result, kinds[i].doing);
    }
    return STATUS_OK;
}

/* Frameworks make these calls around every launch, and no metric counts them. */
static void mute_chatter(CUpti_SubscriberHandle subscriber) {
    static const struct {
        CUpti_CallbackDomain domain;
        CUpti_CallbackId id;
    } calls[] = {
        {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaGetDevice_v3020},
        {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaGetLastError_v3020},
        {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuCtxGetCurrent},
        {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxGetState},
        {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuKernelGetAttribute},
    };
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        cupti_api_switch *record = calls[i].domain == CUPTI_CB_DOMAIN_RUNTIME_API
                                       ? cupti.ActivityEnableRuntimeApi
                                       : cupti.ActivityEnableDriverApi;
        if (record) {
            record(calls[i].id, 0);
        }
        cupti.EnableCallback(0, subscriber, calls[i].domain, calls[i].id);
    }
}

/* Any call ends an idle spell, and CUPTI need not ask for a buffer to record it. */
static status watch_calls(CUpti_SubscriberHandle subscriber, failure *why) {
    TRY(cupti_check(&cupti, cupti.EnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API),
                    "report runtime calls", why));
    return cupti_check(&cupti, cupti.EnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API),
                       "report driver calls", why);
}

static struct timespec deadline_in(clockid_t clock, int64_t ns) {
    struct timespec time;
    clock_gettime(clock, &time);
    ns += time.tv_nsec;
    return (struct timespec){time.tv_sec + ns / NS_PER_SECOND, ns % NS_PER_SECOND};
}

void cupti_session_flush(void) {
    if (running && !failed) {
        pthread_mutex_lock(&flushing);
        cupti_buffers_flush();
        pthread_mutex_unlock(&flushing);
    }
}

/* CUPTI's own period delivers only full buffers, and many workers never run their exit handlers. */
static void *flush_periodically(void *unused) {
    for (;;) {
        struct timespec deadline = deadline_in(CLOCK_MONOTONIC, FLUSH_PERIOD_NS);
        if (sem_clockwait(&stop_flushing, CLOCK_MONOTONIC, &deadline) == 0 || failed) {
            return unused;
        }
        cupti_session_flush();
    }
}

static status start_flusher(failure *why) {
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    sem_init(&stop_flushing, 0, 0);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int error = pthread_create(&flusher, NULL, flush_periodically, NULL);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (error != 0) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot start a thread: %s", strerror(error));
    }
    pthread_setname_np(flusher, "kgate-flush");
    return STATUS_OK;
}

static void after_fork_in_child(void) {
    running = false;
    cupti_buffers_disown();
}

static void note_version(void) {
    failure line;
    failure_set(&line, "%u, %s", cupti.version, cupti.library.path);
    spool_note(SPOOL_CUPTI, line.message);
    if (!is_known_version()) {
        failure_set(&line,
                    "CUPTI version %u is not from CUDA 12.4 to 13, so its records may be "
                    "misread",
                    cupti.version);
        spool_note(SPOOL_WARNING, line.message);
    }
    if (cupti.version == CUPTI_OF_13_0_0) {
        spool_note(SPOOL_WARNING, "the CUPTI of CUDA 13.0.0 can crash the program in a flush; "
                                  "NVIDIA fixed that in 13.0 Update 1");
    }
}

/* The subscription claims CUPTI. The clock and the attributes must precede every kind. */
status cupti_session_start(failure *why) {
    if (atomic_exchange(&attempted, true)) {
        return FAIL(why, STATUS_UNAVAILABLE,
                    "CUPTI was started before, here or in a parent process");
    }
    TRY(cupti_load(&cupti, why));
    CUpti_SubscriberHandle subscriber = NULL;
    TRY(cupti_check(&cupti, cupti.Subscribe(&subscriber, on_callback, NULL), "start", why));
    pthread_atfork(NULL, NULL, after_fork_in_child);
    warn_on_error(cupti.EnableDomain(1, subscriber, CUPTI_CB_DOMAIN_STATE), "report its failures");
    TRY(cupti_check(&cupti, cupti.SetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM),
                    "use the system's thread ids", why));
    TRY(share_clock(why));
    /* Should this fail, CUPTI merely zeroes each buffer again. */
    uint8_t zeroed = 1;
    size_t attribute_bytes = sizeof zeroed;
    cupti.ActivitySetAttribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &attribute_bytes,
                               &zeroed);
    TRY(cupti_check(&cupti, cupti_buffers_register(&cupti), "take our buffers", why));
    TRY(enable_kinds(why));
    TRY(watch_calls(subscriber, why));
    mute_chatter(subscriber);
    TRY(start_flusher(why));
    note_version();
    running = true;
    return STATUS_OK;
}

void cupti_session_stop(void) {
    if (!atomic_exchange(&running, false)) {
        return;
    }
    sem_post(&stop_flushing);
    struct timespec deadline = deadline_in(CLOCK_REALTIME, LONGEST_JOIN_SECONDS * NS_PER_SECOND);
    if (pthread_timedjoin_np(flusher, NULL, &deadline) != 0) {
        cupti_buffers_give_up("CUPTI hung in a flush");
    } else if (!failed) {
        cupti_buffers_drain();
    }
}
