#include "ab/commands.h"

#include "ab/alive.h"
#include "ab/outputs.h"
#include "ab/range_waits.h"
#include "ab/sides.h"
#include "base/clock.h"
#include "dry/settings.h"

/* Two processes of one program can differ for their whole lives, by where their memory lies. Fresh
 * processes average that out. One of each cannot, so a smaller change is not called. */
#define LEAST_FACTOR_ALIVE 1.05

typedef struct {
    const ab_request *request;
    ab_revisions *revisions;
    ab_outcome *outcome;
    ab_programs programs;
    rounds_plan plan;
    const char *timed_range; /* NULL when whole processes are timed */
} command_job;

/* --max-time is for the timing, but whoever gives it does not expect a hang elsewhere. */
static void limit_untimed_run(const command_job *job) {
    job->programs.bench->deadline_ns =
        job->plan.strict ? clock_now_ns() + 60 * NS_PER_SECOND + 3 * job->plan.budget_ns
                         : NO_DEADLINE;
}

static status prove(command_job *job, failure *why) {
    bool is_due = job->programs.watched;
    job->programs.watched = false;
    return is_due ? revisions_prove(job->revisions, why) : STATUS_OK;
}

/* One run of each serves the output check, the proof of revisions and the warm-up alike. */
static status take_first_runs(command_job *job, failure *why) {
    const ab_request *request = job->request;
    ab_bench *bench = job->programs.bench;
    bool warms_tracing = request->range && job->plan.warmups > 0;
    if (!request->checks && !warms_tracing && !(job->revisions && !request->keep_alive)) {
        return STATUS_OK;
    }
    job->plan.show_progress("first runs");
    bench->deadline_ns = job->plan.strict ? clock_now_ns() + job->plan.budget_ns : NO_DEADLINE;
    file_path outputs[SIDE_COUNT];
    for (ab_side side = SIDE_A; side <= SIDE_B; side++) {
        TRY(path_format(&outputs[side], why, "%s/%s.out", bench->folder.string,
                        ab_side_name(side)));
        TRY(programs_run(&job->programs, side, request->checks ? outputs[side].string : NULL, why));
    }
    job->plan.warmups -= job->plan.warmups > 0 && !request->keep_alive;
    TRY(prove(job, why));
    if (!request->checks) {
        return STATUS_OK;
    }
    status found = outputs_check(bench, request->judge, outputs, why);
    job->outcome->check = found == STATUS_FAILED ? AB_OUTPUTS_DIFFER : AB_OUTPUTS_AGREE;
    return found;
}

static status check_waits(const command_job *job, ab_side side, recording *made, failure *why) {
    const ab_programs *programs = &job->programs;
    double traced_ns = 0;
    TRY(programs_check_whole(programs, side, made, why));
    if (programs->range) {
        TRY(programs_range_time(programs, side, &made->trace, &traced_ns, why));
    }
    status found = range_check_waits(&made->trace, programs->counting, job->timed_range, why);
    if (found != STATUS_OK) {
        failure_prefix(why, "no verdict on %s", programs_title(side));
    }
    return found;
}

/* Both runs use one name, but in a trace file that would add the two sides up. */
static status count_side(const command_job *job, ab_side side, recording *made, failure *why) {
    ab_outcome *outcome = job->outcome;
    run_record *run = &outcome->runs[side];
    trace_counter *counter = job->request->counter;
    trace_writer *writer = counter->writer;
    counter->writer = NULL;
    status found = count_workload(counter, outcome->name, &made->trace, run, why);
    counter->writer = writer;
    TRY(found);
    if (writer) {
        trace_part part = {.counting = counter->options, .rank = NO_RANK};
        part.counting.subject =
            pool_format(&run->strings, "%s-%s", outcome->name, side == SIDE_A ? "a" : "b");
        TRY(run_check_memory(run, why));
        TRY(trace_writer_add(writer, &made->trace, &part, why));
    }
    if (made->fault.message[0]) {
        failure_set(&outcome->fault, "in the traced pass of %s, %s", ab_side_name(side),
                    made->fault.message);
    }
    recording_note_versions(made, run);
    outcome->counted |= made->trace.sees != 0;
    return STATUS_OK;
}

