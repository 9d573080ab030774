#include "device/cpu/workers.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"

enum { MOST_WORKERS = 64, CHUNKS_PER_WORKER = 8, LINGER_NS = 100000 };

struct worker_pool {
    pthread_mutex_t lock;
    pthread_cond_t posted, finished;
    pthread_t threads[MOST_WORKERS];
    int count;
    atomic_int numbered;
    /* The job. A thread joins only while it is open, so the caller never waits for a slow wake. */
    _Atomic uint64_t generation, busy;
    bool open, stopping;
    worker_task *task;
    void *work;
    int64_t items, chunk;
    _Atomic int64_t next;
};

static void take_chunks(worker_pool *workers, int worker) {
    int64_t first;
    while ((first = atomic_fetch_add(&workers->next, workers->chunk)) < workers->items) {
        int64_t end = first + workers->chunk;
        workers->task(workers->work, first, end < workers->items ? end : workers->items, worker);
    }
}

/* Waking a sleeper takes as long as a short kernel, so a thread first looks on for a moment. */
static void linger_until(const _Atomic uint64_t *value, uint64_t awaited) {
    for (int64_t end = clock_now_ns() + LINGER_NS; *value != awaited && clock_now_ns() < end;) {
        sched_yield();
    }
}

static void *serve(void *argument) {
    worker_pool *workers = argument;
    int worker = atomic_fetch_add(&workers->numbered, 1) + 1;
    uint64_t served = 0;
    pthread_mutex_lock(&workers->lock);
    while (!workers->stopping) {
        if (!workers->open || workers->generation == served) {
            pthread_cond_wait(&workers->posted, &workers->lock);
            continue;
        }
        served = workers->generation;
        workers->busy++;
        pthread_mutex_unlock(&workers->lock);
        take_chunks(workers, worker);
        pthread_mutex_lock(&workers->lock);
        if (--workers->busy == 0) {
            pthread_cond_signal(&workers->finished);
        }
        pthread_mutex_unlock(&workers->lock);
        linger_until(&workers->generation, served + 1);
        pthread_mutex_lock(&workers->lock);
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

static status wanted_threads(int64_t *wanted, failure *why) {
    const char *given = getenv("KGATE_CPU_THREADS");
    if (given && *given) {
        if (!string_to_integer(given, wanted) || *wanted < 1 || *wanted > MOST_WORKERS) {
            return FAIL(why, STATUS_BAD_INPUT, "KGATE_CPU_THREADS must be from 1 to %d, not '%s'",
                        MOST_WORKERS, given);
        }
        return STATUS_OK;
    }
    cpu_set_t cores;
    *wanted = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return STATUS_OK;
}

status workers_start(worker_pool **workers, failure *why) {
    int64_t wanted;
    TRY(wanted_threads(&wanted, why));
    worker_pool *started = calloc(1, sizeof *started);
    if (!started) {
        return FAIL_MEMORY(why);
    }
    pthread_mutex_init(&started->lock, NULL);
    pthread_cond_init(&started->posted, NULL);
    pthread_cond_init(&started->finished, NULL);
    /* The caller is worker 0. A thread that cannot start only makes the device slower. */
    started->count = 1;
    while (started->count < wanted && started->count < MOST_WORKERS &&
           pthread_create(&started->threads[started->count], NULL, serve, started) == 0) {
        started->count++;
    }
    *workers = started;
    return STATUS_OK;
}

void workers_stop(worker_pool *workers) {
    if (!workers) {
        return;
    }
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    pthread_cond_broadcast(&workers->posted);
    pthread_mutex_unlock(&workers->lock);
    for (int i = 1; i < workers->count; i++) {
        pthread_join(workers->threads[i], NULL);
    }
    free(workers);
}

int workers_count(const worker_pool *workers) {
    return workers->count;
}

void workers_run(worker_pool *workers, worker_task *task, void *work, int64_t count,
                 int64_t grain) {
    if (count <= grain || count == 1 || workers->count == 1) {
        task(work, 0, count, 0);
        return;
    }
    pthread_mutex_lock(&workers->lock);
    workers->task = task;
    workers->work = work;
    workers->items = count;
    workers->chunk = (count - 1) / (workers->count * CHUNKS_PER_WORKER) + 1;
    workers->next = 0;
    workers->generation++;
    workers->open = true;
    pthread_cond_broadcast(&workers->posted);
    pthread_mutex_unlock(&workers->lock);

    take_chunks(workers, 0);
    linger_until(&workers->busy, 0);

    pthread_mutex_lock(&workers->lock);
    workers->open = false;
    while (workers->busy > 0) {
        pthread_cond_wait(&workers->finished, &workers->lock);
    }
    pthread_mutex_unlock(&workers->lock);
}
