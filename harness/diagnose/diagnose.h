/* From a trace to advice: known causes of slowness, each with its evidence and an estimated cost.
 */
#ifndef KGATE_DIAGNOSE_DIAGNOSE_H
#define KGATE_DIAGNOSE_DIAGNOSE_H

#include "trace/idle.h"

/* Appends the trace's findings to `run`, whose results the index must point at. A rule that the
 * trace gives nothing to look at leaves one entry marked `blind`. */
status diagnose_trace(const trace_index *index, const idle_stretches *idle, run_record *run,
                      failure *why);
/* For qsort: costliest first, then those with no estimate by their number of events. */
int finding_compare(const void *left, const void *right);

#endif
