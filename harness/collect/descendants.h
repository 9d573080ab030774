/* This process's children, their children and so on, as /proc shows them. */
#ifndef KGATE_COLLECT_DESCENDANTS_H
#define KGATE_COLLECT_DESCENDANTS_H

#include <sys/types.h>

#include "base/array.h"

typedef ARRAY(pid_t) pid_array;

/* The living ones, without those in `except` and theirs. The caller frees the array. */
pid_array descendants_list(const pid_array *except);
bool pid_array_has(const pid_array *pids, pid_t pid);

#endif
