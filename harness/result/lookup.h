/* Finds results and subjects in logarithmic time, for code that visits every result of a run. */
#ifndef KGATE_RESULT_LOOKUP_H
#define KGATE_RESULT_LOOKUP_H

#include "result/run.h"

/* Valid while the run gains no result or subject, and none changes its name, parameters or rank. */
typedef struct {
    const run_record *run;
    const run_result **results; /* by name, parameters and rank; then as in the run */
    const run_subject **subjects;
} run_lookup;

/* The caller frees `lookup`, also after a failure. */
status run_lookup_build(const run_record *run, run_lookup *lookup, failure *why);
/* Safe on a zeroed one. */
void run_lookup_free(run_lookup *lookup);

/* These give NULL when there is none. The result that they start from may be of another run. */
const run_subject *lookup_subject(const run_lookup *lookup, const char *name);
const run_result *lookup_result(const run_lookup *lookup, const char *name,
                                const key_values *params, int rank);
/* The same name, parameters and rank. */
const run_result *lookup_counterpart(const run_lookup *lookup, const run_result *like);
const run_result *lookup_parent(const run_lookup *lookup, const run_result *of);
/* That range of the same subject, variant, parameters and rank. A NULL range gives the whole. */
const run_result *lookup_range(const run_lookup *lookup, const run_result *of, const char *range);
/* The same for a step, which is optional. A server's rank that lacks it, as one that only prefills,
 * gives the kind of step that it has. */
const run_result *lookup_steps(const run_lookup *lookup, const run_result *of, const char *step);
/* The same for the range that is its subject's step. */
const run_result *lookup_step(const run_lookup *lookup, const run_result *of);
/* The baseline variant's result for the same subject, range, parameters and rank. */
const run_result *lookup_baseline(const run_lookup *lookup, const run_result *of);

/* The `count` results of that name, by parameters and then by rank, with the total first. */
const run_result *const *lookup_named(const run_lookup *lookup, const char *name, size_t *count);

#endif
