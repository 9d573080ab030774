/* Ranks for the processes of one trace. */
#ifndef KGATE_TRACE_RANKS_H
#define KGATE_TRACE_RANKS_H

#include "trace/index.h"

typedef struct {
    int *of_process;     /* the device on which it did most of its work, or NO_RANK */
    ARRAY(int) distinct; /* ascending */
} process_ranks;

/* The caller frees `ranks`, also after a failure. */
status ranks_by_device(const trace_index *index, process_ranks *ranks, failure *why);
void ranks_free(process_ranks *ranks);

#endif
