/* One limit on one result. */
#ifndef KGATE_GATE_LIMITS_H
#define KGATE_GATE_LIMITS_H

#include "gate/judge.h"

status judge_limit(gate_judgement *judge, const gate_rule *rule, const rule_limit *limit,
                   size_t result);

#endif
