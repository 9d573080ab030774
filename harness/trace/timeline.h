/* A picture of one instance, in a few hundred spans however many events it has. */
#ifndef KGATE_TRACE_TIMELINE_H
#define KGATE_TRACE_TIMELINE_H

#include "trace/work.h"

/* The instance must have been counted. A lack of memory is left for run_check_memory(). */
void timeline_draw(const trace_work *work, const work_instance *instance, run_record *run,
                   run_result *result);

#endif
