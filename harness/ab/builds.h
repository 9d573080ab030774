/* The two sides of an A/B comparison, when they are one suite variant in two builds of kgate. */
#ifndef KGATE_AB_BUILDS_H
#define KGATE_AB_BUILDS_H

#include "ab/bench.h"
#include "ab/pairing.h"
#include "result/run.h"

/* Set the first three, and zero the rest. */
typedef struct {
    ab_bench *bench;
    const string_array *options;  /* for both builds' `run` and `sample` */
    const string_array *counting; /* for `run` alone */
    const char *target;           /* SUITE/VARIANT */
    const char *suite, *variant;
    const char *programs[SIDE_COUNT];
    pool strings;
} ab_builds;

/* Each place is a checkout, a build folder or a program. */
bool builds_has_program(const char *place);
status builds_find(ab_builds *builds, const char *target, const char *const places[SIDE_COUNT],
                   failure *why);
/* Has one build check and count the variant, and loads that run, with the build's commit. A wrong
 * output is STATUS_FAILED. The caller frees `run`, also after a failure. */
status builds_count(ab_builds *builds, ab_side side, run_record *run, failure *why);
/* A rounds_plan's `measure`, for an ab_builds. */
status builds_measure(void *builds, ab_side side, double *time_ns, failure *why);
void builds_free(ab_builds *builds);

#endif
