/* Joins device work to API calls by process and correlation id. Only index_build() uses this. */
#ifndef KGATE_TRACE_JOIN_H
#define KGATE_TRACE_JOIN_H

#include "trace/index.h"

/* Sets the parent of device work, and marks launches and repeated records among the calls. */
status index_join(trace_index *index, failure *why);

#endif
