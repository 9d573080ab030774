/* What is counted, and under which name. */
#ifndef KGATE_TRACE_OPTIONS_H
#define KGATE_TRACE_OPTIONS_H

#include "result/run.h"

typedef struct {
    const char *subject;
    /* For a suite. The trace holds one range named "SUBJECT/VARIANT": it is the variant's result,
     * the ranges inside it are that variant's ranges, and everything outside is left out. */
    const char *variant;
    const char *prefix; /* optional: the results' subject is "PREFIX/SUBJECT" */
    bool same_thread;
    string_array skips, folds, ignores; /* as typed: RANGE:N, NAME=PATTERN, RANGE */
    /* Counts only what began in [from_ns, to_ns). Device work goes by its launch. */
    bool windowed;
    int64_t from_ns, to_ns;
    /* The window is a block of a longer program, so not even a guess before it counts. */
    bool block;
    /* Where processes work on different devices, each device's processes also get results of their
     * own, with the device's index as rank. */
    bool ranks_by_device;
} tally_options;

typedef struct {
    text range;
    int64_t instances;
} range_skip;

/* The caller frees `skip->range`, also after a failure. */
status skip_parse(const char *typed, range_skip *skip, failure *why);
/* Refuses a malformed skip or fold. */
status tally_check_options(const tally_options *options, failure *why);
/* As a subject's `counting`. NULL when there are none. */
const char *tally_options_spelled(const tally_options *options, pool *strings);

#endif
