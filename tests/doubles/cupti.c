/* A stand-in for libcupti that holds its caller to CUPTI's documented rules. It shows that the
 * collector keeps them, and proves nothing about hardware. */
#include <cupti.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/doubles/cupti_feed.h"

enum { MOST_CALLS = 1024, FIRST_INVENTED_CALL = 900, MOST_BUFFERS = 1024, MOST_KINDS = 128 };

typedef struct {
    uint8_t *bytes;
    size_t size, used;
    bool unfinished;
} held_buffer;

typedef struct {
    char name[64], plain_name[64];
    bool muted, watched;
} call_facts;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pid_t subscriber_process;
static CUpti_CallbackFunc notify;
static CUpti_TimestampCallbackFunc clock_callback;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static bool enabled[MOST_KINDS], any_enabled, system_thread_ids, comes_zeroed, hears_state, forced;
static call_facts calls[2][MOST_CALLS];   /* runtime, then driver */
static held_buffer buffers[MOST_BUFFERS]; /* the last is being filled */
static size_t buffer_count, records, drops;
static atomic_uint last_correlation, current_device;

static void require(bool holds, const char *rule) {
    if (!holds) {
        fprintf(stderr, "CUPTI double: %s\n", rule);
        abort();
    }
}

/* 0 when the switch is absent, and 1 when it has no value. */
static long switch_value(const char *name) {
    const char *switches = getenv("CUPTI_DOUBLE");
    const char *found = switches ? strstr(switches, name) : NULL;
    if (!found) {
        return 0;
    }
    return found[strlen(name)] == '=' ? strtol(found + strlen(name) + 1, NULL, 10) : 1;
}

static void require_subscriber(void) {
    require(subscriber_process != 0, "subscribe first");
    require(subscriber_process == getpid(), "a forked child must not call CUPTI");
}

static void require_setting_up(void) {
    require_subscriber();
    require(!any_enabled, "thread ids, the clock and attributes come before any kind");
}

