/* From checks to a verdict, and what to do about it. */
#ifndef KGATE_GATE_CONCLUSION_H
#define KGATE_GATE_CONCLUSION_H

#include "gate/judge.h"

/* Orders and counts the checks, points each at the innermost breach, and settles the verdict. */
status judge_conclude(gate_judgement *judge);
/* Then adds the `accept` commands, each of which works as it is shown, and other advice. */
status judge_advise(gate_judgement *judge);

#endif
