/* Suite code runs in a child process, so that a crash or a hang costs only that child, and so that
 * the harness itself never starts CUDA or CUPTI. The child leaves its results in shared memory. */
#ifndef KGATE_MEASURE_WORKER_H
#define KGATE_MEASURE_WORKER_H

#include "base/status.h"

#define NO_VARIANT (-1)

/* What the child is doing. Its parent watches it. */
typedef struct {
    _Atomic int64_t steps;
    int variant; /* the one whose code is running */
    char activity[160];
    bool finished;
    status outcome;
    failure why;
} worker_progress;

typedef status worker_body(void *context, failure *why);

typedef struct {
    double timeout_s; /* for one step */
    /* Optional: called a few times a second with the child's activity. */
    void (*show)(const char *activity);
} worker_watch;

/* Zeroed memory that children share. NULL when there is none. */
void *worker_memory_create(size_t bytes);
void worker_memory_destroy(void *memory, size_t bytes);

/* Returns the body's status, or STATUS_UNAVAILABLE if the child crashed, hung or was interrupted.
 * `progress` must lie in shared memory. */
status worker_run(worker_body *body, void *context, worker_progress *progress,
                  const worker_watch *watch, failure *why);
/* In the child: a step begins, and the timeout with it. */
void worker_step(worker_progress *progress, int variant, const char *format, ...) KG_PRINTF(3, 4);

#endif