static status trace_sides(command_job *job, failure *why) {
    status found = STATUS_OK;
    for (ab_side side = SIDE_A; found == STATUS_OK && side <= SIDE_B; side++) {
        job->plan.show_progress("tracing %s", ab_side_name(side));
        limit_untimed_run(job);
        recording made = {0};
        found = programs_record(&job->programs, side, INJECT_EVERYTHING, &made, why);
        if (found == STATUS_OK && job->timed_range) {
            found = check_waits(job, side, &made, why);
        }
        if (found == STATUS_OK && !job->request->no_counts) {
            found = count_side(job, side, &made, why);
        }
        trace_free(&made.trace);
    }
    return found == STATUS_OK ? prove(job, why) : found;
}

static status time_steps(command_job *job, failure *why) {
    ab_alive alive = {&job->programs};
    job->plan.measure = alive_measure;
    job->plan.subject = &alive;
    job->plan.least_factor = LEAST_FACTOR_ALIVE;
    job->plan.show_progress("starting both programs");
    limit_untimed_run(job);
    status found = alive_start(&alive, why);
    if (found == STATUS_OK) {
        found = rounds_take(job->programs.bench, &job->plan, &job->outcome->pairs, why);
    }
    found = found == STATUS_OK ? alive_stop(&alive, why) : found;
    job->plan.subject = NULL;
    alive_free(&alive);
    return found;
}

static status time_processes(command_job *job, failure *why) {
    job->plan.measure = programs_measure;
    job->plan.subject = &job->programs;
    return rounds_take(job->programs.bench, &job->plan, &job->outcome->pairs, why);
}

static status take_passes(command_job *job, failure *why) {
    const ab_request *request = job->request;
    TRY(take_first_runs(job, why));
    /* Part of a process can be timed only if its trace shows that it holds its own GPU work. */
    TRY(job->timed_range ? trace_sides(job, why) : STATUS_OK);
    TRY(request->keep_alive ? time_steps(job, why) : time_processes(job, why));
    failure no_tracing;
    if (job->timed_range || request->no_counts) {
        return STATUS_OK;
    }
    if (injection_check(&no_tracing) != STATUS_OK) {
        run_warn(&job->outcome->runs[SIDE_B], "nothing was counted: %s", no_tracing.message);
        return STATUS_OK;
    }
    return trace_sides(job, why);
}

status commands_compare(const ab_request *request, ab_bench *bench, ab_revisions *revisions,
                        ab_outcome *outcome, failure *why) {
    command_job job = {request, revisions, outcome, .plan = request->plan};
    job.timed_range = request->keep_alive ? STEP_RANGE : request->range;
    job.programs = (ab_programs){
        .bench = bench,
        .words = request->command,
        .watched = revisions != NULL,
        .prepare = request->prepare,
        .range = request->range,
        .alive = request->keep_alive,
        .warmups = request->plan.warmups,
        .counting = &request->counter->options,
    };
    request->counter->options.ranks_by_device = true;
    for (ab_side side = SIDE_A; side <= SIDE_B; side++) {
        job.programs.commands[side] = request->operands[side];
        job.programs.places[side] = revisions ? &revisions->sides[side] : NULL;
        count_note_settings(job.programs.counting, &outcome->runs[side]);
    }
    outcome->name = request->name ? request->name : "ab";
    if (dry_is_meant(getenv("KGATE_DEVICE"))) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "KGATE_DEVICE asks for a dry run, which has no times to compare; unset it, or "
                    "compare counts with kgate diff");
    }
    TRY(count_check_name(outcome->name, why));
    TRY(job.timed_range || request->counter->writer ? injection_check(why) : STATUS_OK);
    TRY(take_passes(&job, why));
    return sides_add_times(outcome->runs, outcome->name, NULL, job.timed_range, &outcome->pairs,
                           why);
}
