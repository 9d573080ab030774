#include "cli/ab_job.h"

#include "ab/sides.h"
#include "base/clock.h"
#include "cli/terminal.h"

static status check_outputs(ab_job *job, failure *why) {
    const char *judge = cli_value(job->args, "check-with");
    if (!judge && !cli_flag(job->args, "check")) {
        return STATUS_OK;
    }
    terminal_progress("checking the outputs");
    bool empty = false;
    job->bench.deadline_ns = job->plan.strict ? clock_now_ns() + job->plan.budget_ns : NO_DEADLINE;
    status outcome = programs_check(&job->programs, judge, &empty, why);
    job->check = outcome == STATUS_FAILED ? AB_OUTPUTS_DIFFER : AB_OUTPUTS_AGREE;
    if (empty) {
        run_warn(&job->runs[SIDE_B], "--check compared nothing: neither command printed anything");
    }
    job->plan.warmups -= job->plan.warmups > 0;
    return outcome;
}

static status take_rounds(ab_job *job, failure *why) {
    TRY(rounds_take(&job->bench, &job->plan, &job->pairs, why));
    if (job->bench.timed_out) {
        run_warn(&job->runs[SIDE_B],
                 "a run was still going at --max-time; it was stopped, and its pair left out");
    }
    if (!pairing_can_judge(&job->pairs)) {
        run_warn(&job->runs[SIDE_B],
                 "--max-time allowed %zu of the %zu pairs that the clearest verdict needs",
                 pairing_count(&job->pairs), paired_fewest(job->pairs.comparison.alpha));
    }
    return STATUS_OK;
}

static status warn_of_missing_waits(ab_job *job, ab_side side, event_trace *trace, failure *why) {
    const char *range = job->programs.range;
    size_t unwaited = 0;
    if (range && (trace->sees & TRACE_SEES_CALLS)) {
        TRY(range_count_unwaited(trace, &job->tracing.options, range, &unwaited, why));
    }
    if (unwaited > 0) {
        run_warn(
            &job->runs[side],
            "in %s, the range '%s' does not end in a device wait (%zu of its instances), so its "
            "time covers queueing the work, not doing it; synchronize before it ends",
            ab_side_name(side), range, unwaited);
    }
    return STATUS_OK;
}

/* Both runs use one name, but in a trace file that would add the two sides up. */
static status tally_side(ab_job *job, ab_side side, recording *made, failure *why) {
    run_record *run = &job->runs[side];
    trace_writer *writer = job->tracing.writer;
    job->tracing.writer = NULL;
    status outcome = cli_tracing_count(&job->tracing, job->name, &made->trace, run, why);
    job->tracing.writer = writer;
    TRY(outcome);
    if (writer) {
        trace_part part = {.counting = job->tracing.options, .rank = NO_RANK};
        part.counting.subject =
            pool_format(&run->strings, "%s-%s", job->name, side == SIDE_A ? "a" : "b");
        TRY(run_check_memory(run, why));
        TRY(trace_writer_add(writer, &made->trace, &part, why));
    }
    if (made->fault.message[0]) {
        failure_set(&job->fault, "in the traced pass of %s, %s", ab_side_name(side),
                    made->fault.message);
    }
    recording_note_versions(made, run);
    job->counted |= made->trace.sees != 0;
    return warn_of_missing_waits(job, side, &made->trace, why);
}

static status count_side(ab_job *job, ab_side side, failure *why) {
    enum { SLOWDOWN_ALLOWED = 20 };
    terminal_progress("tracing %s", ab_side_name(side));
    /* --max-time is for the timing, but whoever gives it does not expect a hang. */
    job->bench.deadline_ns =
        job->plan.strict
            ? clock_now_ns() + 60 * NS_PER_SECOND +
                  job->plan.budget_ns / (int64_t)pairing_count(&job->pairs) * SLOWDOWN_ALLOWED
            : NO_DEADLINE;
    recording made = {0};
    status outcome = programs_record(&job->programs, side, INJECT_EVERYTHING, &made, why);
    if (outcome == STATUS_OK) {
        outcome = tally_side(job, side, &made, why);
    }
    trace_free(&made.trace);
    return outcome;
}

static status compare_programs(ab_job *job, failure *why) {
    job->plan.measure = programs_measure;
    job->plan.subject = &job->programs;
    job->tracing.options.ranks_by_device = true;
    TRY(check_outputs(job, why));
    TRY(take_rounds(job, why));
    failure no_tracing;
    if (cli_flag(job->args, "no-counts")) {
        cli_tracing_note_settings(&job->tracing.options, &job->runs[SIDE_A]);
        cli_tracing_note_settings(&job->tracing.options, &job->runs[SIDE_B]);
    } else if (injection_check(&no_tracing) != STATUS_OK) {
        run_warn(&job->runs[SIDE_B], "nothing was counted: %s", no_tracing.message);
    } else {
        TRY(count_side(job, SIDE_A, why));
        TRY(count_side(job, SIDE_B, why));
    }
    return sides_add_times(job->runs, job->name, NULL, job->programs.range, &job->pairs, why);
}

static status count_build(ab_job *job, ab_side side, failure *why) {
    terminal_progress("checking and counting %s", ab_side_name(side));
    run_record counted = {0};
    status outcome = builds_count(&job->builds, side, &counted, why);
    if (outcome != STATUS_OK) {
        job->check = outcome == STATUS_FAILED ? AB_OUTPUTS_DIFFER : job->check;
        run_free(&counted);
        return outcome;
    }
    sides_adopt(&counted, &job->runs[side]);
    run_free(&job->runs[side]);
    job->runs[side] = counted;
    return counted.results.count > 0
               ? STATUS_OK
               : FAIL(why, STATUS_UNAVAILABLE, "build %s gave no result", ab_side_name(side));
}

static status compare_builds(ab_job *job, failure *why) {
    job->plan.measure = builds_measure;
    job->plan.subject = &job->builds;
    TRY(count_build(job, SIDE_A, why));
    TRY(count_build(job, SIDE_B, why));
    const run_record *a = &job->runs[SIDE_A];
    const run_record *b = &job->runs[SIDE_B];
    if (!string_equal(a->device_kind, b->device_kind)) {
        return FAIL(why, STATUS_UNAVAILABLE,
                    "build A took the device %s and build B took %s; give --device", a->device_kind,
                    b->device_kind);
    }
    job->check = AB_OUTPUTS_AGREE;
    job->counted = true;
    TRY(take_rounds(job, why));
    /* A user's suite is asked for by its path, and has a name of its own. */
    const char *suite = a->results.items[0].subject;
    job->name = pool_format(&job->runs[SIDE_A].strings, "%s/%s", suite, job->builds.variant);
    return sides_add_times(job->runs, suite, job->builds.variant, NULL, &job->pairs, why);
}

static status set_up_and_compare(ab_job *job, failure *why) {
    const char *setup = cli_value(job->args, "setup");
    if (setup) {
        terminal_progress("setting up");
        TRY(bench_run_shell(&job->bench, setup, NULL, "--setup", why));
        TRY(bench_set_aside(&job->bench, why));
    }
    return job->suite ? compare_builds(job, why) : compare_programs(job, why);
}

status ab_job_measure(ab_job *job, failure *why) {
    job->programs.bench = job->builds.bench = &job->bench;
    status outcome = bench_open(&job->bench, why);
    if (outcome == STATUS_OK) {
        outcome = set_up_and_compare(job, why);
    }
    bench_close(&job->bench);
    terminal_progress_end();
    TRY(outcome);
    sides_link(job->runs, job->operands);
    return cli_tracing_finish(&job->tracing, why);
}
