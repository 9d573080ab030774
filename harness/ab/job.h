/* What an A/B comparison is asked, and what it finds. */
#ifndef KGATE_AB_JOB_H
#define KGATE_AB_JOB_H

#include "ab/rounds.h"
#include "compare/changes.h"
#include "count/count.h"

/* All but `operands`, `plan` and `counter` is optional. */
typedef struct {
    /* Shell commands; with `suite`, builds of kgate; with `command`, git revisions. With `build`, a
     * suite's may be revisions too. */
    const char *operands[SIDE_COUNT];
    const char *const *command;                   /* NULL-terminated */
    const char *suite;                            /* SUITE/VARIANT */
    string_array suite_options, counting_options; /* as the builds' commands take them */
    const char *build;
    string_array common; /* what each revision takes from the working tree */

    const char *name, *range;
    const char *setup, *prepare;
    bool checks;       /* the outputs must agree */
    const char *judge; /* a shell command that says whether they do */
    bool keep_alive, no_counts;
    rounds_plan plan; /* without `measure` and `subject` */
    trace_counter *counter;
} ab_request;

typedef enum { AB_UNCHECKED, AB_OUTPUTS_AGREE, AB_OUTPUTS_DIFFER } ab_check;

typedef struct {
    run_record runs[SIDE_COUNT];
    const char *name; /* the workload, or SUITE/VARIANT */
    pairing pairs;
    ab_check check;
    bool counted;
    run_changes changes;
    failure fault; /* empty unless a traced pass failed */
} ab_outcome;

#endif
