/* What tells a new run from every other. */
#ifndef KGATE_RESULT_STAMP_H
#define KGATE_RESULT_STAMP_H

#include "result/run.h"

/* Gives the run its UUID, the time, and the host's description. */
status run_stamp(run_record *run, failure *why);

#endif
