#ifndef KGATE_TRACE_GUESSES_H
#define KGATE_TRACE_GUESSES_H

#include "trace/index.h"

/* Adds the trace's guesses to the run, one for each line. Skipped and ignored ones count too, since
 * a wrong turn there changes all that follows. `subject` must live as long as the run. */
status guesses_add(const trace_index *index, const char *subject, run_record *run, failure *why);

#endif
