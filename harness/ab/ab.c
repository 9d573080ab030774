#include "ab/ab.h"

#include "ab/builds.h"
#include "ab/commands.h"
#include "ab/sides.h"
#include "base/interrupt.h"

typedef struct {
    const ab_request *request;
    ab_outcome *outcome;
    ab_bench bench;
    ab_revisions revisions;
    bool has_revisions;
    ab_builds builds;
} ab_job;

static status count_build(ab_job *job, ab_side side, failure *why) {
    ab_outcome *outcome = job->outcome;
    job->request->plan.show_progress("checking and counting %s", ab_side_name(side));
    run_record counted = {0};
    status found = builds_count(&job->builds, side, &counted, why);
    if (found != STATUS_OK) {
        outcome->check = found == STATUS_FAILED ? AB_OUTPUTS_DIFFER : outcome->check;
        run_free(&counted);
        return found;
    }
    sides_adopt(&counted, &outcome->runs[side]);
    run_free(&outcome->runs[side]);
    outcome->runs[side] = counted;
    return counted.results.count > 0
               ? STATUS_OK
               : FAIL(why, STATUS_UNAVAILABLE, "build %s gave no result", ab_side_name(side));
}

static status find_builds(ab_job *job, failure *why) {
    const ab_request *request = job->request;
    file_path places[SIDE_COUNT];
    for (ab_side side = SIDE_A; side <= SIDE_B; side++) {
        const checkout *copy = &job->revisions.sides[side];
        places[side] = copy->commit ? path_join(copy->root.string, copy->tree->here)
                                    : path_join(request->operands[side], "");
    }
    job->builds = (ab_builds){&job->bench, &request->suite_options, &request->counting_options};
    return builds_find(&job->builds, request->suite,
                       (const char *[]){places[SIDE_A].string, places[SIDE_B].string}, why);
}

static status compare_builds(ab_job *job, failure *why) {
    ab_outcome *outcome = job->outcome;
    run_record *a = &outcome->runs[SIDE_A];
    const run_record *b = &outcome->runs[SIDE_B];
    TRY(find_builds(job, why));
    TRY(count_build(job, SIDE_A, why));
    TRY(count_build(job, SIDE_B, why));
    /* A user's suite is asked for by its path, and has a name of its own. */
    const char *suite = a->results.items[0].subject;
    const char *unlike = subjects_unlike(a, run_find_subject(a, suite), b,
                                         run_find_subject(b, b->results.items[0].subject));
    if (unlike) {
        return FAIL(why, STATUS_UNAVAILABLE, "build A %s, unlike B; give --device and --size",
                    unlike);
    }
    TRY(sides_check_cases(outcome->runs, why));
    outcome->check = AB_OUTPUTS_AGREE;
    outcome->counted = true;
    rounds_plan plan = job->request->plan;
    plan.measure = builds_measure;
    plan.subject = &job->builds;
    TRY(rounds_take(&job->bench, &plan, &outcome->pairs, why));
    outcome->name = pool_format(&a->strings, "%s/%s", suite, job->builds.variant);
    return sides_add_times(outcome->runs, suite, job->builds.variant, NULL, &outcome->pairs, why);
}

static status find_revisions(ab_job *job, failure *why) {
    const ab_request *request = job->request;
    job->has_revisions = request->command || request->build;
    job->revisions.build = request->build;
    for (ab_side side = SIDE_A; job->has_revisions && side <= SIDE_B; side++) {
        const char *operand = request->operands[side];
        bool is_built =
            request->suite && !string_equal(operand, WORKING_TREE) && builds_has_program(operand);
        job->revisions.names[side] = is_built ? NULL : operand;
    }
    return job->has_revisions ? revisions_find(&job->revisions, why) : STATUS_OK;
}

static status measure(ab_job *job, failure *why) {
    static const char *const no_words[] = {NULL};
    const ab_request *request = job->request;
    TRY(bench_open(&job->bench, why));
    if (request->setup) {
        request->plan.show_progress("setting up");
        TRY(bench_run_shell(&job->bench, request->setup, NULL, "--setup", why));
        TRY(bench_set_aside(&job->bench, why));
    }
    if (job->has_revisions) {
        request->plan.show_progress(request->build ? "checking out and building" : "checking out");
        TRY(revisions_make(&job->revisions, &job->bench, &request->common,
                           request->command ? request->command : no_words, why));
    }
    return request->suite
               ? compare_builds(job, why)
               : commands_compare(request, &job->bench, job->has_revisions ? &job->revisions : NULL,
                                  job->outcome, why);
}

static status conclude(ab_job *job, failure *why) {
    ab_outcome *outcome = job->outcome;
    run_record *b = &outcome->runs[SIDE_B];
    if (!pairing_can_judge(&outcome->pairs)) {
        run_warn(b, "--max-time allowed %zu of the %zu pairs that the clearest verdict needs",
                 pairing_count(&outcome->pairs), paired_fewest(outcome->pairs.comparison.alpha));
    }
    for (ab_side side = SIDE_A; side <= SIDE_B; side++) {
        revision_stamp(&job->revisions.sides[side], &outcome->runs[side]);
    }
    sides_link(outcome->runs, job->request->operands, job->request->command);
    TRY(interrupt_check(why));
    TRY(count_finish(job->request->counter, why));
    return runs_compare(&outcome->runs[SIDE_A], b, NULL, &outcome->changes, why);
}

status ab_compare(const ab_request *request, ab_outcome *outcome, failure *why) {
    ab_job job = {request, outcome};
    status found = find_revisions(&job, why);
    if (found == STATUS_OK) {
        found = measure(&job, why);
        bench_close(&job.bench);
    }
    found = found == STATUS_OK ? conclude(&job, why) : found;
    builds_free(&job.builds);
    revisions_free(&job.revisions);
    return found;
}

status ab_judge(const ab_outcome *outcome, bool gates, failure *why) {
    const pairing *pairs = &outcome->pairs;
    if (gates && pairs->comparison.verdict == PAIRED_SLOWER) {
        return FAIL(why, STATUS_FAILED, "B is slower than A: %s",
                    units_change(pairs->comparison.ratio - 1).string);
    }
    if (gates && !pairing_can_judge(pairs)) {
        return FAIL(why, STATUS_UNAVAILABLE, "too few pairs to judge; raise --max-time");
    }
    if (gates && !pairing_excludes_large_loss(pairs)) {
        return FAIL(why, STATUS_UNAVAILABLE,
                    "these pairs cannot rule out a change of %s; raise --max-time, or use a "
                    "quieter machine",
                    units_change(pairs->comparison.high - 1).string);
    }
    *why = outcome->fault;
    return why->message[0] ? STATUS_UNAVAILABLE : STATUS_OK;
}

void ab_outcome_free(ab_outcome *outcome) {
    run_changes_free(&outcome->changes);
    pairing_free(&outcome->pairs);
    run_free(&outcome->runs[SIDE_A]);
    run_free(&outcome->runs[SIDE_B]);
}
