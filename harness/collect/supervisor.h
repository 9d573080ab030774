/* Runs other people's programs. They stay in kgate's process group, so the terminal treats them as
 * it would without kgate. kgate adopts their orphans, so that it can find and stop every worker.
 *
 * Between supervisor_begin() and supervisor_end(), signals are held and only a wait sees them. */
#ifndef KGATE_COLLECT_SUPERVISOR_H
#define KGATE_COLLECT_SUPERVISOR_H

#include <signal.h>

#include "base/status.h"
#include "collect/descendants.h"

#define NO_DEADLINE INT64_MAX

typedef struct {
    const char *const *words;            /* NULL-terminated; the first is looked up on PATH */
    const char *const *environment;      /* optional */
    const char *folder;                  /* optional */
    const char *input, *output, *errors; /* optional files, in place of kgate's own streams */
    bool output_to_errors;
} child_request;

typedef struct {
    pid_t pid;
    bool running;
    int wait_status;
    int64_t started_ns, ended_ns;
} child_process;

typedef struct {
    /* `recipient` is passed every signal. Whatever else runs is `helper`, one at a time. */
    child_process recipient, helper;
    int signal; /* the last that asked kgate to stop, or 0 */
    sigset_t held, previous;
    pid_array strangers; /* children that kgate inherited, such as a shell's >(tee log) */
} supervisor;

/* At most a few years, so that a deadline made from it cannot overflow. */
int64_t supervisor_ns(double seconds);

void supervisor_begin(supervisor *parent);
/* With `obey`, a signal that asked kgate to stop then interrupts it, as interrupt.h says. */
void supervisor_end(supervisor *parent, bool obey);

/* `child` is one of the supervisor's two. A program that cannot be run is bad input. */
status supervisor_start(supervisor *parent, const child_request *request, child_process *child,
                        failure *why);
/* These three return early once a signal has asked kgate to stop; the first two then give false. */
bool supervisor_wait(supervisor *parent, const child_process *child, int64_t deadline_ns);
bool supervisor_wait_for_all(supervisor *parent, int64_t deadline_ns);
void supervisor_sleep(supervisor *parent, int64_t duration_ns);
/* Waits for the recipient, whatever signals come. */
void supervisor_see_out(supervisor *parent);
/* SIGTERM to the recipient and then to all descendants, and SIGKILL after `grace_ns`. */
void supervisor_stop_all(supervisor *parent, int64_t grace_ns);

/* Fails with "WHAT exited with status 2", or the like, unless the child exited with 0. */
status child_check(const child_process *child, const char *what, failure *why);
/* Whether a shell's status says that it could not find or run its command. */
bool child_found_no_command(const child_process *shell);

#endif
