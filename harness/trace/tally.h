/* Tally is the only place that counts. It joins device work to its launch by correlation id and
 * gives it to the ranges that were open when that call began. */
#ifndef KGATE_TRACE_TALLY_H
#define KGATE_TRACE_TALLY_H

#include "result/run.h"
#include "trace/trace.h"

typedef struct {
    const char *subject;
    /* For a suite. The trace holds one range named "SUBJECT/VARIANT": it is the variant's result,
     * the ranges inside it are that variant's ranges, and everything outside is left out. */
    const char *variant;
    bool same_thread;
    string_array skips, folds, ignores; /* as typed: RANGE:N, NAME=PATTERN, RANGE */
} tally_options;

/* Appends to `run` the result for the whole, first, and one for each range name. The trace's losses
 * make those results and the run incomplete; they and its warnings become the run's warnings. The
 * events may be reordered. */
status tally_trace(event_trace *trace, const tally_options *options, run_record *run, failure *why);

#endif
