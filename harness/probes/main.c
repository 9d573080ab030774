/* kgate-probes: runs each probe in a process of its own, and goes on after a failure. This process
 * never starts CUDA, which would not survive the fork. */
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "base/units.h"
#include "probes/probe.h"

static const char usage[] =
    "usage: kgate-probes [OPTION...] [PROBE...]\n"
    "Checks what kgate assumes of GPU 0, its driver and its libraries.\n"
    "  --out FOLDER     save cuDNN's description of the GPU there\n"
    "  --drift SECONDS  how long P5 lets the clocks drift (60)\n"
    "  --quick          fewer launches and shorter spins\n"
    "  --untimed        print times without judging them, for a busy machine\n"
    "Exit status: 0 all passed or were skipped, 1 one failed, 2 bad usage, 3 no GPU.\n";

typedef struct {
    const char *name, *title;
    probe_function *run;
    int limit_seconds;
} probe_entry;

static const probe_entry probes[] = {
    {"P1", "every library starts", probe_load, 90},
    {"P2", "one record for each launch", probe_launch, 30},
    {"P3", "kernels join their calls", probe_correlation, 30},
    {"P4", "copies and memsets", probe_copies, 30},
    {"P5", "clocks and threads", probe_clocks, 30},
    {"P6", "which calls wait", probe_waits, 30},
    {"P7", "CUDA graphs", probe_graph, 30},
    {"P8", "matrix products", probe_gemm, 60},
    {"P9", "convolutions", probe_conv, 60},
    {"P10", "timing and the cost of tracing", probe_overhead, 30},
    {"P11", "exits, forks and floods under injection", probe_exits, 120},
    {"P12", "PyTorch under injection", probe_pytorch, 120},
    {"P13", "torch.profiler under injection", probe_clash, 60},
    {"P14", "a hidden GPU", probe_no_device, 30},
};

typedef enum { PASSED = 0, FAILED = 1, SKIPPED = 77 } probe_end;

/* Static, so that what a probe leaves to the end of its process is still reachable then. */
static probe state;

static probe_end run_here(probe_function *run) {
    failure why = {{0}};
    if (run(&state, &why) != STATUS_OK) {
        printf("  FAIL  %s\n", why.message);
        return FAILED;
    }
    return state.failures ? FAILED : state.skipped ? SKIPPED : PASSED;
}

static probe_end await(pid_t child, int64_t limit_seconds) {
    int64_t deadline_ns = clock_now_ns() + limit_seconds * NS_PER_SECOND;
    siginfo_t info = {0};
    /* Left unreaped, the child keeps its group's number from being used again. */
    while (waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && !info.si_pid &&
           !interrupt_signal() && clock_now_ns() < deadline_ns) {
        usleep(5000);
    }
    int ended = 0;
    kill(-child, SIGKILL);
    waitpid(child, &ended, 0);
    int code = WIFEXITED(ended) ? WEXITSTATUS(ended) : -1;
    if (code == PASSED || code == FAILED || code == SKIPPED) {
        return (probe_end)code;
    }
    text how = {0};
    process_describe_end(ended, &how);
    printf("  FAIL  its process %s\n", info.si_pid ? text_string(&how) : "was stopped unfinished");
    text_free(&how);
    return FAILED;
}

static probe_end run_apart(probe_function *run, int64_t limit_seconds) {
    static file_path scratch;
    failure why;
    if (folder_create_temporary(&scratch, &why) != STATUS_OK) {
        printf("  FAIL  %s\n", why.message);
        return FAILED;
    }
    state.scratch = scratch.string;
    pid_t child = fork();
    if (child == 0) {
        setpgid(0, 0);
        interrupt_release();
        exit((int)run_here(run));
    }
    probe_end end = FAILED;
    if (child > 0) {
        setpgid(child, child);
        end = await(child, limit_seconds);
    }
    folder_discard(scratch.string);
    return end;
}

