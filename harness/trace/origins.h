/* Gives each host event its operator and its line of the user's code. Only index_build() uses
 * this. */
#ifndef KGATE_TRACE_ORIGINS_H
#define KGATE_TRACE_ORIGINS_H

#include "trace/index.h"

/* Fills the index's `origins` and `source_of_frame`. The lines become names of the trace. */
status origins_find(event_trace *trace, trace_index *index, failure *why);

#endif
