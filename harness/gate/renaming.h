/* Rules that were written when a range's name still held a hash or a batch size. */
#ifndef KGATE_GATE_RENAMING_H
#define KGATE_GATE_RENAMING_H

#include "gate/rules/rule.h"
#include "gate/view.h"

/* Gives them the names that those ranges have in the run. */
status rules_follow_renaming(rule_set *set, const run_view *view, failure *why);

#endif
