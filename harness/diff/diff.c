#include "diff/diff.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "ab/revision/proof.h"
#include "ab/revision/visit.h"
#include "ab/revisions.h"
#include "ab/sides.h"
#include "base/interrupt.h"
#include "diff/cache.h"
#include "gate/gate.h"

typedef struct {
    checkout place;
    run_record *run;
    footprint own;
    failure fault; /* empty unless the command failed */
} diff_side;

typedef struct {
    const diff_request *request;
    diff_outcome *outcome;
    ab_bench bench;
    string_array changed;
    diff_side base, head;
} diff_job;

static void keep_log(diff_job *job) {
    enum { KEPT_BYTES = 3000 };
    char tail[KEPT_BYTES + 1];
    FILE *file = fopen(job->bench.errors.string, "re");
    if (!file) {
        return;
    }
    bool is_cut = fseek(file, -KEPT_BYTES, SEEK_END) == 0;
    tail[fread(tail, 1, KEPT_BYTES, file)] = '\0';
    fclose(file);
    text_clear(&job->outcome->log);
    text_append(&job->outcome->log, is_cut && strchr(tail, '\n') ? strchr(tail, '\n') + 1 : tail);
}

static status record_there(diff_job *job, diff_side *side, side_visit *visit, failure *why) {
    const diff_request *request = job->request;
    TRY(visit_begin(&side->place, true, visit, why));
    program_request program = request->program;
    recording_request *moved = &program.recording;
    moved->program = (child_request){visit_words(visit, moved->program.words), .input = "/dev/null",
                                     .errors = job->bench.errors.string, .output_to_errors = true};
    moved->ready = visit_word(visit, moved->ready);
    moved->load = visit_word(visit, moved->load);
    moved->deadline_ns = NO_DEADLINE;
    moved->operators = true; /* they cost time, which is not judged */
    TRY(visit_check_memory(visit, why));
    unlink(job->bench.errors.string);
    status found = count_program(&job->bench.parent, &program, text_string(&request->name),
                                 request->counter, side->run, &side->fault, why);
    if (found == STATUS_BAD_INPUT && side == &job->base) {
        side->fault = *why;
        return STATUS_OK;
    }
    return found;
}

static status record_side(diff_job *job, diff_side *side, failure *why) {
    const diff_request *request = job->request;
    if (request->build) {
        request->show_progress("building %s", side->place.title);
        status built = revision_build(&job->bench, &side->place, request->build, true, why);
        if (built != STATUS_OK) {
            keep_log(job);
            return built;
        }
    }
    TRY(checkout_add_data(&side->place, why));
    request->show_progress("recording %s", side->place.title);
    side_visit visit;
    status found = record_there(job, side, &visit, why);
    visit_end(&visit);
    if (found == STATUS_OK && side->fault.message[0]) {
        quote_last_line(job->bench.errors.string, &side->fault);
        keep_log(job);
    }
    return job->bench.parent.signal ? FAIL(why, STATUS_UNAVAILABLE, "interrupted") : found;
}

static status record_base(diff_job *job, const base_cache *cache, failure *why) {
    diff_outcome *outcome = job->outcome;
    diff_side *base = &job->base;
    trace_counter *counter = job->request->counter;
    job->request->show_progress("checking out the base");
    TRY(checkout_make(&outcome->tree, outcome->base.commit, "the base", &base->place, why));
    trace_writer *writer = counter->writer;
    counter->writer = NULL;
    status found = record_side(job, base, why);
    counter->writer = writer;
    revision_stamp(&base->place, base->run);
    if (found != STATUS_OK || base->fault.message[0]) {
        return found;
    }
    TRY(proof_check_side(&base->place, &job->head.place, &job->changed, &base->own, why));
    if (base->run->complete) {
        cache_save(cache, &base->place, &job->request->outputs, base->run, &base->own);
    }
    return STATUS_OK;
}

static status take_base(diff_job *job, const base_cache *cache, failure *why) {
    diff_outcome *outcome = job->outcome;
    run_record kept = {0};
    outcome->cached = !job->request->no_cache && cache_load(cache, &kept, &job->base.own);
    if (!outcome->cached) {
        return record_base(job, cache, why);
    }
    sides_adopt(&kept, &outcome->before);
    run_free(&outcome->before);
    outcome->before = kept;
    return STATUS_OK;
}

static bool used(const diff_side *side, const char *path) {
    return footprint_uses(&side->own, path) != 0;
}

/* The likeliest reason why the base failed: a file that the working tree's run read, and it lacks.
 */
static status explain_base_fault(diff_job *job, failure *why) {
    const diff_side *head = &job->head;
    for (name_id id = 1; id < head->own.uses.count; id++) {
        const char *path = names_string(&head->own.paths, id);
        if (!(head->own.uses.items[id] & USE_MADE) &&
            !path_exists(path_join(job->base.place.root.string, path).string)) {
            bool is_built = file_is_compiled(path_join(head->place.root.string, path).string);
            return FAIL(why, STATUS_UNAVAILABLE,
                        "the command failed in the base only: %s; the base has no %s, so give %s"
                        "--share %s to use the working tree's",
                        job->base.fault.message, path,
                        is_built ? "--build COMMAND to build it, or " : "", path);
        }
    }
    return FAIL(why, STATUS_UNAVAILABLE, "the command failed in the base only: %s",
                job->base.fault.message);
}

