/* How many steps a trace holds is the profiler's choice and not the program's, so nothing that
 * grows with their number is compared. */
#ifndef KGATE_COMPARE_STEPS_H
#define KGATE_COMPARE_STEPS_H

#include "result/lookup.h"

/* The range `step`, which is optional, of a workload's result; or NULL. */
const run_result *result_find_steps(const run_lookup *lookup, const run_result *of,
                                    const char *step);
/* The kinds of step: `steps` itself, which is optional, and a server's others of the same rank.
 * Start with `kind` NULL; NULL follows the last. */
const run_result *result_next_step_kind(const run_lookup *lookup, const run_result *steps,
                                        const run_result *kind);
/* A number above 0 that two traces share when they hold as many of `steps`, and as many of
 * the other kinds. 0 without `steps`. */
uint64_t result_steps_key(const run_lookup *lookup, const run_result *steps);
/* Whether it is a range around several instances of `step`, which is optional. */
bool result_spans_steps(const run_lookup *lookup, const run_result *result, const char *step);
/* The step that the run marks for a result's subject, or NULL. */
const char *result_usual_step(const run_lookup *lookup, const run_result *result);
/* Whether it holds several of those steps, so that its totals grow with the trace. */
bool result_grows_with_steps(const run_lookup *lookup, const run_result *result);
/* One figure of a count that does not grow with the trace: the median instance's, or for a whole
 * with steps the work at its two ends and in its heaviest gap. NaN when there is none. */
double result_steady_count(const run_lookup *lookup, const run_result *result, metric_id metric);

#endif
