/* The passes of an A/B comparison of commands: first runs, timing and tracing. */
#ifndef KGATE_AB_COMMANDS_H
#define KGATE_AB_COMMANDS_H

#include "ab/job.h"
#include "ab/revisions.h"

/* `revisions` is NULL for two shell commands. */
status commands_compare(const ab_request *request, ab_bench *bench, ab_revisions *revisions,
                        ab_outcome *outcome, failure *why);

#endif
