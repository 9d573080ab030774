/* What git says about the working folder. Outside a repository, or without git, it says nothing. */
#ifndef KGATE_STORE_GIT_H
#define KGATE_STORE_GIT_H

#include "base/pool.h"

typedef struct {
    const char *commit, *branch; /* optional */
    bool dirty;                  /* a tracked file differs from the commit */
} git_state;

/* The strings of both go to `strings`. */
git_state git_read_state(pool *strings);
/* The full hash of a name such as HEAD~1 or v2.0, or NULL. */
const char *git_resolve(const char *name, pool *strings);

#endif
