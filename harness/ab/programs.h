/* The two sides of an A/B comparison, when they are commands. */
#ifndef KGATE_AB_PROGRAMS_H
#define KGATE_AB_PROGRAMS_H

#include "ab/bench.h"
#include "ab/pairing.h"
#include "ab/revision/visit.h"
#include "ab/steps.h"
#include "collect/recording.h"
#include "trace/tally.h"

typedef struct {
    ab_bench *bench;
    /* Two shell commands, or else one NULL-terminated command and the two places to run it. */
    const char *commands[SIDE_COUNT];
    const char *const *words;
    const checkout *places[SIDE_COUNT];
    bool watched;        /* as for visit_begin() */
    const char *prepare; /* optional: runs before each of them, untimed */
    const char *range;   /* optional: the NVTX range to time in place of the process */
    bool alive;          /* they take steps when asked */
    int64_t warmups;     /* steps before those that are traced */
    const tally_options *counting;
} ab_programs;

/* Runs one side untimed, with its standard output in a file. */
status programs_run(const ab_programs *programs, ab_side side, const char *output, failure *why);
/* A rounds_plan's `measure`, for an ab_programs. */
status programs_measure(void *programs, ab_side side, double *time_ns, failure *why);
/* As recording_make. */
status programs_record(const ab_programs *programs, ab_side side, injection_depth depth,
                       recording *made, failure *why);
/* Fails if the program did, or if its trace lost anything. */
status programs_check_whole(const ab_programs *programs, ab_side side, const recording *made,
                            failure *why);
/* The median instance of `range`. Fails if the trace has no whole one. */
status programs_range_time(const ab_programs *programs, ab_side side, event_trace *trace,
                           double *time_ns, failure *why);

/* Begins a visit, prepares the side and appends the shell script that runs it. `channel` is
 * optional. The caller ends the visit, also after a failure. */
status programs_enter(const ab_programs *programs, ab_side side, const step_channel *channel,
                      side_visit *visit, text *script, failure *why);
/* "command A" or "command B". */
const char *programs_title(ab_side side);

#endif
