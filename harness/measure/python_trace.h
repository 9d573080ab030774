/* Counting a Python suite: its process is recorded as any program is. */
#ifndef KGATE_MEASURE_PYTHON_TRACE_H
#define KGATE_MEASURE_PYTHON_TRACE_H

#include "dry/settings.h"
#include "measure/python_suite.h"

/* Traces one warmed-up iteration of each included variant, in a range named SUITE/VARIANT, and
 * marks those that fail. Without `dry` it uses the pass's GPU. The caller frees `trace`. */
status python_trace(const pass_request *pass, const dry_settings *dry, const worker_watch *watch,
                    event_trace *trace, failure *why);

#endif
