/* One `kgate ab`, from its options to what it prints. */
#ifndef KGATE_CLI_AB_JOB_H
#define KGATE_CLI_AB_JOB_H

#include "ab/builds.h"
#include "ab/programs.h"
#include "ab/rounds.h"
#include "cli/tracing.h"

typedef enum { AB_UNCHECKED, AB_OUTPUTS_AGREE, AB_OUTPUTS_DIFFER } ab_check;

typedef struct {
    const cli_args *args;
    const char *operands[SIDE_COUNT];
    const char *name;
    const char *suite; /* SUITE/VARIANT, or NULL for two commands */
    rounds_plan plan;
    cli_tracing tracing;
    ab_programs programs;
    ab_builds builds;
    ab_bench bench;

    run_record runs[SIDE_COUNT];
    pairing pairs;
    ab_check check;
    bool counted;
    failure fault; /* empty unless a traced pass failed */
} ab_job;

/* Checks, times and counts both sides, and fills the runs. */
status ab_job_measure(ab_job *job, failure *why);
void ab_show_progress(size_t pairs, size_t next_stop, double left_ns);
/* Once the runs are stored. */
status ab_job_print(const ab_job *job, failure *why);
/* Under --json, what a script gets when nothing was timed because the outputs differ. */
status ab_job_print_rejection(const ab_job *job, failure *why);

#endif
