/* P5 and P10: the GPU's records and our ranges share one clock, and timing is not fooled. */
#include <math.h>
#include <pthread.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/units.h"
#include "probes/probe.h"

enum { THREADS = 2, SPIN_NS = 10 * NS_PER_MS, SLACK_NS = 50000, COMPARISONS = 20 };

typedef struct {
    probe *p;
    cudaKernel_t kernel;
    const char *range;
    bool pops_first; /* the range ends before the wait */
    cudaStream_t stream;
    pid_t thread;
    status outcome;
    failure why;
} spinner;

static status spin_in_range(spinner *job, failure *why) {
    const dim3 one = {1, 1, 1};
    void *args[] = {&(probe_spin_args){SPIN_NS}};
    TRY(CUDA_CALL(why, cudaSetDevice, 0));
    TRY(CUDA_CALL(why, cudaStreamCreateWithFlags, &job->stream, cudaStreamNonBlocking));
    probe_push(job->p, job->range);
    TRY(CUDA_CALL(why, cudaLaunchKernel, job->kernel, one, one, args, 0, job->stream));
    if (job->pops_first) {
        probe_pop(job->p);
    }
    TRY(CUDA_CALL(why, cudaStreamSynchronize, job->stream));
    if (!job->pops_first) {
        probe_pop(job->p);
    }
    return CUDA_CALL(why, cudaStreamDestroy, job->stream);
}

static void *run_spinner(void *argument) {
    spinner *job = argument;
    job->thread = gettid();
    job->outcome = spin_in_range(job, &job->why);
    return NULL;
}

static status run_together(spinner jobs[THREADS], failure *why) {
    pthread_t threads[THREADS];
    size_t started = 0;
    while (started < THREADS &&
           pthread_create(&threads[started], NULL, run_spinner, &jobs[started]) == 0) {
        started++;
    }
    status outcome = started < THREADS ? FAIL_MEMORY(why) : STATUS_OK;
    for (size_t i = 0; i < started; i++) {
        pthread_join(threads[i], NULL);
        if (jobs[i].outcome != STATUS_OK) {
            outcome = FAIL(why, jobs[i].outcome, "%s", jobs[i].why.message);
        }
    }
    return outcome;
}

static const trace_event *kernel_launched_in(const probe *p, const trace_event *range) {
    for (size_t i = 0; range && i < p->trace.events.count; i++) {
        const trace_event *event = &p->trace.events.items[i];
        const trace_event *call = event->kind == EVENT_KERNEL ? probe_call_of(p, event) : NULL;
        if (call && call->track == range->track && call->start_ns >= range->start_ns &&
            call->end_ns <= range->end_ns) {
            return event;
        }
    }
    return NULL;
}

static void judge_spinner(probe *p, const spinner *job) {
    const trace_event *range = probe_find(p, EVENT_RANGE, job->range);
    const trace_event *kernel = kernel_launched_in(p, range);
    expect_metric(p, job->range, "kernels", 1);
    expect_metric(p, job->range, "host_syncs", job->pops_first ? 0 : 1);
    expect_equal(p, job->thread, kernel ? (double)p->trace.tracks.items[range->track].thread : NAN,
                 "the thread of %s and of a launch inside it", job->range);
    if (!kernel) {
        return;
    }
    expect_time(p, 0.98 * SPIN_NS, 1.02 * SPIN_NS, (double)(kernel->end_ns - kernel->start_ns),
                "the kernel of %s", job->range);
    if (!job->pops_first) {
        double early_ns = (double)(range->start_ns - kernel->start_ns);
        double late_ns = (double)(kernel->end_ns - range->end_ns);
        expect_time(p, 0, SLACK_NS, fmax(0, fmax(early_ns, late_ns)), "its reach beyond the range");
    }
}

status probe_clocks(probe *p, failure *why) {
    spinner rounds[][THREADS] = {
        {{.range = "left"}, {.range = "right"}},
        {{.range = "left, popped early", .pops_first = true}, {.range = "right, beside it"}},
        {{.range = "left, later"}, {.range = "right, later"}},
    };
    cudaKernel_t kernel = NULL;
    TRY(probe_start_tracing(p, why));
    TRY(probe_open(p, why));
    TRY(probe_kernel_handle(&probe_spin_entry, &kernel, why));
    for (size_t round = 0; round < COUNT_OF(rounds); round++) {
        if (round == COUNT_OF(rounds) - 1) {
            probe_note("waiting %lld s for the clocks to drift",
                       (long long)p->options.drift_seconds);
            sleep((unsigned)p->options.drift_seconds);
        }
        for (size_t i = 0; i < THREADS; i++) {
            rounds[round][i].p = p;
            rounds[round][i].kernel = kernel;
        }
        TRY(run_together(rounds[round], why));
    }
    TRY(probe_finish_tracing(p, why));
    for (size_t round = 0; round < COUNT_OF(rounds); round++) {
        for (size_t i = 0; i < THREADS; i++) {
            judge_spinner(p, &rounds[round][i]);
        }
    }
    return STATUS_OK;
}

