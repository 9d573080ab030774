/* Where a breach came from: the origins, kernels and ranges that differ from its reference's. With
 * no reference, those that hold the most. */
#ifndef KGATE_GATE_EXPLAIN_H
#define KGATE_GATE_EXPLAIN_H

#include "gate/judge.h"

/* Gives a check, which has its result and metric, its evidence. */
void judge_explain(gate_judgement *judge, gate_check *check);
void judge_explain_by(gate_judgement *judge, reference_kind reference, gate_check *check);
/* ", from aten::nonzero at model.py:88" for an explained check, or "". It keeps that. */
const char *judge_blame(gate_judgement *judge, gate_check *check);

#endif
