/* Tally is the only place that counts. It joins device work to its launch by correlation id and
 * gives it to the ranges that were open when that call began. */
#ifndef KGATE_TRACE_TALLY_H
#define KGATE_TRACE_TALLY_H

#include "trace/idle.h"

/* Appends to `run` the result for the whole, first, and one for each range name, and describes
 * their subject. The trace's losses make those results and the run incomplete; they and its
 * warnings become the run's warnings. The events are put in time order. */
status tally_trace(event_trace *trace, const tally_options *options, run_record *run, failure *why);

/* Looks at each trace once it is counted, while the index points at its results. */
typedef status tally_inspector(const trace_index *index, const idle_stretches *idle,
                               run_record *run, failure *why);
status tally_inspected(event_trace *trace, const tally_options *options, tally_inspector *inspector,
                       run_record *run, failure *why);

/* The same for several traces, one at a time. `options` and `run` must outlive the sheet. */
typedef struct tally_sheet tally_sheet;

status tally_begin(const tally_options *options, run_record *run, tally_sheet **sheet,
                   failure *why);
void tally_inspect(tally_sheet *sheet, tally_inspector *inspector);
/* Adds the trace to the total and, unless `rank` is NO_RANK, to that rank's results. */
status tally_add(tally_sheet *sheet, event_trace *trace, int rank, failure *why);
/* Completes the results. */
status tally_finish(tally_sheet *sheet, failure *why);
/* Safe on NULL. */
void tally_free(tally_sheet *sheet);

#endif
