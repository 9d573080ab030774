/* Programs that stay alive and take one step when asked. Each talks in lines, over two named pipes:
 *
 *     $KGATE_AB_REPLIES    $KGATE_AB_REQUESTS
 *     ready
 *                          step
 *     done [NANOSECONDS]
 *                          stop
 *
 * Without a time of the program's own, a step lasts from the request to the reply. */
#ifndef KGATE_AB_STEPS_H
#define KGATE_AB_STEPS_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/files.h"
#include "trace/trace.h"

#define STEP_RANGE "ab-step"

/* A zeroed one is closed. */
typedef struct {
    bool is_open;
    int requests, replies;
    file_path request_path, reply_path;
    char line[64]; /* as much of the next reply as has come */
    size_t length;
    bool ready, stepping;
    int64_t began_ns, ended_ns; /* of the last step */
    double time_ns;
} step_channel;

/* The pipes are named `stem`.requests and .replies. The caller closes it, also after a failure. */
status channel_open(const char *stem, step_channel *channel, failure *why);
/* Appends the shell commands that tell a program of the pipes. */
void channel_append_exports(const step_channel *channel, text *script);
void channel_ask_step(step_channel *channel);
void channel_ask_stop(step_channel *channel);
/* Whether the program has yet to say "ready", or "done". */
bool channel_is_busy(const step_channel *channel);
/* Waits a moment for that. Any other reply is bad input. */
status channel_listen(step_channel *channel, failure *why);
void channel_close(step_channel *channel);

enum { DRIVEN_STEPS = 3 };

/* Takes a program through some steps and stops it, while the caller waits for its end. */
typedef struct {
    step_channel *channel;
    int64_t warmups, steps; /* at most DRIVEN_STEPS after the warm-up */
    int64_t taken;
    int64_t began_ns[DRIVEN_STEPS], ended_ns[DRIVEN_STEPS];
    failure fault;
    atomic_bool over;
    pthread_t thread;
} step_driver;

/* Set the first three, and zero the rest. */
status driver_start(step_driver *driver, failure *why);
/* Once the program has ended. Fails unless it took every step. */
status driver_finish(step_driver *driver, failure *why);
/* Puts the steps in the program's trace, as STEP_RANGE in each process that made CUDA calls. */
status driver_mark_steps(const step_driver *driver, event_trace *trace, failure *why);

#endif
