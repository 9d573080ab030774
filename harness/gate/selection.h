/* Which results of a run a rule is about. */
#ifndef KGATE_GATE_SELECTION_H
#define KGATE_GATE_SELECTION_H

#include "gate/rules/rules.h"

typedef struct {
    const char *name;    /* in valid UTF-8, as a rule file has to spell it */
    const char *options; /* its counting_options() */
    bool suite;
} view_subject;

/* What matching needs of a run, worked out once. The run must outlive it. */
typedef struct {
    const run_record *run;
    const char **names; /* by result, in valid UTF-8 */
    size_t *subject_of; /* by result: its place in `subjects` */
    ARRAY(view_subject) subjects;
    const char *variants; /* optional: those that the run was limited to, joined by commas */
    bool has_set;         /* the run was given --set */
    bool untimed;         /* the run was given --rounds 0 */
    pool memory;
} run_view;

/* The caller frees `view`, also after a failure. */
status run_view_open(const run_record *run, run_view *view, failure *why);
void run_view_free(run_view *view);
bool run_view_asked_for_variant(const run_view *view, const char *variant);

/* Whether it is a group of suite runs that were on different GPUs, which has no accepted file. */
bool run_mixes_gpus(const run_record *run);

typedef enum { RULE_APPLIES, RULE_NOT_APPLICABLE, RULE_SKIPPED, RULE_MATCHES_NOTHING } rule_reach;

/* Unless the rule applies, appends why not to `cause`. */
rule_reach rule_reach_in(const gate_rule *rule, const run_view *view, text *cause);
/* For a rule that applies: whether it does to this result. */
bool rule_selects(const gate_rule *rule, const run_view *view, size_t result);

/* Whether the rule's figures were counted with other options than the result's. */
bool rule_counted_otherwise(const gate_rule *rule, const run_view *view, size_t result);

/* Whether results of its subject hold other values of this parameter. */
bool run_view_param_varies(const run_view *view, size_t result, const key_value *param);

#endif
