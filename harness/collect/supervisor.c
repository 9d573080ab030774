#include "collect/supervisor.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/process.h"

/* A grandchild's end sends kgate no signal. */
#define POLL_NS (NS_PER_SECOND / 20)
/* A process that is stuck in the GPU driver may outlive even SIGKILL. */
#define LONGEST_KILL_NS (30 * NS_PER_SECOND)

int64_t supervisor_ns(double seconds) {
    return (int64_t)((seconds < 1e8 ? seconds : 1e8) * NS_PER_SECOND);
}

void supervisor_begin(supervisor *parent) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
    *parent = (supervisor){0};
    /* Were it ignored, the children's statuses would be lost. */
    signal(SIGCHLD, SIG_DFL);
    sigemptyset(&parent->held);
    sigaddset(&parent->held, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction action;
        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
            sigaddset(&parent->held, signals[i]);
        }
    }
    sigprocmask(SIG_BLOCK, &parent->held, &parent->previous);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    parent->strangers = descendants_list(&(pid_array){0});
}

void supervisor_end(supervisor *parent, bool obey) {
    ARRAY_FREE(&parent->strangers);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    interrupt_catch();
    if (obey && parent->signal != 0) {
        raise(parent->signal);
    }
    sigprocmask(SIG_SETMASK, &parent->previous, NULL);
}

static void redirect(const child_request *request, posix_spawn_file_actions_t *actions) {
    const int writing = O_WRONLY | O_CREAT | O_TRUNC;
    if (request->input) {
        posix_spawn_file_actions_addopen(actions, STDIN_FILENO, request->input, O_RDONLY, 0);
    }
    if (request->errors) {
        posix_spawn_file_actions_addopen(actions, STDERR_FILENO, request->errors, writing, 0600);
    }
    if (request->output) {
        posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, request->output, writing, 0600);
    } else if (request->output_to_errors) {
        posix_spawn_file_actions_adddup2(actions, STDERR_FILENO, STDOUT_FILENO);
    }
    if (request->folder) {
        posix_spawn_file_actions_addchdir_np(actions, request->folder);
    }
}

status supervisor_start(supervisor *parent, const child_request *request, child_process *child,
                        failure *why) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    redirect(request, &actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &parent->previous);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    fflush(NULL);
    *child = (child_process){.started_ns = clock_now_ns()};
    int error = posix_spawnp(&child->pid, request->words[0], &actions, &attributes,
                             (char *const *)request->words,
                             request->environment ? (char *const *)request->environment : environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        return FAIL(why, STATUS_BAD_INPUT, "cannot run %s: %s", request->words[0], strerror(error));
    }
    child->running = true;
    return STATUS_OK;
}

static void reap(supervisor *parent) {
    int wait_status = 0;
    for (pid_t pid; (pid = waitpid(-1, &wait_status, WNOHANG)) > 0;) {
        bool is_helper = parent->helper.running && pid == parent->helper.pid;
        child_process *child = is_helper ? &parent->helper : &parent->recipient;
        if (child->running && pid == child->pid) {
            child->running = false;
            child->wait_status = wait_status;
            child->ended_ns = clock_now_ns();
        }
    }
}

static void take_signal(supervisor *parent, const siginfo_t *arrival) {
    int number = arrival->si_signo;
    bool for_the_user = number == SIGUSR1 || number == SIGUSR2;
    if (!for_the_user || !parent->recipient.running) {
        parent->signal = number;
    }
    /* The terminal has sent these to the whole group, and a second Ctrl-C often means "abort". */
    bool from_keyboard = arrival->si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
    if (parent->recipient.running && !from_keyboard) {
        kill(parent->recipient.pid, number);
    }
}

/* Until any signal, a child's end or the deadline. */
static void pause_until(supervisor *parent, int64_t deadline_ns) {
    int64_t left_ns = deadline_ns - clock_now_ns();
    left_ns = left_ns < 0 ? 0 : left_ns;
    struct timespec timeout = {left_ns / NS_PER_SECOND, left_ns % NS_PER_SECOND};
    siginfo_t arrival;
    int number =
        sigtimedwait(&parent->held, &arrival, deadline_ns == NO_DEADLINE ? NULL : &timeout);
    if (number > 0 && number != SIGCHLD) {
        take_signal(parent, &arrival);
    }
    reap(parent);
}

bool supervisor_wait(supervisor *parent, const child_process *child, int64_t deadline_ns) {
    while (child->running && parent->signal == 0) {
        pause_until(parent, deadline_ns);
        if (clock_now_ns() >= deadline_ns) {
            break;
        }
    }
    return !child->running && parent->signal == 0;
}

void supervisor_see_out(supervisor *parent) {
    while (parent->recipient.running) {
        pause_until(parent, NO_DEADLINE);
    }
}

void supervisor_sleep(supervisor *parent, int64_t duration_ns) {
    int64_t deadline_ns = clock_now_ns() + duration_ns;
    while (parent->signal == 0 && clock_now_ns() < deadline_ns) {
        pause_until(parent, deadline_ns);
    }
}

/* Signal 0 only counts. The two known children are covered even without /proc. */
static size_t signal_all(supervisor *parent, int number) {
    reap(parent);
    pid_array living = descendants_list(&parent->strangers);
    const child_process *known[] = {&parent->recipient, &parent->helper};
    size_t count = living.count;
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (known[i]->running && !pid_array_has(&living, known[i]->pid)) {
            kill(known[i]->pid, number);
            count++;
        }
    }
    for (size_t i = 0; i < living.count; i++) {
        kill(living.items[i], number);
    }
    ARRAY_FREE(&living);
    return count;
}

static bool pause_briefly(supervisor *parent, int64_t deadline_ns) {
    int64_t now_ns = clock_now_ns();
    if (now_ns >= deadline_ns) {
        return false;
    }
    pause_until(parent, deadline_ns - now_ns < POLL_NS ? deadline_ns : now_ns + POLL_NS);
    return true;
}

bool supervisor_wait_for_all(supervisor *parent, int64_t deadline_ns) {
    while (parent->signal == 0) {
        if (signal_all(parent, 0) == 0) {
            return true;
        }
        if (!pause_briefly(parent, deadline_ns)) {
            break;
        }
    }
    return false;
}

void supervisor_stop_all(supervisor *parent, int64_t grace_ns) {
    int64_t deadline_ns = clock_now_ns() + grace_ns;
    /* A server gets the chance to stop its own workers in its own way. */
    if (parent->recipient.running) {
        int64_t halfway_ns = deadline_ns - grace_ns / 2;
        kill(parent->recipient.pid, SIGTERM);
        while (parent->recipient.running && pause_briefly(parent, halfway_ns)) {
        }
    }
    signal_all(parent, SIGTERM);
    while (signal_all(parent, 0) > 0 && pause_briefly(parent, deadline_ns)) {
    }
    deadline_ns = clock_now_ns() + LONGEST_KILL_NS;
    while (signal_all(parent, SIGKILL) > 0 && pause_briefly(parent, deadline_ns)) {
    }
}

status child_check(const child_process *child, const char *what, failure *why) {
    if (child->wait_status == 0) {
        return STATUS_OK;
    }
    text end = {0};
    process_describe_end(child->wait_status, &end);
    failure_set(why, "%s %s", what, text_string(&end));
    text_free(&end);
    return STATUS_UNAVAILABLE;
}

bool child_found_no_command(const child_process *shell) {
    int code = WIFEXITED(shell->wait_status) ? WEXITSTATUS(shell->wait_status) : 0;
    return code == 126 || code == 127;
}
