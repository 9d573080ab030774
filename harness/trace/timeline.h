/* A picture of one instance, in a few hundred spans however many events it has. */
#ifndef KGATE_TRACE_TIMELINE_H
#define KGATE_TRACE_TIMELINE_H

#include "trace/work.h"

/* Draws the whole and, unless it is a variant, the median instance of the ranges that take the most
 * time in all. The work must have been counted into the results that the index points at. A lack of
 * memory is left for run_check_memory(). */
void timeline_draw(trace_work *work, run_record *run);

#endif
