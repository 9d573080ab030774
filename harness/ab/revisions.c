#include "ab/revisions.h"

#include "ab/revision/commits.h"
#include "ab/revision/proof.h"
#include "ab/revision/visit.h"
#include "base/interrupt.h"

status revisions_find(ab_revisions *revisions, failure *why) {
    interrupt_catch();
    TRY(tree_open(&revisions->tree, why));
    for (ab_side side = SIDE_A; side <= SIDE_B; side++) {
        const char *name = revisions->names[side];
        found_commit found = {0};
        if (name && !string_equal(name, WORKING_TREE)) {
            TRY(commit_find(&revisions->tree, name, &found, why));
        }
        revisions->commits[side] = found.commit;
    }
    return STATUS_OK;
}

status revision_build(ab_bench *bench, checkout *side, const char *command, bool watched,
                      failure *why) {
    side_visit visit;
    side->build_began_ns = file_clock_ns();
    status outcome = visit_begin(side, watched, &visit, why);
    const char *moved = visit_word(&visit, command);
    const char *what = pool_format(&visit.strings, "--build in %s", side->title);
    outcome = outcome == STATUS_OK ? visit_check_memory(&visit, why) : outcome;
    outcome = outcome == STATUS_OK ? bench_run_shell(bench, moved, NULL, what, why) : outcome;
    visit_end(&visit);
    side->build_ended_ns = file_clock_ns();
    /* A compiler's server may stay. */
    return outcome == STATUS_OK ? bench_set_aside(bench, why) : outcome;
}

status revisions_make(ab_revisions *revisions, ab_bench *bench, const string_array *common,
                      const char *const *command, failure *why) {
    work_tree *tree = &revisions->tree;
    TRY(tree_survey(tree, common, command, why));
    for (ab_side side = SIDE_A; side <= SIDE_B; side++) {
        const char *name = revisions->names[side];
        const char *commit = revisions->commits[side];
        const char *title = commit ? pool_format(&tree->strings, "revision %s", name) : NULL;
        checkout *copy = &revisions->sides[side];
        if (!name) {
            continue;
        }
        TRY(checkout_make(tree, commit, title ? title : "the working tree", copy, why));
        if (revisions->build) {
            TRY(revision_build(bench, copy, revisions->build, false, why));
        }
        TRY(checkout_add_data(copy, why));
    }
    return STATUS_OK;
}

static status prove(ab_revisions *revisions, string_array *changed, footprint own[SIDE_COUNT],
                    failure *why) {
    const char *const *commits = revisions->commits;
    ab_side old = commits[SIDE_A] ? SIDE_A : SIDE_B;
    ab_side new = ab_other_side(old);
    if (commits[old]) {
        TRY(tree_changes(&revisions->tree, commits[old], commits[new], changed, why));
    }
    for (ab_side side = SIDE_A; side <= SIDE_B; side++) {
        TRY(proof_check_side(&revisions->sides[side], &revisions->sides[ab_other_side(side)],
                             changed, &own[side], why));
    }
    TRY(proof_check_use(&own[SIDE_A], &own[SIDE_B], why));
    return revisions->build
               ? STATUS_OK
               : proof_check_unbuilt(&revisions->tree, changed, &own[new], &own[old], why);
}

status revisions_prove(ab_revisions *revisions, failure *why) {
    string_array changed = {0};
    footprint own[SIDE_COUNT] = {0};
    status outcome = prove(revisions, &changed, own, why);
    ARRAY_FREE(&changed);
    footprint_free(&own[SIDE_A]);
    footprint_free(&own[SIDE_B]);
    return outcome;
}

static void restore_path(const checkout *side, run_record *run, const char **source) {
    const char *rest = *source ? path_within(*source, side->mirror.string) : NULL;
    if (rest) {
        *source = pool_format(&run->strings, "/%s", rest);
    }
}

void revision_stamp(const checkout *side, run_record *run) {
    if (!side->commit) {
        return;
    }
    run->commit = run_copy(run, side->commit);
    run->branch = NULL;
    run->dirty = false;
    for (size_t i = 0; i < run->results.count; i++) {
        run_result *result = &run->results.items[i];
        for (size_t at = 0; at < result->origins.count; at++) {
            restore_path(side, run, &result->origins.items[at].source);
        }
    }
    for (size_t i = 0; i < run->guesses.count; i++) {
        restore_path(side, run, &run->guesses.items[i].source);
    }
    for (size_t i = 0; i < run->findings.count; i++) {
        restore_path(side, run, &run->findings.items[i].source);
    }
}

void revisions_free(ab_revisions *revisions) {
    checkout_free(&revisions->sides[SIDE_A]);
    checkout_free(&revisions->sides[SIDE_B]);
    tree_free(&revisions->tree);
}
