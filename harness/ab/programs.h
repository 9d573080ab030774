/* The two sides of an A/B comparison, when they are shell commands. */
#ifndef KGATE_AB_PROGRAMS_H
#define KGATE_AB_PROGRAMS_H

#include "ab/bench.h"
#include "ab/pairing.h"
#include "collect/recording.h"
#include "trace/tally.h"

typedef struct {
    ab_bench *bench;
    const char *commands[SIDE_COUNT];
    const char *prepare; /* optional: runs before each of them, untimed */
    const char *range;   /* optional: the NVTX range to time in place of the process */
    const tally_options *counting;
} ab_programs;

/* A rounds_plan's `measure`, for an ab_programs. */
status programs_measure(void *programs, ab_side side, double *time_ns, failure *why);
/* Runs each side once. STATUS_FAILED when their standard outputs differ or, if there is a `judge`,
 * when that shell command fails on them. Sets `empty` if neither printed anything. */
status programs_check(const ab_programs *programs, const char *judge, bool *empty, failure *why);
/* As recording_make. */
status programs_record(const ab_programs *programs, ab_side side, injection_depth depth,
                       recording *made, failure *why);

/* Counts the instances of a range whose last GPU work has no wait after it, inside the range. */
status range_count_unwaited(event_trace *trace, const tally_options *counting, const char *range,
                            size_t *unwaited, failure *why);

#endif
