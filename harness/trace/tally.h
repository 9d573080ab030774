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
    const char *prefix; /* optional: the results' subject is "PREFIX/SUBJECT" */
    bool same_thread;
    string_array skips, folds, ignores; /* as typed: RANGE:N, NAME=PATTERN, RANGE */
    /* Counts only what began in [from_ns, to_ns). Device work goes by its launch. */
    bool windowed;
    int64_t from_ns, to_ns;
    /* Where processes work on different devices, each device's processes also get results of their
     * own, with the device's index as rank. */
    bool ranks_by_device;
} tally_options;

/* Appends to `run` the result for the whole, first, and one for each range name. The trace's losses
 * make those results and the run incomplete; they and its warnings become the run's warnings. The
 * events are put in time order. */
status tally_trace(event_trace *trace, const tally_options *options, run_record *run, failure *why);

/* The same for several traces, one at a time. `options` and `run` must outlive the sheet. */
typedef struct tally_sheet tally_sheet;

status tally_begin(const tally_options *options, run_record *run, tally_sheet **sheet,
                   failure *why);
/* Adds the trace to the total and, unless `rank` is NO_RANK, to that rank's results. */
status tally_add(tally_sheet *sheet, event_trace *trace, int rank, failure *why);
/* Completes the results. */
status tally_finish(tally_sheet *sheet, failure *why);
/* Safe on NULL. */
void tally_free(tally_sheet *sheet);

/* Refuses a malformed skip or fold. */
status tally_check_options(const tally_options *options, failure *why);

#endif
