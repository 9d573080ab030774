#include "collect/library/cupti_buffers.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "collect/library/cupti_decoder.h"
#include "collect/library/cupti_dump.h"
#include "collect/library/spool_writer.h"

enum { BUFFER_BYTES = 1024 * 1024, SPARE_BYTES = 64 * 1024, SPARE_COUNT = 16 };

typedef struct lent_buffer {
    struct lent_buffer *next;
    int64_t empty_ns; /* when it was last known to be empty */
    _Alignas(8) uint8_t bytes[BUFFER_BYTES];
} lent_buffer;

/* Everything before `time_ns` is in once `launch` is, and no older record is still out. */
typedef struct {
    int64_t time_ns;
    uint32_t launch;
    bool awaited;
} checkpoint;

static const cupti_functions *cupti;
static const char *dump_folder;
static atomic_bool disowned, driver_started;
static atomic_bool busy; /* since the last flush began */
static atomic_uint last_launch;
static _Thread_local bool flushing; /* what CUPTI does for a flush is no work of the program's */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static lent_buffer *lent;
static uint32_t last_decoded;
static int64_t whole_until_ns = SPOOL_FOR_EVER;

/* These two are the flushing thread's. */
static checkpoint pending;
static int64_t drops_read_ns;

static void publish(int64_t time_ns) {
    if (time_ns != whole_until_ns) {
        whole_until_ns = time_ns;
        spool_set_whole_until(time_ns);
    }
}

static void mark_busy_locked(int64_t now_ns) {
    busy = true;
    publish(now_ns < whole_until_ns ? now_ns : whole_until_ns);
}

void cupti_buffers_note_call(void) {
    if (!busy && !disowned && !flushing) {
        pthread_mutex_lock(&lock);
        mark_busy_locked(clock_now_ns());
        pthread_mutex_unlock(&lock);
    }
}

void cupti_buffers_expect(uint32_t correlation) {
    last_launch = correlation;
    driver_started = true;
    cupti_buffers_note_call();
}

/* Older releases crash on a NULL buffer, so without memory CUPTI gets one that is never read. */
static void lend_spare(uint8_t **buffer, size_t *size) {
    static _Alignas(8) uint8_t spares[SPARE_COUNT][SPARE_BYTES];
    static atomic_uint next;
    *buffer = memset(spares[next++ % SPARE_COUNT], 0, SPARE_BYTES);
    *size = SPARE_BYTES;
    spool_note_loss(1, "of CUPTI's buffers found no memory", clock_now_ns(), SPOOL_FOR_EVER);
}

static void CUPTIAPI lend(uint8_t **buffer, size_t *size, size_t *most_records) {
    *most_records = 0;
    lent_buffer *fresh = calloc(1, sizeof *fresh);
    if (!fresh) {
        lend_spare(buffer, size);
        return;
    }
    *buffer = fresh->bytes;
    *size = sizeof fresh->bytes;
    pthread_mutex_lock(&lock);
    fresh->empty_ns = clock_now_ns();
    fresh->next = lent;
    lent = fresh;
    driver_started = true;
    if (!disowned && !flushing) {
        mark_busy_locked(fresh->empty_ns);
    }
    pthread_mutex_unlock(&lock);
}

static lent_buffer **link_to(const uint8_t *bytes) {
    lent_buffer **link = &lent;
    while (*link && (*link)->bytes != bytes) {
        link = &(*link)->next;
    }
    return link;
}

static void CUPTIAPI take_back(CUcontext context, uint32_t stream, uint8_t *bytes, size_t size,
                               size_t valid_bytes) {
    (void)context, (void)stream, (void)size;
    pthread_mutex_lock(&lock);
    lent_buffer *buffer = *link_to(bytes);
    int64_t empty_ns = buffer ? buffer->empty_ns : 0;
    pthread_mutex_unlock(&lock);
    /* A spare, a parent's, or one that another profiler lent before we came. */
    if (!buffer) {
        return;
    }
    uint32_t latest = 0;
    if (!disowned) {
        latest = cupti_decode(cupti, bytes, valid_bytes, empty_ns);
        if (dump_folder) {
            cupti_dump(cupti, dump_folder, bytes, valid_bytes);
        }
    }
    pthread_mutex_lock(&lock);
    *link_to(bytes) = buffer->next;
    last_decoded = cupti_id_is_later(latest, last_decoded) ? latest : last_decoded;
    pthread_mutex_unlock(&lock);
    free(buffer);
}