static uint64_t now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return clock_callback ? clock_callback()
                          : (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

CUptiResult cuptiGetVersion(uint32_t *version) {
    *version = switch_value("version") ? (uint32_t)switch_value("version") : CUPTI_API_VERSION;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str) {
    *str = result == CUPTI_SUCCESS ? "CUPTI_SUCCESS" : "CUPTI_ERROR";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp) {
    *timestamp = now_ns();
    return CUPTI_SUCCESS;
}

static call_facts *facts_of(CUpti_CallbackDomain domain, uint32_t id) {
    require(id < MOST_CALLS, "no such callback id");
    return &calls[domain == CUPTI_CB_DOMAIN_DRIVER_API][id];
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name) {
    *name = facts_of(domain, cbid)->name;
    return **name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata) {
    (void)userdata;
    if (subscriber_process != 0 || switch_value("taken")) {
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    }
    subscriber_process = getpid();
    notify = callback;
    *subscriber = (CUpti_SubscriberHandle)&notify;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle subscriber,
                              CUpti_CallbackDomain domain) {
    require(subscriber == (CUpti_SubscriberHandle)&notify, "that is no subscriber");
    hears_state |= enable && domain == CUPTI_CB_DOMAIN_STATE;
    for (uint32_t id = 0; domain != CUPTI_CB_DOMAIN_STATE && id < MOST_CALLS; id++) {
        facts_of(domain, id)->watched = enable;
    }
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid) {
    require(subscriber == (CUpti_SubscriberHandle)&notify, "that is no subscriber");
    facts_of(domain, cbid)->watched = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSetThreadIdType(CUpti_ActivityThreadIdType type) {
    require_setting_up();
    system_thread_ids = type == CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc funcTimestamp) {
    require_setting_up();
    clock_callback = switch_value("no-clock") ? NULL : funcTimestamp;
    return clock_callback ? CUPTI_SUCCESS : CUPTI_ERROR_UNKNOWN;
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute attr, size_t *valueSize,
                                      void *value) {
    require_setting_up();
    if (attr == CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER) {
        require(*valueSize == sizeof(uint8_t), "that attribute is one byte");
        comes_zeroed = *(uint8_t *)value;
    }
    return CUPTI_SUCCESS;
}

/* As in CUPTI, a second caller replaces the first in silence. */
CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted) {
    require_subscriber();
    pthread_mutex_lock(&lock);
    request = funcBufferRequested;
    complete = funcBufferCompleted;
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    require_subscriber();
    require(request != NULL, "register the buffer callbacks before any kind");
    require(kind != CUPTI_ACTIVITY_KIND_KERNEL, "KERNEL serialises kernels");
    if (switch_value("refuse") == kind) {
        return CUPTI_ERROR_NOT_COMPATIBLE;
    }
    any_enabled = enabled[kind] = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnableRuntimeApi(CUpti_CallbackId cbid, uint8_t enable) {
    require(enabled[CUPTI_ACTIVITY_KIND_RUNTIME], "enabling the kind later would undo this");
    facts_of(CUPTI_CB_DOMAIN_RUNTIME_API, cbid)->muted = !enable;
    return CUPTI_SUCCESS;
}

static size_t record_bytes(CUpti_ActivityKind kind) {
    switch (kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        return sizeof(CUpti_ActivityKernel9);
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        return sizeof(CUpti_ActivityMemcpy5) + sizeof(uint64_t);
    case CUPTI_ACTIVITY_KIND_MEMSET:
        return sizeof(CUpti_ActivityMemset4);
    case CUPTI_ACTIVITY_KIND_DEVICE:
        return sizeof(CUpti_ActivityDevice4);
    default:
        return sizeof(CUpti_ActivityAPI);
    }
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record) {
    uint8_t *next = *record ? (uint8_t *)*record + record_bytes((*record)->kind) : buffer;
    if (next >= buffer + validBufferSizeBytes) {
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    }
    *record = (CUpti_Activity *)next;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId,
                                              size_t *dropped) {
    require_subscriber();
    require(!context && streamId == 0, "only the global queue counts drops");
    pthread_mutex_lock(&lock);
    *dropped = drops;
    drops = 0;
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

/* Device work keeps its end, negated, until it is finished: a forced flush shows it as 0. */
static void settle(held_buffer *held, bool finished) {
    CUpti_Activity *record = NULL;
    while (cuptiActivityGetNextRecord(held->bytes, held->used, &record) == CUPTI_SUCCESS) {
        _Static_assert(
            offsetof(CUpti_ActivityKernel9, end) == offsetof(CUpti_ActivityMemcpy5, end) &&
                offsetof(CUpti_ActivityKernel9, end) == offsetof(CUpti_ActivityMemset4, end),
            "all device work has its times in one place");
        CUpti_ActivityMemset4 *work = (CUpti_ActivityMemset4 *)record;
        bool on_device = record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL ||
                         record->kind == CUPTI_ACTIVITY_KIND_MEMCPY ||
                         record->kind == CUPTI_ACTIVITY_KIND_MEMSET;
        if (on_device && (int64_t)work->end < 0) {
            work->start = finished ? work->start : 0;
            work->end = finished ? -work->end : 0;
        }
    }
    held->unfinished = false;
}

static void deliver(bool all) {
    size_t kept = 0;
    for (size_t i = 0; i < buffer_count; i++) {
        bool spare = buffers[i].used == 0 && switch_value("keeps-spare");
        if ((buffers[i].unfinished || spare) && !all) {
            buffers[kept++] = buffers[i];
            continue;
        }
        settle(&buffers[i], false);
        complete(NULL, 0, buffers[i].bytes, buffers[i].size, buffers[i].used);
    }
    buffer_count = kept;
}

static held_buffer *buffer_with_room(size_t bytes) {
    held_buffer *last = buffer_count > 0 ? &buffers[buffer_count - 1] : NULL;
    if (last && last->size - last->used >= bytes) {
        return last;
    }
    deliver(false);
    require(buffer_count < MOST_BUFFERS, "too much work without a wait");
    held_buffer fresh = {0};
    size_t most_records = 1;
    request(&fresh.bytes, &fresh.size, &most_records);
    require(fresh.bytes && (uintptr_t)fresh.bytes % 8 == 0, "a buffer must be 8-byte aligned");
    require(most_records == 0 && fresh.size >= bytes, "a buffer must take any number of records");
    require(!comes_zeroed || !(fresh.bytes[0] | fresh.bytes[fresh.size - 1]), "zero each buffer");
    buffers[buffer_count] = fresh;
    return &buffers[buffer_count++];
}

CUptiResult cuptiActivityFlushAll(uint32_t flag) {
    require_subscriber();
    pthread_mutex_lock(&lock);
    require(!forced, "a forced flush must be the last");
    forced = flag & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED;
    deliver(forced);
    if (!forced && switch_value("-spare")) {
        buffer_with_room(1);
    }
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

static void fail_fatally(void) {
    CUpti_StateData state = {.notification = {CUPTI_ERROR_HARDWARE, "a planted failure"}};
    memset(enabled, 0, sizeof enabled);
    buffer_count = 0;
    if (hears_state) {
        notify(NULL, CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR, &state);
    }
}

static void add(const void *record, bool finished) {
    CUpti_ActivityKind kind = ((const CUpti_Activity *)record)->kind;
    if (subscriber_process != getpid()) {
        return;
    }
    pthread_mutex_lock(&lock);
    size_t drop_period = (size_t)switch_value("drop");
    if (enabled[kind] && ++records == (size_t)switch_value("fatal")) {
        fail_fatally();
    } else if (enabled[kind] && drop_period > 0 && records % drop_period == 0) {
        drops++;
    } else if (enabled[kind]) {
        held_buffer *into = buffer_with_room(record_bytes(kind));
        memcpy(into->bytes + into->used, record, record_bytes(kind));
        into->used += record_bytes(kind);
        into->unfinished |= !finished;
    }
    pthread_mutex_unlock(&lock);
}

static void inject(void) {
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path && *path ? dlopen(path, RTLD_NOW) : NULL;
    int (*initialize)(void) = NULL;
    *(void **)&initialize = library ? dlsym(library, "InitializeInjection") : NULL;
    require(!initialize || initialize() == 1, "InitializeInjection must return 1");
    add(&(CUpti_ActivityDevice4){CUPTI_ACTIVITY_KIND_DEVICE, .name = "Test double",
                                 .isCudaVisible = 1},
        true);
}

void cupti_feed_initialize(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, inject);
}

/* The calls that the collector knows by id have their real ones. */
static uint32_t real_id(const char *name) {
    static const struct {
        const char *name;
        uint32_t id;
    } real[] = {
        {"cudaLaunchKernel", CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000},
        {"cudaGraphLaunch", CUPTI_RUNTIME_TRACE_CBID_cudaGraphLaunch_v10000},
        {"cudaDeviceReset", CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020},
        {"cudaGetDevice", CUPTI_RUNTIME_TRACE_CBID_cudaGetDevice_v3020},
        {"cuLaunchKernel", CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel},
    };
    for (size_t i = 0; i < sizeof real / sizeof *real; i++) {
        if (strcmp(name, real[i].name) == 0) {
            return real[i].id;
        }
    }
    return 0;
}

static uint32_t find_call(const char *name, bool driver) {
    pthread_mutex_lock(&lock);
    uint32_t id = real_id(name) ? real_id(name) : FIRST_INVENTED_CALL;
    while (calls[driver][id].name[0] && strcmp(calls[driver][id].plain_name, name) != 0) {
        require(++id < MOST_CALLS, "too many different calls");
    }
    call_facts *facts = &calls[driver][id];
    if (!facts->name[0]) {
        snprintf(facts->plain_name, sizeof facts->plain_name, "%s", name);
        snprintf(facts->name, sizeof facts->name, "%s%s", name, driver ? "" : "_ptsz_v7000");
    }
    pthread_mutex_unlock(&lock);
    return id;
}

static void call_back(cupti_feed_call call, CUpti_ApiCallbackSite site) {
    if (calls[call.driver][call.callback_id].watched) {
        CUpti_CallbackData data = {.callbackSite = site, .correlationId = call.correlation};
        notify(NULL, call.driver ? CUPTI_CB_DOMAIN_DRIVER_API : CUPTI_CB_DOMAIN_RUNTIME_API,
               call.callback_id, &data);
    }
}

cupti_feed_call cupti_feed_begin(const char *name) {
    bool driver = !strstr(name, "cuda");
    cupti_feed_call call = {++last_correlation, find_call(name, driver), driver, now_ns()};
    call_back(call, CUPTI_API_ENTER);
    return call;
}

void cupti_feed_end(cupti_feed_call call) {
    CUpti_ActivityAPI record = {
        .kind = call.driver ? CUPTI_ACTIVITY_KIND_DRIVER : CUPTI_ACTIVITY_KIND_RUNTIME,
        .cbid = call.callback_id,
        .start = call.start_ns,
        .end = now_ns(),
        .processId = (uint32_t)getpid(),
        .threadId = system_thread_ids ? (uint32_t)gettid() : (uint32_t)pthread_self(),
        .correlationId = call.correlation,
    };
    if (!calls[call.driver][call.callback_id].muted) {
        add(&record, true);
    }
    call_back(call, CUPTI_API_EXIT);
}

void cupti_feed_set_device(uint32_t device) {
    current_device = device;
}

#define WORK(activity_kind, call, stream)                                                          \
    .kind = CUPTI_ACTIVITY_KIND_##activity_kind, .start = (call).start_ns, .end = -now_ns(),       \
    .deviceId = current_device, .streamId = stream, .correlationId = (call).correlation

/* CUPTI owns its names, so the caller's may be gone by the time of the flush. */
static const char *keep(const char *name) {
    static char *names[4096];
    pthread_mutex_lock(&lock);
    size_t at = 0;
    while (names[at] && strcmp(names[at], name) != 0) {
        require(++at < sizeof names / sizeof *names, "too many different kernels");
    }
    names[at] = names[at] ? names[at] : strdup(name);
    pthread_mutex_unlock(&lock);
    return names[at];
}

void cupti_feed_kernel(cupti_feed_call call, uint32_t stream, const char *name) {
    add(&(CUpti_ActivityKernel9){WORK(CONCURRENT_KERNEL, call, stream), .name = keep(name)}, false);
}

void cupti_feed_memset(cupti_feed_call call, uint32_t stream, uint64_t bytes) {
    add(&(CUpti_ActivityMemset4){WORK(MEMSET, call, stream), .bytes = bytes}, false);
}

void cupti_feed_copy(cupti_feed_call call, uint32_t stream, cupti_feed_memory from,
                     cupti_feed_memory to, uint64_t bytes) {
    static const uint8_t directions[2][2] = {
        {CUPTI_ACTIVITY_MEMCPY_KIND_HTOH, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD},
        {CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, CUPTI_ACTIVITY_MEMCPY_KIND_DTOD},
    };
    struct {
        CUpti_ActivityMemcpy5 copy;
        uint64_t count;
    } record = {{WORK(MEMCPY, call, stream), .bytes = bytes, .srcKind = (uint8_t)from,
                 .dstKind = (uint8_t)to,
                 .copyKind = directions[from == CUPTI_FEED_DEVICE][to == CUPTI_FEED_DEVICE],
                 .runtimeCorrelationId = call.driver ? 0 : call.correlation},
                1};
    add(&record, false);
}

void cupti_feed_wait(void) {
    if (subscriber_process != getpid()) {
        return;
    }
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < buffer_count; i++) {
        if (buffers[i].unfinished) {
            settle(&buffers[i], true);
        }
    }
    pthread_mutex_unlock(&lock);
}
