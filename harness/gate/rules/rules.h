/* Rules, as a rule file gives them. docs/rules.md describes every key. */
#ifndef KGATE_GATE_RULES_RULES_H
#define KGATE_GATE_RULES_RULES_H

#include "gate/gate.h"
#include "gate/rules/document.h"

enum { RULES_LARGEST_FILE_BYTES = 16 << 20, RULES_LONGEST_STRING_BYTES = 64 << 10 };

/* What a limit is measured from. */
typedef enum { FROM_ZERO, FROM_BASELINE, FROM_OTHER_RUN } limit_origin;

typedef struct {
    const char *key;
    limit_origin origin;
    bool upper; /* a higher value is the worse one */
} limit_kind;

enum { LIMIT_MAX, LIMIT_MIN, LIMIT_KINDS = 6 };
extern const limit_kind limit_kinds[LIMIT_KINDS];

typedef struct {
    const limit_kind *kind;
    const char *metric;
    double value;
    bool relative; /* for a change: a fraction of the other run's figure, not an amount */
    int line;
} rule_limit;

typedef enum { PER_UNSAID, PER_INSTANCE, PER_MEDIAN, PER_TOTAL } rule_per;

typedef struct {
    const char *name; /* a kernel's is shortened, as demangle_append_short() gives it */
    double count;
} named_count;

/* Each name once. Kernels are sorted by name. */
typedef ARRAY(named_count) named_counts;

#define ANY_RANK (-2)

typedef struct {
    const char *match;
    const char *device, *device_name, *size; /* optional filters */
    key_values params;
    const char *kernel, *reason; /* optional */
    const char *counted_with;    /* optional: the accepted run's counting_options() */
    ARRAY(rule_limit) limits;
    named_counts kernels; /* what the accepted run launched; only to explain a breach */
    /* For the whole of a trace: its step range, how many steps the limits are for, and the counts
     * outside them, which hold for any number. The name is optional. */
    named_count steps;
    named_counts outside; /* by metric; 0 where absent */
    const char *file;
    source_span span;
    int line;
    int rank; /* ANY_RANK, NO_RANK or one rank */
    rule_per per;
    gate_level level;
    bool literal; /* a * in `match` is just a star */
    bool default_params, optional, has_kernels;
    bool accepted;   /* `accept` wrote it, and may rewrite it */
    bool by_default; /* nobody named its file, so it covers only what the run asked for */
    bool claim;      /* built in: it covers only suites */
} gate_rule;

/* A zeroed set is empty. It owns its rules and their strings. */
typedef struct {
    pool strings;
    ARRAY(gate_rule) rules;
} rule_set;

/* These add a file's rules. Metrics outside the metric table are let through: only a run or a store
 * can tell whether they exist. The caller frees `set`, also after a failure. */
status rules_from_document(const yaml_document *document, rule_set *set, failure *why);
status rules_parse(const char *name, const char *bytes, size_t length, rule_set *set, failure *why);
status rules_read(const char *path, rule_set *set, failure *why);
void rule_set_free(rule_set *set);
void rule_free(gate_rule *rule);

/* The value of the key `rules` in a document that rules_from_document() has taken. */
const document_node *rules_list_node(const yaml_document *document);
/* NULL when the rule has none. */
const rule_limit *rule_find_limit(const gate_rule *rule, const limit_kind *kind,
                                  const char *metric);
double rule_outside_steps(const gate_rule *rule, const char *metric);
const char *rule_per_name(rule_per per);
void named_counts_sort(named_counts *counts);

#endif
