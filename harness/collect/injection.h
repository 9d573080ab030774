/* What puts the collector into a program: an environment, and a folder for the spools. */
#ifndef KGATE_COLLECT_INJECTION_H
#define KGATE_COLLECT_INJECTION_H

#include "base/array.h"
#include "base/files.h"
#include "base/pool.h"

typedef enum {
    INJECT_RANGES, /* NVTX alone: CUPTI never starts, so times are not disturbed */
    INJECT_EVERYTHING,
} injection_depth;

typedef struct {
    file_path folder;
    string_array environment; /* NULL-terminated */
    pool strings;
} injection;

/* Fails when this build cannot inject, or another profiler has. */
status injection_check(failure *why);
/* The caller ends it, also after a failure. */
status injection_begin(injection_depth depth, injection *injected, failure *why);
/* Removes the folder. Safe on a zeroed one. */
void injection_end(injection *injected);

#endif
