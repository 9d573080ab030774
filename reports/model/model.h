/* Everything that a report says, worked out before any of it is written. */
#ifndef KGATE_REPORTS_MODEL_MODEL_H
#define KGATE_REPORTS_MODEL_MODEL_H

#include "compare/changes.h"
#include "reports/model/ranks.h"
#include "reports/model/side.h"
#include "reports/model/trend.h"

/* All of it must outlive the model. */
typedef struct {
    run_store *store;
    const run_record *run;
    const run_record *against; /* optional */
    const gate_outcome *gate;
    const char *branch; /* optional: whose history to show */
} report_input;

typedef ARRAY(const run_result *) result_list;

/* A suite or workload. */
typedef struct {
    const run_subject *about;
    const char *anchor;
    result_list results;
    bool is_suite;
    const char *focus; /* what the sides are: "pos-embed [images=5]", "train/ProfilerStep" */
    side_array sides;
    const report_side *lead; /* the side that stands for it; NULL when it has no results */
    check_state state;       /* of its worst check; CHECK_STATES when it has none */
    const run_result *worst; /* the result of that check */
    check_state focus_state; /* the same among the results that `focus` names */
    const char *peer_suite;  /* optional: the C suite that models it */
    run_record peer;         /* a run of that; zeroed when the store has none */
} report_subject;

/* One line of evidence: "Kernel", "gather", "3 → 4 launches". */
typedef struct {
    const char *kind;
    const char *name; /* optional */
    bool is_kernel;
    const char *detail;
} report_cause;

/* The checks of one variant or workload that came out the same way, other than passing. */
typedef struct {
    check_state state;
    const char *title;
    ARRAY(const gate_check *) checks;
    const run_result *result;                /* optional: that of the first check */
    const report_trend *trend;               /* optional: the one that dates the problem */
    const run_record *last_good, *first_bad; /* each optional */
    bool from_the_start;                     /* every stored night breaches the limit */
    ARRAY(report_cause) causes;              /* likeliest first */
} report_problem;

/* A zeroed model is empty. It must not move once built. */
typedef struct {
    report_input in;
    pool strings;
    const char **titles; /* by index of result */
    run_lookup lookup;
    shown_ranks ranks;
    run_changes changes; /* from `against` */
    report_history history;
    ARRAY(report_subject) subjects; /* those that fail first */
    ARRAY(report_problem) problems; /* worst first */
} report_model;

/* Only this many problems are traced to a commit and a cause; the table of checks has them all. */
enum { MODEL_MOST_EXPLAINED = 12 };

/* The caller frees `model`, also after a failure. */
status model_build(const report_input *input, report_model *model, failure *why);
void model_free(report_model *model);

const char *model_title(const report_model *model, const run_result *result);
/* These give NULL when there is none. */
const run_result *model_result_at(const report_model *model, size_t index);
const report_subject *model_subject_of(const report_model *model, const run_result *result);
/* What `result` was in the run that this one is compared against. */
const run_result *model_counterpart(const report_model *model, const run_result *result);

/* False when only one of the two runs was traced: their times are then never compared. */
bool model_timed_alike(const report_model *model);
/* NaN when there is none to compare with. */
double model_reference_latency(const report_model *model, const report_side *side);
/* From paired samples where there are any, else from two runs that were timed the same way. */
speedup model_speedup(const report_model *model, const report_side *side);

/* The steps of model_build(). */
status model_add_subjects(report_model *model, failure *why);
status model_add_problems(report_model *model, failure *why);

/* The most results of a subject that differ in the number `key` alone, labelled by variant. Empty
 * unless that makes a curve. The caller frees `curve`. */
status subject_scaling(const report_model *model, const report_subject *subject, const char *key,
                       side_array *curve, failure *why);

#endif
