/* What the parts of one judgement share. */
#ifndef KGATE_GATE_JUDGE_H
#define KGATE_GATE_JUDGE_H

#include "gate/figure.h"
#include "gate/selection.h"

typedef struct {
    const char *name, *title;  /* in the outcome's pool */
    const gate_rule *accepted; /* optional: the rule that holds its accepted counts */
    const run_result *against; /* optional: its counterpart in the --against run */
    bool improved;             /* some count is below its accepted limit */
    bool counted_otherwise;    /* in a subject's first result: that has been reported */
    bool breached;
    size_t enclosed; /* as in gate_check */
} result_context;

typedef struct {
    const gate_request *request;
    const run_record *run;
    run_view view;
    rule_set rules;
    rule_reach *reach;        /* by rule */
    result_context *contexts; /* by result */
    gate_outcome *outcome;
    size_t explained; /* breaches so far */
    failure *why;
} gate_judgement;

/* Functions that add to the outcome leave it to gate_judge() to notice that memory ran out. */
const char *judge_format(gate_judgement *judge, const char *format, ...) KG_PRINTF(2, 3);
/* Copies and frees `from`. */
const char *judge_take_text(gate_judgement *judge, text *from);
/* A check with no figures. `result` may be NO_RESULT, and `rule` NULL. */
gate_check judge_new_check(gate_judgement *judge, const char *kind, size_t result,
                           const gate_rule *rule);
/* Takes over the check's arrays. */
void judge_add(gate_judgement *judge, gate_check *check);
void judge_add_unapplied(gate_judgement *judge, const gate_rule *rule, const char *match,
                         const char *cause);
void judge_add_note(gate_judgement *judge, const char *note);
/* Orders and counts the checks, and settles the verdict. */
status judge_conclude(gate_judgement *judge);

/* The command that accepts this run. `file` is optional. */
const char *judge_accept_command(gate_judgement *judge, const char *file, bool loosen);

/* Why the --against run is no fair reference, as in "ran on another device"; NULL when it is. */
const char *judge_against_caveat(const gate_judgement *judge);
/* Whether `other` counted the result's suite or workload with the same options. */
bool judge_counted_alike(gate_judgement *judge, size_t result, const run_record *other);

/* Adds the check of one limit on one result. */
status judge_limit(gate_judgement *judge, const gate_rule *rule, const rule_limit *limit,
                   size_t result);
/* Gives a breach the kernels and ranges that changed. */
status judge_explain(gate_judgement *judge, const limit_kind *kind, const figure_query *query,
                     gate_check *check);
/* Whether `outer` holds enough of every count, kernel and of host time to have `inner` in it. */
bool result_can_enclose(const run_result *outer, const run_result *inner);
/* Tells each breach about the breached ranges within it. */
void judge_find_innermost(gate_judgement *judge);
/* Adds the checks of the run against its earlier nights. */
status judge_history(gate_judgement *judge);

#endif