static status time_launches(probe *p, int64_t launches, double *taken_ns, failure *why) {
    int64_t start_ns = clock_now_ns();
    TRY(probe_add_ones(p, launches, why));
    TRY(probe_wait(p, why));
    *taken_ns = (double)(clock_now_ns() - start_ns);
    return STATUS_OK;
}

static status compare_with_itself(probe *p, paired_comparison *comparison, failure *why) {
    double sides[2][PAIRED_FIRST_LOOK];
    for (size_t pair = 0; pair < PAIRED_FIRST_LOOK; pair++) {
        for (size_t turn = 0; turn < 2; turn++) {
            TRY(time_launches(p, 10, &sides[(pair + turn) % 2][pair], why));
        }
    }
    return paired_compare(sides[0], sides[1], PAIRED_FIRST_LOOK, paired_look_alpha(COMPARISONS),
                          comparison, why);
}

static status check_false_alarms(probe *p, failure *why) {
    int alarms = 0;
    for (int i = 0; i < COMPARISONS; i++) {
        paired_comparison comparison;
        TRY(compare_with_itself(p, &comparison, why));
        alarms += comparison.verdict == PAIRED_SLOWER;
    }
    if (p->options.untimed) {
        probe_note("%d of %d comparisons of a workload with itself found it slower", alarms,
                   COMPARISONS);
    } else {
        expect_equal(p, 0, alarms, "regressions in %d comparisons of a workload with itself",
                     COMPARISONS);
    }
    return STATUS_OK;
}

/* Also shows that the device's own marks bracket the work. */
static status check_blocking_kernel(probe *p, failure *why) {
    const device_backend *cuda = &kgate_cuda_backend;
    const int64_t timeout_ns = (p->options.quick ? 50 : 2000) * NS_PER_MS;
    void *flag = NULL;
    double marked_ns = 0;
    TRY(cuda->allocate(p->gpu, sizeof(int32_t), true, &flag, why));
    volatile int32_t *release = flag;
    *release = 0;
    TRY(probe_spin_for(p, 0, why));
    TRY(cuda_launch(p->gpu, &probe_spin_entry, &(kg_grid){{1, 1, 1}, {1, 1, 1}},
                    &(probe_spin_args){timeout_ns, release}, why));
    TRY(cuda->mark_start(p->gpu, why));
    TRY(probe_spin_for(p, SPIN_NS, why));
    TRY(cuda->mark_stop(p->gpu, why));
    int64_t start_ns = clock_now_ns();
    *release = 1;
    TRY(probe_wait(p, why));
    expect_time(p, SPIN_NS, 2 * SPIN_NS, (double)(clock_now_ns() - start_ns),
                "the work held behind a blocking kernel, from its release");
    TRY(cuda->marked_ns(p->gpu, &marked_ns, why));
    expect_time(p, 0.98 * SPIN_NS, 1.02 * SPIN_NS, marked_ns, "the same work between two marks");
    return STATUS_OK;
}

status probe_overhead(probe *p, failure *why) {
    const int64_t launches = p->options.quick ? 1000 : 10000;
    double first_ns = 0;
    double second_ns = 0;
    double untraced_ns = 0;
    double traced_ns = 0;
    TRY(probe_open(p, why));
    TRY(time_launches(p, 1, &first_ns, why));
    TRY(time_launches(p, 1, &second_ns, why));
    probe_note("a kernel's first launch took %s, its second %s", units_duration(first_ns).string,
               units_duration(second_ns).string);
    TRY(time_launches(p, launches, &untraced_ns, why));
    TRY(check_false_alarms(p, why));
    TRY(check_blocking_kernel(p, why));
    const char *throttling = cuda_throttling(p->gpu);
    probe_note("the clocks are held down by %s", throttling ? throttling : "nothing");

    TRY(probe_start_tracing(p, why));
    TRY(time_launches(p, 1, &first_ns, why));
    probe_push(p, "traced");
    TRY(time_launches(p, launches, &traced_ns, why));
    probe_pop(p);
    probe_note("%lld launches took %s untraced and %s traced", (long long)launches,
               units_duration(untraced_ns).string, units_duration(traced_ns).string);
    TRY(probe_finish_tracing(p, why));
    expect_metric(p, "traced", "kernels", (double)launches);
    return STATUS_OK;
}
