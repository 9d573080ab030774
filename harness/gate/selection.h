/* Which results of a run a rule is about. */
#ifndef KGATE_GATE_SELECTION_H
#define KGATE_GATE_SELECTION_H

#include "gate/rules/rule.h"
#include "gate/view.h"

typedef enum {
    RULE_APPLIES,
    RULE_NOT_APPLICABLE,
    RULE_FOR_OTHER_DEVICE, /* not applicable, though it names a result */
    RULE_SKIPPED,
    RULE_MATCHES_NOTHING,
} rule_reach;

/* A zeroed selection is empty, and one can be used again. */
typedef struct {
    rule_reach reach;
    ARRAY(size_t) results;
    size_t subject; /* for RULE_FOR_OTHER_DEVICE: that result's */
    text cause;     /* why the rule does not apply; or, where it does, a rank that the run lacks */
} rule_selection;

status rule_select(const gate_rule *rule, const run_view *view, rule_selection *selection,
                   failure *why);
void rule_selection_free(rule_selection *selection);

/* Whether the rule's figures were counted with other options than the result's. */
bool rule_counted_otherwise(const gate_rule *rule, const run_view *view, size_t result);
bool run_view_asked_for_variant(const run_view *view, const char *variant);
/* "no options" for an empty or NULL string. */
const char *counting_shown(const char *options);

#endif