static status find_gpu(probe *p, failure *why) {
    int count = 0;
    if (cuda_count_devices(&count, why) != STATUS_OK) {
        fprintf(stderr, "kgate-probes: %s\n", why->message);
        p->skipped = true;
    }
    return STATUS_OK;
}

static status run_chosen(const bool *chosen) {
    int counts[] = {[PASSED] = 0, [FAILED] = 0, [SKIPPED] = 0};
    interrupt_catch();
    if (run_apart(find_gpu, 60) != PASSED) {
        return STATUS_UNAVAILABLE;
    }
    for (size_t i = 0; i < COUNT_OF(probes) && !interrupt_signal(); i++) {
        if (chosen[i]) {
            int64_t start_ns = clock_now_ns();
            int64_t idle_seconds = probes[i].run == probe_clocks ? state.options.drift_seconds : 0;
            printf("%s: %s\n", probes[i].name, probes[i].title);
            probe_end end = run_apart(probes[i].run, probes[i].limit_seconds + idle_seconds);
            printf("%s %s in %s\n\n", probes[i].name,
                   end == PASSED    ? "passed"
                   : end == SKIPPED ? "skipped"
                                    : "FAILED",
                   units_duration((double)(clock_now_ns() - start_ns)).string);
            counts[end]++;
        }
    }
    printf("%d passed, %d failed, %d skipped\n", counts[PASSED], counts[FAILED], counts[SKIPPED]);
    return counts[FAILED] ? STATUS_FAILED : STATUS_OK;
}

static status choose(int count, char **names, bool *chosen, failure *why) {
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        chosen[i] = count == 0;
    }
    for (int given = 0; given < count; given++) {
        size_t i = 0;
        while (i < COUNT_OF(probes) && strcasecmp(probes[i].name, names[given]) != 0) {
            i++;
        }
        if (i == COUNT_OF(probes)) {
            return FAIL(why, STATUS_BAD_INPUT, "there is no probe %s; they are P1 to P%zu",
                        names[given], COUNT_OF(probes));
        }
        chosen[i] = true;
    }
    return STATUS_OK;
}

static status run(int count, char **words, failure *why) {
    static const struct option known[] = {
        {"out", required_argument, NULL, 'o'},
        {"drift", required_argument, NULL, 'd'},
        {"worker", required_argument, NULL, 'w'},
        {"quick", no_argument, NULL, 'q'},
        {"untimed", no_argument, NULL, 'u'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    probe_options *options = &state.options;
    const char *worker = NULL;
    const char *drift = "60";
    for (int option; (option = getopt_long(count, words, "", known, NULL)) != -1;) {
        if (option == 'h' || option == '?') {
            fputs(option == 'h' ? usage : "", stdout);
            return option == 'h' ? STATUS_OK : STATUS_BAD_INPUT;
        }
        options->out_folder = option == 'o' ? optarg : options->out_folder;
        options->quick |= option == 'q';
        options->untimed |= option == 'u';
        drift = option == 'd' ? optarg : drift;
        worker = option == 'w' ? optarg : worker;
    }
    if (!string_to_integer(drift, &options->drift_seconds) || options->drift_seconds < 0 ||
        options->drift_seconds > 86400) {
        return FAIL(why, STATUS_BAD_INPUT, "--drift takes whole seconds, from 0 to 86400");
    }
    if (worker) {
        return probe_work(&state, worker, why);
    }
    bool chosen[COUNT_OF(probes)];
    TRY(choose(count - optind, words + optind, chosen, why));
    return run_chosen(chosen);
}

int main(int count, char **words) {
    failure why = {{0}};
    setvbuf(stdout, NULL, _IOLBF, 0);
    status outcome = run(count, words, &why);
    if (outcome != STATUS_OK && why.message[0]) {
        fprintf(stderr, "kgate-probes: %s\n", why.message);
    }
    if (interrupt_signal()) {
        interrupt_release();
        raise(interrupt_signal());
    }
    return (int)outcome;
}
