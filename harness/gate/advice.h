/* What to do about a verdict. */
#ifndef KGATE_GATE_ADVICE_H
#define KGATE_GATE_ADVICE_H

#include "gate/judge.h"

/* Adds the `accept` commands, each of which works as it is shown, and other notes. */
status judge_advise(gate_judgement *judge);

#endif
