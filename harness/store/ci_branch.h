/* The branch of a run in a CI service. */
#ifndef KGATE_STORE_CI_BRANCH_H
#define KGATE_STORE_CI_BRANCH_H

#include "base/pool.h"

/* Gives `checked_out`, or on a detached HEAD the branch that the service names, or NULL. A fork's
 * branch becomes "fork:NAME", which no branch of the repository itself can be called. */
const char *ci_branch(const char *checked_out, pool *strings);

#endif
