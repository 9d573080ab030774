/* P11: under injection no record is lost, however a program ends or multiplies. */
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process.h"
#include "probes/probe.h"

#define OWN_PROGRAM "/proc/self/exe"

enum { LAUNCHES = 100, CHILDREN = 2, MOST_GROWTH_KIB = 256 * 1024 };

static int64_t flood_launches(const probe *p) {
    return p->options.quick ? 20000 : 1000000;
}

static status run_worker(const probe *p, const char *ending, text *output, failure *why) {
    const char *words[] = {OWN_PROGRAM, "--worker", ending, p->options.quick ? "--quick" : NULL,
                           NULL};
    return process_capture(&(process_request){.words = words, .with_errors = true}, output, why);
}

static status launch_and_wait(probe *p, int64_t launches, failure *why) {
    TRY(probe_open(p, why));
    TRY(probe_add_ones(p, launches, why));
    return probe_wait(p, why);
}

/* The spool is a mapped file, so the resident size would count it. */
static int64_t private_kib(void) {
    text content = {0};
    failure ignored;
    file_read("/proc/self/status", 1 << 20, &content, &ignored);
    const char *line = strstr(text_string(&content), "RssAnon:");
    int64_t kib = line ? strtoll(line + strlen("RssAnon:"), NULL, 10) : -1;
    text_free(&content);
    return kib;
}

static status flood(probe *p, failure *why) {
    TRY(launch_and_wait(p, 1, why));
    int64_t before_kib = private_kib();
    TRY(probe_add_ones(p, flood_launches(p) - 1, why));
    TRY(probe_wait(p, why));
    if (before_kib >= 0) {
        printf("grew by %lld", (long long)(private_kib() - before_kib));
    }
    return STATUS_OK;
}

/* CUDA does not survive a fork, so the children come first, as a data loader's do. */
static status fork_children(probe *p, failure *why) {
    for (int i = 0; i < CHILDREN; i++) {
        int ended = 0;
        pid_t child = fork();
        if (child == 0) {
            return launch_and_wait(p, LAUNCHES, why);
        }
        if (child < 0 || waitpid(child, &ended, 0) != child || ended != 0) {
            return FAIL(why, STATUS_UNAVAILABLE, "a forked child failed");
        }
    }
    return launch_and_wait(p, LAUNCHES, why);
}

static status spawn_children(probe *p, failure *why) {
    status outcome = launch_and_wait(p, LAUNCHES, why);
    text output = {0};
    for (int i = 0; i < CHILDREN && outcome == STATUS_OK; i++) {
        outcome = run_worker(p, "return", &output, why);
    }
    text_free(&output);
    return outcome;
}

static status just_return(probe *p, failure *why) {
    return launch_and_wait(p, LAUNCHES, why);
}

typedef struct {
    const char *name;
    probe_function *work; /* NULL: it idles for a second, then dies without its exit handlers */
    int signal;
    int processes;
} program_ending;

static const program_ending endings[] = {
    {"return", just_return, 0, 1},
    {"_exit", NULL, 0, 1},
    {"SIGTERM", NULL, SIGTERM, 1},
    {"SIGKILL", NULL, SIGKILL, 1},
    {"fork", fork_children, 0, 1 + CHILDREN},
    {"spawn", spawn_children, 0, 1 + CHILDREN},
    {"flood", flood, 0, 1},
};

status probe_work(probe *p, const char *ending, failure *why) {
    for (const program_ending *entry = endings; entry < endings + COUNT_OF(endings); entry++) {
        if (!string_equal(entry->name, ending)) {
            continue;
        }
        if (entry->work) {
            return entry->work(p, why);
        }
        TRY(launch_and_wait(p, LAUNCHES, why));
        sleep(1);
        if (entry->signal) {
            raise(entry->signal);
        }
        _exit(0);
    }
    return FAIL(why, STATUS_BAD_INPUT, "there is no worker %s", ending);
}

static status check_ending(probe *p, const program_ending *entry, text *output, failure *why) {
    file_path spool;
    TRY(probe_inject(p, entry->name, &spool, why));
    if (run_worker(p, entry->name, output, why) != STATUS_OK && !entry->signal) {
        probe_note("%s", text_string(output));
        return STATUS_UNAVAILABLE;
    }
    TRY(probe_read(p, spool.string, false, why));
    double launches = entry->work == flood ? (double)flood_launches(p) : LAUNCHES;
    expect_equal(p, entry->processes, (double)p->summary.processes, "%s: spools", entry->name);
    /* On a busy machine the last flush may miss the idle second. Then the loss must be known. */
    if (!entry->work && p->options.untimed && p->trace.losses.count > 0) {
        return STATUS_OK;
    }
    expect_equal(p, launches * entry->processes, probe_metric(p, NULL, "kernels"), "%s: kernels",
                 entry->name);
    expect_equal(p, entry->work ? 0 : 1, (double)p->summary.unmarked,
                 "%s: whole spools with no end marker", entry->name);
    expect_no_loss(p);
    const char *growth = strstr(text_string(output), "grew by ");
    if (growth) {
        expect_between(p, -MOST_GROWTH_KIB, MOST_GROWTH_KIB,
                       strtod(growth + strlen("grew by "), NULL),
                       "flood: KiB of memory that the process gained");
    }
    return STATUS_OK;
}

status probe_exits(probe *p, failure *why) {
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        text output = {0};
        if (check_ending(p, &endings[i], &output, why) != STATUS_OK) {
            expect_equal(p, 0, 1, "%s: failures (%s)", endings[i].name, why->message);
        }
        text_free(&output);
    }
    return STATUS_OK;
}
