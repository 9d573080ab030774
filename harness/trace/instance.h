/* The figures of one instance that are no sums: its times and its peak memory. */
#ifndef KGATE_TRACE_INSTANCE_H
#define KGATE_TRACE_INSTANCE_H

#include "trace/work.h"

typedef struct {
    int64_t finish_ns;       /* when it and its device work had ended */
    int64_t queued_until_ns; /* when the work that was launched before it had left its streams */
} instance_times;

/* The whole runs from its first counted event to its last, unless it is a variant. */
work_instance instance_of_whole(const work_share *share);
instance_times instance_times_of(const work_share *share, const work_instance *instance);
/* The most device memory that one of its processes held. */
int64_t instance_peak_memory(const work_share *share, const work_instance *instance);

#endif
