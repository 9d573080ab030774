/* From checks to a verdict. */
#ifndef KGATE_GATE_CONCLUSION_H
#define KGATE_GATE_CONCLUSION_H

#include "gate/judge.h"

/* Orders and counts the checks, points each at the innermost breach, and settles the verdict. */
status judge_conclude(gate_judgement *judge);

#endif
