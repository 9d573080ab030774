/* The stages of a judgement, in their order. Each has a file of its own. */
#ifndef KGATE_GATE_STAGES_H
#define KGATE_GATE_STAGES_H

#include "gate/judge.h"

/* The faults of the run itself, which no rule can excuse: wrong outputs, lost data, a run of an
 * older commit, and guesses in a dry run. */
status judge_soundness(gate_judgement *judge);
/* Each rule on the results that it selects. Also says which rules do not apply, and which should
 * have and could not. */
status judge_rules(gate_judgement *judge);
/* The run against its earlier nights. */
status judge_history(gate_judgement *judge);
/* Orders and counts the checks, points each at the innermost breach, and settles the verdict. */
status judge_conclude(gate_judgement *judge);
/* Adds the `accept` commands, each of which works as it is shown, and other notes. */
status judge_advise(gate_judgement *judge);

#endif
