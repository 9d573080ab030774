/* Judging the whole of a trace that has another number of steps than the accepted one. */
#ifndef KGATE_GATE_STEPS_H
#define KGATE_GATE_STEPS_H

#include "gate/rules/rules.h"

/* The rule's step range in the run, if it has another number of instances there; else NULL. */
const run_result *steps_if_other_number(const gate_rule *rule, const run_record *run,
                                        const run_result *whole);
/* Brings the rule's `steps` and `outside` to those of `whole`. `range` is optional, and replaces
 * the rule's. The names must outlive the rule. */
status steps_refresh(gate_rule *rule, const run_record *run, const run_result *whole,
                     const char *range, bool *changed, failure *why);

#endif
