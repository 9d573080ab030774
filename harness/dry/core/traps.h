/* Functions that stand for any that is not modelled, and tell which was called. */
#ifndef KGATE_DRY_CORE_TRAPS_H
#define KGATE_DRY_CORE_TRAPS_H

#define UNMODELLED_REMEDY ", so its work is missing; avoid that call, or record on a GPU"

/* A function that ignores its arguments, calls dry_unmodelled(name) and returns `error`. */
void *trap_for(const char *name, int error);

#endif
