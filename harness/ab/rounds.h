/* The timed part of an A/B comparison: warm-up runs, then pairs until there are enough. */
#ifndef KGATE_AB_ROUNDS_H
#define KGATE_AB_ROUNDS_H

#include "ab/bench.h"
#include "ab/pairing.h"

typedef struct {
    /* Times one side once. */
    status (*measure)(void *subject, ab_side side, double *time_ns, failure *why);
    void *subject;
    progress_printer show_progress;
    int64_t warmups;   /* for each side */
    int64_t budget_ns; /* with `strict`, it includes the warm-up and stops a running program */
    bool strict;
    double least_factor; /* as in pairing */
    uint64_t seed;
} rounds_plan;

/* Gives at least one pair. A run that hangs is a failure, whatever came before.
 * The caller frees `pairs`, also after a failure. */
status rounds_take(ab_bench *bench, const rounds_plan *plan, pairing *pairs, failure *why);

#endif
