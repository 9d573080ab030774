/* The gate: judges a run by rules, and says what it found. docs/rules.md describes the rules. */
#ifndef KGATE_GATE_GATE_H
#define KGATE_GATE_GATE_H

#include "base/json.h"
#include "result/run.h"
#include "store/store.h"

typedef enum { GATE_FAIL, GATE_UNKNOWN, GATE_PASS } gate_verdict;

/* Worst first. CHECK_UNKNOWN is "could not judge". */
typedef enum { CHECK_FAIL, CHECK_UNKNOWN, CHECK_WARN, CHECK_PASS, CHECK_STATES } check_state;

typedef enum { LEVEL_FAIL, LEVEL_WARN } gate_level;

/* A kernel whose count, or a range whose share of the metric, differs from what it was. */
typedef struct {
    const char *name;     /* as people read it: a kernel's is demangled */
    double before, after; /* `before` is NaN when nothing says what it was */
    size_t result;        /* a range's index in the run */
    double host_ns; /* how long a range was open: of two that changed alike, the inner is shorter */
} gate_change;

typedef ARRAY(gate_change) gate_changes;

#define NO_RESULT SIZE_MAX

/* One limit on one result, or one fault of the run itself. */
typedef struct {
    check_state state;
    gate_level level;
    /* A rule's key ("max", "min", "max_ratio"...), "history", "output" (the answer was wrong),
     * "data" (something needed is missing) or "match" (a rule matched nothing). */
    const char *kind;
    size_t result;       /* its index in the run, or NO_RESULT */
    const char *name;    /* the result's, or else the rule's pattern, or "run" */
    const char *title;   /* the name, with what tells the result from others of that name */
    const char *metric;  /* optional */
    const char *kernel;  /* optional: the rule's kernel pattern */
    double value, limit; /* NaN when there is none; ratios for a ratio, fractions for a change */
    double bound;        /* the limit in the metric's own unit; NaN when there is none */
    double excess;       /* how far beyond the limit, as a fraction of it; orders the checks */
    bool ambiguous;      /* a warning that better evidence could turn into a failure */
    const char *shown_value, *shown_limit; /* "12", "<= 0.95×"; empty when there is none */
    const char *message;                   /* one line: what was found, and by how much */
    const char *reason;                    /* optional: the rule's own */
    const char *file;                      /* optional: where the rule is */
    int line;
    gate_changes kernels, ranges; /* for a breach, largest change first */
    size_t enclosed;       /* how many breached ranges lie in its result; the fewest come first */
    const char *innermost; /* optional: the title of the innermost of those */
    const char *accept;    /* optional: the command that accepts the breach */
} gate_check;

/* A rule, or a skipped suite, that has nothing to say about this run. */
typedef struct {
    const char *match;
    const char *why;
    const char *file; /* optional */
    int line;
} gate_unapplied;

/* A zeroed outcome is empty. It owns all its strings, and so outlives the run. */
typedef struct {
    pool strings;
    gate_verdict verdict;
    size_t counts[CHECK_STATES];
    bool suspect;             /* the night looks worse than its history, and awaits a second run */
    ARRAY(gate_check) checks; /* worst first, but a range before those around it */
    ARRAY(gate_unapplied) unapplied;
    string_array files; /* the rule files that were read */
    string_array notes; /* advice, such as the command that makes a missing accepted file */
} gate_outcome;

/* Everything but `run` is optional. */
typedef struct {
    const run_record *run;
    string_array rule_files; /* none: the built-in claims and the accepted files in baselines/ */
    const run_record *against;
    run_store *store;          /* the run's: rules may name any metric that it holds */
    bool history;              /* judge the run against that store's earlier nights too */
    const char *branch;        /* the branch of those nights */
    const run_record *confirm; /* a second, separate run of the same night */
    const char *store_path;    /* for the commands in messages; NULL when it is the default */
} gate_request;

/* STATUS_OK whatever the verdict, also with nothing to check; a bad rule file is bad input. The
 * caller frees `outcome`, also after a failure. */
status gate_judge(const gate_request *request, gate_outcome *outcome, failure *why);
void gate_outcome_free(gate_outcome *outcome);

/* False for a side of `ab`, and for a shard that was named alone. */
bool gate_judges_group(const run_record *run);

const char *gate_verdict_name(gate_verdict verdict); /* "fail", "unknown", "pass" */
const char *check_state_name(check_state state);     /* "fail", "unknown", "warn", "pass" */
/* Appends "2 failed, 1 warning, 40 passed". */
void gate_append_summary(const gate_outcome *outcome, text *summary);
/* Appends "gemm 3 -> 4 (+1)". `metric` gives the unit: the check's for a range, else "kernels". */
void gate_append_change(const gate_change *change, const char *metric, text *line);
/* Appends the first few of `check->kernels` or `check->ranges` in that form, joined by commas. */
void gate_append_kernels(const gate_check *check, text *line);
void gate_append_ranges(const gate_check *check, text *line);
/* What `gate --json` prints. The caller releases it; NULL when out of memory. */
json_t *gate_outcome_json(const gate_outcome *outcome);

#endif
