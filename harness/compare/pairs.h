/* Whether two runs may be compared, and which of their results belong together. */
#ifndef KGATE_COMPARE_PAIRS_H
#define KGATE_COMPARE_PAIRS_H

#include "result/lookup.h"

/* By the index of a result in its run: its counterpart in the other, or NULL. */
typedef struct {
    const run_result **before_of, **after_of;
} result_pairs;

/* Pairs results by name, parameters and rank; failing that, by name and rank where there is no
 * doubt. Two runs of one workload each are paired whatever the workloads are called, and a range
 * keeps its counterpart under the name that it has today. The arrays live in `memory`. */
status results_pair(const run_record *before, const run_record *after, pool *memory,
                    result_pairs *pairs, failure *why);

/* Why the counts of `before` say nothing about those of `after` for a subject, as in "ran on
 * another device"; NULL when they do. */
const char *subjects_unlike(const run_record *before, const run_subject *then,
                            const run_record *after, const run_subject *now);

#endif
