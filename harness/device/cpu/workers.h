/* The CPU device's threads. */
#ifndef KGATE_DEVICE_CPU_WORKERS_H
#define KGATE_DEVICE_CPU_WORKERS_H

#include "base/status.h"

typedef struct worker_pool worker_pool;

/* Runs items [first, end). `worker` is below workers_count(), and is always the same thread. */
typedef void worker_task(void *work, int64_t first, int64_t end, int worker);

/* One thread for each core that the process may use, or $KGATE_CPU_THREADS. */
status workers_start(worker_pool **workers, failure *why);
void workers_stop(worker_pool *workers);
int workers_count(const worker_pool *workers);
/* Runs `count` items and waits. Up to `grain` items are not worth waking a thread for. */
void workers_run(worker_pool *workers, worker_task *task, void *work, int64_t count, int64_t grain);

#endif
