/* Tracing with CUPTI, once in a process's life: a second start would miscorrelate graphs. */
#ifndef KGATE_COLLECT_LIBRARY_CUPTI_SESSION_H
#define KGATE_COLLECT_LIBRARY_CUPTI_SESSION_H

#include "base/status.h"

/* Needs an open spool and a driver. Makes no CUDA call. */
status cupti_session_start(failure *why);
/* Returns once the records of the work that has ended are in the spool. */
void cupti_session_flush(void);
/* Flushes everything. Does nothing a second time, without a start, or in a forked child. */
void cupti_session_stop(void);

#endif
