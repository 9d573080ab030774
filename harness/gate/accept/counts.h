/* A result's counts as the limits of a rule. */
#ifndef KGATE_GATE_ACCEPT_COUNTS_H
#define KGATE_GATE_ACCEPT_COUNTS_H

#include "gate/rules/rule.h"
#include "gate/view.h"

/* A rule for that result alone, with no rank and no count yet. It keeps what people added to `old`,
 * which is optional. False when out of memory; the caller frees `rule` either way. */
bool rule_describe(const run_view *view, size_t result, const gate_rule *old, gate_rule *rule);

/* The result's digest, or for a rule that is `per` total or median, that one figure of each count.
 */
status rule_digest(run_view *view, size_t result, rule_per per, const char *step, pool *memory,
                   result_digest *digest, failure *why);

/* Gives the rule a `max` for each count of the digest, and the digest as it is written down. */
bool rule_take_counts(gate_rule *rule, const result_digest *digest, pool *memory);

#endif
