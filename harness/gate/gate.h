/* The gate: judges a run, and says what it found. docs/rules.md describes the rules. */
#ifndef KGATE_GATE_GATE_H
#define KGATE_GATE_GATE_H

#include "gate/check.h"
#include "gate/request.h"

/* STATUS_OK whatever the verdict, also with nothing to check; a bad rule file is bad input. The
 * caller frees `outcome`, also after a failure. */
status gate_judge(const gate_request *request, gate_outcome *outcome, failure *why);

#endif
