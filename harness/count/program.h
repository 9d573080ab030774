/* Records a program and counts it: all of `record` but the storing. */
#ifndef KGATE_COUNT_PROGRAM_H
#define KGATE_COUNT_PROGRAM_H

#include "count/count.h"
#include "dry/recording.h"

typedef struct {
    recording_request recording;
    dry_settings dry; /* its `gpu` is NULL on the machine's own devices */
} program_request;

/* Runs the program in this process's working folder and environment, and adds its results to `run`.
 * The caller calls count_finish(). A program that fails is no failure here: its results are
 * incomplete, and `fault`, which is otherwise empty, says why. */
status count_program(supervisor *parent, const program_request *request, const char *workload,
                     trace_counter *counter, run_record *run, failure *fault, failure *why);

#endif
