/* What puts the collector into a program: an environment, and a folder for the spools. */
#ifndef KGATE_COLLECT_INJECTION_H
#define KGATE_COLLECT_INJECTION_H

#include "base/files.h"
#include "collect/variables.h"

typedef enum {
    INJECT_RANGES, /* NVTX alone: CUPTI never starts, so times are not disturbed */
    INJECT_EVERYTHING,
    INJECT_STAND_IN, /* only the observer: the dry run brings its own library */
} injection_depth;

typedef struct {
    file_path folder;
    variable_list variables; /* without those that the program inherits */
} injection;

/* Fails when the collector is missing, or another profiler has taken its place. */
status injection_check(failure *why);
/* The caller ends it, also after a failure. */
status injection_begin(injection_depth depth, injection *injected, failure *why);
/* Whether something has deleted files of the folder, as a cleaner of temporary files does. */
bool injection_was_cleaned(const injection *injected);
/* Removes the folder. Safe on a zeroed one. */
void injection_end(injection *injected);

#endif
