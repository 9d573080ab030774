/* What a diff is asked, and what it finds. */
#ifndef KGATE_DIFF_JOB_H
#define KGATE_DIFF_JOB_H

#include "ab/bench.h"
#include "ab/revision/commits.h"
#include "compare/changes.h"
#include "count/program.h"
#include "gate/check.h"

typedef struct {
    const char *base, *build, *steps; /* optional */
    string_array common;              /* what both sides take from the working tree */
    string_array harmless;            /* guesses, as "model.py:88" */
    text name;
    program_request program;
    trace_counter *counter; /* its writer gets the working tree's trace */
    bool no_cache;
    string_array settings; /* the options that shape a recording, to tell cached runs apart */
    string_array outputs;  /* the files that kgate writes afterwards */
    progress_printer show_progress;
} diff_request;

typedef struct {
    work_tree tree;
    found_commit base;
    bool cached;
    run_record before, after;
    run_changes changes;
    gate_outcome judgement;
    text log; /* the end of what a failed command printed */
} diff_outcome;

#endif
