/* What the parts of one judgement share. */
#ifndef KGATE_GATE_JUDGE_H
#define KGATE_GATE_JUDGE_H

#include "compare/pairs.h"
#include "gate/check.h"
#include "gate/request.h"
#include "gate/selection.h"

/* What a result is held against. */
typedef enum { REFERENCE_ACCEPTED, REFERENCE_RUN, REFERENCE_BASELINE, REFERENCES } reference_kind;

typedef struct {
    const char *name, *title;  /* in the outcome's pool */
    const gate_rule *accepted; /* optional: the rule that holds its accepted counts */
    const run_result *against; /* optional: its counterpart in the --against run */
    metric_set ruled;          /* some rule sets their maximum */
    size_t parent, first_child, next_sibling; /* NO_RESULT for none */
    const count_changes *changes[REFERENCES]; /* kept once an explanation needs them */
} result_context;

typedef struct {
    const char *step;           /* optional: as it was accepted */
    const gate_rule *elsewhere; /* optional: counts that were accepted on another device */
    bool accepted, ranked;      /* counts were accepted for it; for a rank of it */
    bool has_change_rule, counted_otherwise, judged;
} subject_context;

typedef struct {
    const gate_request *request;
    const run_record *run;
    run_view view, against_view;
    result_pairs pairs; /* with the --against run */
    rule_set rules;
    result_context *contexts;  /* by result */
    subject_context *subjects; /* as in the view */
    const gate_rule *improved; /* optional: an accepted rule whose counts fell */
    const char *harmless;      /* optional: the options that would accept the run's guesses */
    gate_outcome *outcome;
    failure *why;
} gate_judgement;

static inline subject_context *judge_subject(const gate_judgement *judge, size_t result) {
    return &judge->subjects[judge->view.results[result].subject];
}

/* Functions that add to the outcome leave it to gate_judge() to notice that memory ran out. */
const char *judge_format(gate_judgement *judge, const char *format, ...) KG_PRINTF(2, 3);
/* Copies and frees `from`. */
const char *judge_take_text(gate_judgement *judge, text *from);
/* A check with no figures, which could not judge. `result` may be NO_RESULT, and `rule` NULL. */
gate_check judge_new_check(gate_judgement *judge, check_kind kind, size_t result,
                           const gate_rule *rule);
/* Applies its level. */
void judge_add(gate_judgement *judge, const gate_check *check);
/* Adds a CHECK_DATA that comes before the others of its state. */
void judge_add_fault(gate_judgement *judge, size_t result, const char *message);
/* For a result of the --against run that the judged one lacks. `rule` is optional. */
void judge_add_absent(gate_judgement *judge, const gate_rule *rule, const run_result *gone);
void judge_add_unapplied(gate_judgement *judge, const gate_rule *rule, const char *match,
                         const char *cause);
void judge_add_note(gate_judgement *judge, const char *note);

/* Whether the --against run has only the total, as the first release stored an export of several
 * GPUs. The totals then compare. */
bool judge_against_predates_ranks(const gate_judgement *judge, size_t result);
/* Why the --against run says nothing about this result, as "run 3 ran on another device"; or NULL.
 */
const char *judge_against_obstacle(gate_judgement *judge, size_t result);
/* The digests of a result and of its reference, which knows nothing if there is none. Gives whether
 * there is one. Their parts go to `memory`. */
bool judge_digests(gate_judgement *judge, size_t result, reference_kind reference, pool *memory,
                   result_digest *before, result_digest *after);
/* The range that repeats in a result's subject, when it is held against that reference; or NULL. */
const char *judge_step(const gate_judgement *judge, size_t result, reference_kind reference);
/* "run 7", or "the base" for a reference run that is not stored. */
const char *judge_against_name(gate_judgement *judge);

#endif