static status record_both(diff_job *job, const base_cache *cache, failure *why) {
    work_tree *tree = &job->outcome->tree;
    diff_side *base = &job->base;
    diff_side *head = &job->head;
    TRY(bench_open(&job->bench, why));
    TRY(checkout_make(tree, NULL, "the working tree", &head->place, why));
    TRY(take_base(job, cache, why));
    TRY(record_side(job, head, why));
    if (head->fault.message[0]) {
        return FAIL(why, STATUS_UNAVAILABLE, "the command failed %s: %s",
                    base->fault.message[0] ? "on both sides" : "in the working tree only",
                    head->fault.message);
    }
    if (proof_check_side(&head->place, &base->place, &job->changed, &head->own, why) != STATUS_OK) {
        cache_drop(cache); /* or the next try would not see the base's build */
        return STATUS_UNAVAILABLE;
    }
    if (base->fault.message[0]) {
        return explain_base_fault(job, why);
    }
    TRY(proof_check_use(&base->own, &head->own, why));
    return job->request->build
               ? STATUS_OK
               : proof_check_unbuilt(tree, &job->changed, &head->own, &base->own, why);
}

static status add_note(gate_outcome *judgement, const char *note, failure *why) {
    return note && ARRAY_APPEND(&judgement->notes, note) ? STATUS_OK : FAIL_MEMORY(why);
}

/* A pass says little about files that the command never read. */
static status note_reach(diff_job *job, failure *why) {
    gate_outcome *judgement = &job->outcome->judgement;
    for (size_t i = 0; i < job->changed.count; i++) {
        if (used(&job->base, job->changed.items[i]) || used(&job->head, job->changed.items[i])) {
            return STATUS_OK;
        }
    }
    return add_note(judgement,
                    job->changed.count == 0 ? "no tracked file differs from the base"
                                            : "the command read none of the changed files",
                    why);
}

static status judge(diff_job *job, failure *why) {
    const diff_request *request = job->request;
    diff_outcome *outcome = job->outcome;
    run_record *before = &outcome->before;
    TRY(interrupt_check(why));
    TRY(count_finish(request->counter, why));
    if (before->label) {
        before->label = pool_format(&before->strings, "%s-base", before->label);
    }
    before->group = NULL;
    outcome->after.created_ms = before->created_ms + 1;
    TRY(runs_compare(before, &outcome->after, request->steps, &outcome->changes, why));
    gate_request question = {.run = &outcome->after,
                             .against = before,
                             .against_only = true,
                             .steps = request->steps,
                             .harmless = request->harmless};
    TRY(gate_judge(&question, &outcome->judgement, why));
    return request->build ? STATUS_OK : note_reach(job, why);
}

static status run_job(diff_job *job, failure *why) {
    const diff_request *request = job->request;
    diff_outcome *outcome = job->outcome;
    work_tree *tree = &outcome->tree;
    TRY(tree_open(tree, why));
    request->show_progress("finding the base");
    TRY(commit_find_merge_base(tree, request->base, &outcome->base, why));
    base_cache cache =
        cache_open(tree, outcome->base.commit, &request->settings, !request->program.dry.gpu);
    TRY(tree_survey(tree, &request->common, request->program.recording.program.words, why));
    TRY(tree_changes(tree, outcome->base.commit, NULL, &job->changed, why));
    status found = record_both(job, &cache, why);
    bench_close(&job->bench);
    return found == STATUS_OK ? judge(job, why) : found;
}

static void note_stop(diff_outcome *outcome, const failure *stop) {
    gate_outcome *judgement = &outcome->judgement;
    gate_outcome_free(judgement);
    *judgement = (gate_outcome){.verdict = GATE_UNKNOWN};
    gate_check check = {.kind = CHECK_DATA,
                        .result = NO_RESULT,
                        .name = "run",
                        .title = "run",
                        .state = CHECK_UNKNOWN,
                        .value = NAN,
                        .limit = NAN,
                        .bound = NAN,
                        .message = pool_copy(&judgement->strings, stop->message)};
    judgement->counts[CHECK_UNKNOWN] = check.message && ARRAY_APPEND(&judgement->checks, check);
}

status diff_judge(const diff_request *request, diff_outcome *outcome, failure *why) {
    diff_job job = {request, outcome, .base.run = &outcome->before, .head.run = &outcome->after};
    interrupt_catch();
    status found = run_job(&job, why);
    checkout_free(&job.base.place);
    checkout_free(&job.head.place);
    footprint_free(&job.base.own);
    footprint_free(&job.head.own);
    ARRAY_FREE(&job.changed);
    if (found == STATUS_OK) {
        *why = (failure){{0}};
    } else {
        note_stop(outcome, why);
    }
    return found;
}

void diff_outcome_free(diff_outcome *outcome) {
    gate_outcome_free(&outcome->judgement);
    run_changes_free(&outcome->changes);
    run_free(&outcome->before);
    run_free(&outcome->after);
    tree_free(&outcome->tree);
    text_free(&outcome->log);
}
