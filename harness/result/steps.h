/* The whole of a trace grows with the number of steps that were traced, which is the profiler's
 * choice and not the program's. */
#ifndef KGATE_RESULT_STEPS_H
#define KGATE_RESULT_STEPS_H

#include "result/run.h"

#define USUAL_STEP_RANGE "ProfilerStep"

/* The range of that name in the whole of a workload; NULL for any other result, or without one. */
const run_result *run_find_steps(const run_record *run, const run_result *whole, const char *range);
/* Whether two wholes both have the usual steps, in different numbers. */
bool step_counts_differ(const run_record *a, const run_result *a_whole, const run_record *b,
                        const run_result *b_whole);
/* What the whole holds of a count outside its steps. NaN unless both sum that count. */
double count_outside_steps(const run_result *whole, const run_result *steps, const char *metric);

#endif
