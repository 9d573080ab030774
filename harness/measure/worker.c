#include "measure/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/process.h"

#if KG_ADDRESS_SANITIZER
#include <sanitizer/lsan_interface.h>
#endif

enum { WATCH_INTERVAL_MS = 200 };

void *worker_memory_create(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void worker_memory_destroy(void *memory, size_t bytes) {
    if (memory) {
        munmap(memory, bytes);
    }
}

void worker_step(worker_progress *progress, int variant, const char *format, ...) {
    va_list values;
    va_start(values, format);
    /* The last byte stays 0, since the parent reads this at any moment. */
    vsnprintf(progress->activity, sizeof progress->activity - 1, format, values);
    va_end(values);
    progress->variant = variant;
    progress->steps++;
}

static _Noreturn void be_child(worker_body *body, void *context, worker_progress *progress,
                               pid_t parent) {
    interrupt_release();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* What a suite prints must not end up inside the command's JSON. */
    dup2(STDERR_FILENO, STDOUT_FILENO);
    if (getppid() == parent) {
        progress->outcome = body(context, &progress->why);
        fflush(NULL);
#if KG_ADDRESS_SANITIZER
        __lsan_do_leak_check();
#endif
        progress->finished = true;
    }
    _exit(0);
}

/* Waits for the child's end. Kills it, and returns false, on a hang or an interrupt. */
static bool await(pid_t child, int lifeline, const worker_progress *progress,
                  const worker_watch *watch, int *wait_status) {
    int64_t steps = -1;
    int64_t step_start_ns = 0;
    struct pollfd hang_up = {.fd = lifeline, .events = POLLIN};
    while (waitpid(child, wait_status, WNOHANG) == 0) {
        if (progress->steps != steps) {
            steps = progress->steps;
            step_start_ns = clock_now_ns();
        }
        double waited_s = (double)(clock_now_ns() - step_start_ns) / NS_PER_SECOND;
        if (interrupt_signal() || waited_s > watch->timeout_s) {
            kill(child, SIGKILL);
            while (waitpid(child, wait_status, 0) < 0 && errno == EINTR) {
            }
            return false;
        }
        /* The pipe closes a moment before the child can be reaped. */
        if (poll(&hang_up, 1, hang_up.fd < 0 ? 1 : WATCH_INTERVAL_MS) > 0) {
            hang_up.fd = -1;
        } else if (watch->show && hang_up.fd >= 0) {
            watch->show(progress->activity);
        }
    }
    return true;
}

static status explain_end(const worker_progress *progress, int wait_status, failure *why) {
    if (progress->finished) {
        *why = progress->why;
        return progress->outcome;
    }
    text end = {0};
    process_describe_end(wait_status, &end);
    bool killed = WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGKILL;
    failure_set(why, "crashed while %s: it %s%s", progress->activity, text_string(&end),
                killed ? ", perhaps for lack of memory" : "");
    text_free(&end);
    return STATUS_UNAVAILABLE;
}

status worker_run(worker_body *body, void *context, worker_progress *progress,
                  const worker_watch *watch, failure *why) {
    TRY(interrupt_check(why));
    progress->finished = false;
    worker_step(progress, NO_VARIANT, "starting");
    int lifeline[2];
    if (pipe2(lifeline, O_CLOEXEC) != 0) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot make a pipe: %s", strerror(errno));
    }
    fflush(NULL);
    /* A parent that ignores SIGCHLD passes that on, and the child's status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0) {
        be_child(body, context, progress, parent);
    }
    int fork_error = errno;
    close(lifeline[1]);
    int wait_status = 0;
    bool ended = child > 0 && await(child, lifeline[0], progress, watch, &wait_status);
    close(lifeline[0]);
    if (child < 0) {
        return FAIL(why, STATUS_UNAVAILABLE, "cannot start a process: %s", strerror(fork_error));
    }
    TRY(interrupt_check(why));
    if (!ended) {
        return FAIL(why, STATUS_UNAVAILABLE, "hung while %s: no progress for %g s (see --timeout)",
                    progress->activity, watch->timeout_s);
    }
    return explain_end(progress, wait_status, why);
}
