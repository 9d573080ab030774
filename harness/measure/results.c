/* From a case's report to a run's results: accuracy, latency and the share of the roofline. */
#include <math.h>

#include "measure/python_suite.h"
#include "measure/runner.h"
#include "measure/timing.h"
#include "stats/median.h"

static void set_if_measured(run_record *run, run_result *result, const char *name, double value) {
    if (isfinite(value)) {
        result_set_metric(run, result, name, value);
    }
}

static status add_samples(const case_report *report, size_t variant, run_record *run,
                          run_result *result, failure *why) {
    size_t rounds = report->rounds;
    double *times = calloc(2 * rounds, sizeof *times);
    if (!times || !ARRAY_RESERVE(&result->samples, rounds)) {
        free(times);
        return FAIL_MEMORY(why);
    }
    for (size_t round = 0; round < rounds; round++) {
        result_sample sample = report->variants[variant].samples[round];
        result->samples.items[result->samples.count++] = sample;
        times[round] = sample.wall_ns;
        times[rounds + round] = sample.device_ns;
    }
    result_set_metric(run, result, "latency_ns", round(median_sorting(times, rounds)));
    if (!isnan(times[rounds])) {
        result_set_metric(run, result, "device_time_ns",
                          round(median_sorting(times + rounds, rounds)));
    }
    free(times);
    return STATUS_OK;
}

static void add_roofline(const suite_runner *runner, const case_report *report, size_t variant,
                         run_record *run, run_result *result) {
    const result_metric *kernel_time = result_find_metric(result, "kernel_time_ns");
    if (runner->ceilings && kernel_time && result->state == RESULT_OK &&
        report->min_bytes + report->flops > 0) {
        double least_ns = roofline_ns(runner->ceilings, report->min_bytes, report->flops);
        double repeated_ns = report->variants[variant].repeated_kernel_ns;
        set_if_measured(run, result, "roofline_share",
                        least_ns / (repeated_ns > 0 ? repeated_ns : kernel_time->value));
    }
}

status report_fill_result(const suite_runner *runner, const case_report *report, size_t variant,
                          run_record *run, run_result *result, failure *why) {
    const variant_report *found = &report->variants[variant];
    if (found->checked) {
        set_if_measured(run, result, "rel_l2", found->rel_l2);
        set_if_measured(run, result, "psnr_db", found->psnr_db);
        set_if_measured(run, result, "ssim", found->ssim);
    }
    if (found->state != RESULT_OK) {
        result->state = found->state;
        result->message = run_copy(run, found->why.message);
        run->complete = run->complete && found->state != RESULT_ERROR;
        return STATUS_OK;
    }
    add_roofline(runner, report, variant, run, result);
    if (report->rounds == 0) {
        return STATUS_OK;
    }
    TRY(add_samples(report, variant, run, result, why));
    if (variant > 0 && pass_includes(report, 0)) {
        TRY(timing_compare(report, variant, runner->timing.alpha, &result->against_baseline, why));
    }
    return STATUS_OK;
}

void report_describe_subject(const kg_suite *suite, const case_report *report, run_record *run) {
    run_subject *subject = run_add_subject(run, suite->name);
    if (subject) {
        subject->kind = SUBJECT_SUITE;
        subject->summary = run_copy(run, suite->summary);
        subject->published_source = run_copy(run, suite->published.source);
        subject->published_hardware = run_copy(run, suite->published.hardware);
        subject->published_result = run_copy(run, suite->published.result);
        subject->published_speedup = suite->published.speedup;
    }
    const python_suite *python = python_suite_of(suite);
    if (python && python->peer_of) {
        run_set(run, &run->environment, pool_format(&run->strings, "peer_of.%s", suite->name),
                python->peer_of);
    }
    for (size_t i = 0; i < report->fact_count; i++) {
        run_set(run, &run->environment, report->facts[i].key, report->facts[i].value);
    }
    if (report->throttling[0]) {
        run_warn(run, "the GPU's clocks were held down while %s was timed: %s", suite->name,
                 report->throttling);
    }
}
