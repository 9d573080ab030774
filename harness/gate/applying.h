/* Each rule on the results that it selects. */
#ifndef KGATE_GATE_APPLYING_H
#define KGATE_GATE_APPLYING_H

#include "gate/judge.h"

/* Also says which rules do not apply, and which should have and could not. */
status judge_rules(gate_judgement *judge);

#endif
