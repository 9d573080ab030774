/* A rule, as a rule file gives it. docs/rules.md describes every key. */
#ifndef KGATE_GATE_RULES_RULE_H
#define KGATE_GATE_RULES_RULE_H

#include "compare/digest.h"
#include "gate/rules/document.h"

/* What a limit is measured from. */
typedef enum { FROM_ZERO, FROM_BASELINE, FROM_OTHER_RUN } limit_origin;

typedef struct {
    const char *key;
    limit_origin origin;
    bool upper; /* a higher value is the worse one */
} limit_kind;

enum { LIMIT_MAX, LIMIT_MIN, LIMIT_MAX_INCREASE = 4, LIMIT_MAX_DECREASE, LIMIT_KINDS };
extern const limit_kind limit_kinds[LIMIT_KINDS];

typedef struct {
    const limit_kind *kind;
    const char *metric;
    const metric_info *known; /* NULL for another tool's metric */
    double value;
    bool relative; /* for a change: a fraction of the other run's figure, not an amount */
    int line;
} rule_limit;

typedef enum { PER_UNSAID, PER_INSTANCE, PER_MEDIAN, PER_TOTAL } rule_per;
/* From PER_INSTANCE on. Ends with NULL. */
extern const char *const rule_per_names[];

typedef struct {
    int first, last;
} rank_span;

typedef struct {
    const char *match;
    const char *device, *device_name, *size; /* optional filters */
    key_values params;
    ARRAY(rank_span) ranks;      /* rising; none for any rank, and NO_RANK alone for `none` */
    const char *kernel, *reason; /* optional */
    const char *counted_with;    /* optional: the accepted run's counting options */
    const char *harmless,
        *code; /* optional: a file, and a line of it that may guess in a dry run */
    ARRAY(rule_limit) limits;
    result_digest
        counts; /* the `max` of each exact count, with all that `accept` wrote beside it */
    const char *file;
    source_span span;
    int line;
    rule_per per;
    bool only_warns;
    bool literal; /* a * in `match` is just a star */
    bool default_params, optional;
    bool accepted;   /* `accept` wrote it, and may rewrite it */
    bool by_default; /* nobody named its file, so it covers only what the run asked for */
    bool claim;      /* built in: it covers only suites */
    bool renamed;    /* `match` is what its range is called today */
    bool superseded; /* its range now shares a name with an earlier rule's, which took its limits */
} gate_rule;

/* A zeroed set is empty. It owns its rules and their strings. */
typedef struct {
    pool strings;
    ARRAY(gate_rule) rules;
    string_array files; /* that they were read from */
} rule_set;

void rule_set_free(rule_set *set);
void rule_free(gate_rule *rule);

/* NULL when the rule has none. */
const rule_limit *rule_find_limit(const gate_rule *rule, const limit_kind *kind,
                                  const char *metric);
/* Whether it is one of the limits that `accept` rewrites. */
bool rule_accepts(const gate_rule *rule, const rule_limit *limit);
/* The highest counts that the rule allows, and NaN for the rest. */
metric_values rule_maxima(const gate_rule *rule);
/* They must follow the rule's other ranks. False when out of memory. */
bool rule_add_ranks(gate_rule *rule, int first, int last);
bool rule_takes_rank(const gate_rule *rule, int rank);
/* "model.py:88" also names "src/model.py:88". */
bool names_guess(const char *typed, const run_guess *guess);
/* Whether the rule says that this guess is harmless. */
bool rule_excuses(const gate_rule *rule, const run_guess *guess);
/* The table's entry for a name in any letter case, or NULL. */
const metric_info *metric_as_typed(const char *name);

#endif
