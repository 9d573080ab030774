/* What a trace is a trace of. A run has one part for each suite case, workload or rank. */
#ifndef KGATE_TRACE_PART_H
#define KGATE_TRACE_PART_H

#include "trace/tally.h"

/* It owns nothing. */
typedef struct {
    /* The subject and how to count. `variant` is not used: every range named "SUBJECT/..." of a
     * suite's trace is a variant. */
    tally_options counting;
    int rank;
    bool is_suite;
    const char *size; /* these three are for a suite */
    key_values params;
    bool custom_params;
} trace_part;

#endif
