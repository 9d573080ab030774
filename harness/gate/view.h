/* What matching rules to a run needs of it, worked out once. */
#ifndef KGATE_GATE_VIEW_H
#define KGATE_GATE_VIEW_H

#include "compare/digest.h"

typedef struct {
    const char *name; /* in valid UTF-8, as a rule file has to spell it */
    run_subject subject;
    bool suite;
    bool ran, skipped, broken; /* what some of its results did */
    size_t job_ranks;          /* the fewest that the job can have had */
    size_t ranks;              /* how many gave results */
} view_subject;

typedef struct {
    const char *name; /* in valid UTF-8 */
    size_t subject;   /* its place in `subjects` */
    size_t namesake;  /* the next result of that name, or SIZE_MAX */
} view_result;

/* The run must outlive it. */
typedef struct {
    const run_record *run;
    digest_source source;
    view_result *results;
    ARRAY(view_subject) subjects;
    name_table subject_names, result_names;
    size_t *first_named;  /* by id in result_names */
    const char *variants; /* optional: those that the run was limited to, joined by commas */
    bool has_set;         /* the run was given --set */
    const char *untimed;  /* optional: why it has no times */
    pool memory;
} run_view;

/* The caller frees `view`, also after a failure. */
status run_view_open(const run_record *run, run_view *view, failure *why);
void run_view_free(run_view *view);

/* The first result of that name, or SIZE_MAX. */
size_t run_view_first_named(const run_view *view, const char *name);

static inline const view_subject *run_view_subject(const run_view *view, size_t result) {
    return &view->subjects.items[view->results[result].subject];
}

/* False for a range whose work other rules hold, and which comes and goes with no change for the
 * worse. `step` is optional. */
bool run_view_needs_rule(const run_view *view, size_t result, const char *step);

/* STATUS_OK, or why its counts cannot be accepted. */
status run_check_acceptable(const run_record *run, failure *why);

/* Bad input unless a workload has the range that --steps names, if any. */
status run_check_steps(const run_record *run, const char *steps, failure *why);

#endif
