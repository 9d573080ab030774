/* A limit's number as people type it: 1,024 and 5 % and 2 ms and 0,95. */
#ifndef KGATE_GATE_RULES_NUMBER_H
#define KGATE_GATE_RULES_NUMBER_H

#include "gate/rules/rule.h"

/* Sets `value` and `relative` of a limit that has its kind and metric. A number that could be read
 * in two ways is bad input; the message leaves the file and line to the caller. */
status limit_read_number(const char *typed, rule_limit *limit, failure *why);

#endif
