/* The code of the two sides of an A/B comparison, when git revisions name it. */
#ifndef KGATE_AB_REVISIONS_H
#define KGATE_AB_REVISIONS_H

#include "ab/bench.h"
#include "ab/pairing.h"
#include "ab/revision/checkout.h"
#include "result/run.h"

#define WORKING_TREE "."

/* A zeroed one is empty. */
typedef struct {
    work_tree tree;
    const char *names[SIDE_COUNT];   /* NULL for a side that is no revision */
    const char *commits[SIDE_COUNT]; /* NULL for the working tree too */
    checkout sides[SIDE_COUNT];
    const char *build; /* optional */
} ab_revisions;

/* Once `names` is set. */
status revisions_find(ab_revisions *revisions, failure *why);
/* Checks out and builds each side. `common` and `command` are as for tree_survey(). */
status revisions_make(ab_revisions *revisions, ab_bench *bench, const string_array *common,
                      const char *const *command, failure *why);
/* After a watched run of each: fails unless each ran its own code. */
status revisions_prove(ab_revisions *revisions, failure *why);
void revisions_free(ab_revisions *revisions);

/* Runs a shell command on that side, to build it. */
status revision_build(ab_bench *bench, checkout *side, const char *command, bool watched,
                      failure *why);
/* Gives the run of a checkout its commit, and lets its source lines name the working tree. */
void revision_stamp(const checkout *side, run_record *run);

#endif
