/* The faults of a run itself, which no rule can excuse. */
#ifndef KGATE_GATE_SOUNDNESS_H
#define KGATE_GATE_SOUNDNESS_H

#include "gate/judge.h"

/* Wrong outputs, lost data, a run of an older commit, and guesses in a dry run. */
status judge_soundness(gate_judgement *judge);

#endif
