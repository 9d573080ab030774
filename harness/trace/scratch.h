/* A temporary file that has no name, so that nothing is left behind however the program ends. */
#ifndef KGATE_TRACE_SCRATCH_H
#define KGATE_TRACE_SCRATCH_H

#include "base/status.h"

/* Gives a descriptor for reading and writing, which the caller closes. */
status scratch_open(int *file, failure *why);

#endif