CUptiResult cupti_buffers_register(const cupti_functions *functions) {
    const char *folder = getenv(CUPTI_DUMP_VARIABLE);
    dump_folder = folder && *folder ? spool_keep_string(folder) : NULL;
    cupti = functions;
    drops_read_ns = clock_now_ns();
    return cupti->ActivityRegisterCallbacks(lend, take_back);
}

/* Reading the count resets it. */
static void note_drops(void) {
    int64_t since_ns = drops_read_ns;
    drops_read_ns = clock_now_ns();
    size_t dropped = 0;
    if (cupti->ActivityGetNumDroppedRecords(NULL, 0, &dropped) == CUPTI_SUCCESS && dropped > 0) {
        spool_note_loss((int64_t)dropped, "of CUPTI's records were dropped", since_ns,
                        clock_now_ns());
    }
}

/* Buffers are lent zeroed, a record begins with its kind, and no kind is 0. */
static bool is_empty(const lent_buffer *buffer) {
    const void *first_kind = buffer->bytes;
    return __atomic_load_n((const uint32_t *)first_kind, __ATOMIC_ACQUIRE) == 0;
}

/* CUPTI does not promise that a flush returns an empty buffer, so one holds nothing back. */
static int64_t oldest_record_or(int64_t time_ns) {
    int64_t now_ns = clock_now_ns();
    for (lent_buffer *buffer = lent; buffer; buffer = buffer->next) {
        if (is_empty(buffer)) {
            buffer->empty_ns = now_ns;
        } else if (buffer->empty_ns < time_ns) {
            time_ns = buffer->empty_ns;
        }
    }
    return time_ns;
}

void cupti_buffers_flush(void) {
    if (!driver_started) {
        return;
    }
    bool was_busy = atomic_exchange(&busy, false);
    bool fresh_checkpoint = !pending.awaited;
    if (fresh_checkpoint) {
        int64_t now_ns = clock_now_ns();
        pending = (checkpoint){now_ns, last_launch, true};
    }
    flushing = true;
    CUptiResult flushed = cupti->ActivityFlushAll(0);
    note_drops();
    flushing = false;
    pthread_mutex_lock(&lock);
    if (flushed == CUPTI_SUCCESS && !cupti_id_is_later(pending.launch, last_decoded)) {
        pending.awaited = false;
        bool idle = fresh_checkpoint && !was_busy && !busy;
        publish(oldest_record_or(idle ? SPOOL_FOR_EVER : pending.time_ns));
    }
    pthread_mutex_unlock(&lock);
}

void cupti_buffers_give_up(const char *cause) {
    if (disowned) {
        return;
    }
    int64_t now_ns = clock_now_ns();
    pthread_mutex_lock(&lock);
    int64_t since_ns = now_ns < whole_until_ns ? now_ns : whole_until_ns;
    pthread_mutex_unlock(&lock);
    spool_note_loss(0, cause, since_ns, SPOOL_FOR_EVER);
}

void cupti_buffers_drain(void) {
    uint32_t launch = last_launch;
    cupti->ActivityFlushAll(0);
    CUptiResult flushed = cupti->ActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    note_drops();
    pthread_mutex_lock(&lock);
    bool diverted = cupti_id_is_later(launch, last_decoded);
    bool anything_due = diverted || lent;
    pthread_mutex_unlock(&lock);
    failure why;
    if (anything_due && cupti_check(cupti, flushed, "flush its last records", &why) != STATUS_OK) {
        cupti_buffers_give_up(why.message);
    } else if (diverted) {
        cupti_buffers_give_up(
            "the records of its last launches never came: another profiler, such as "
            "torch.profiler, may have taken CUPTI over");
    }
}

void cupti_buffers_disown(void) {
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    disowned = true;
}
