/* What a judgement found, as values. Text, JSON, JUnit, Markdown and HTML only render these. */
#ifndef KGATE_GATE_CHECK_H
#define KGATE_GATE_CHECK_H

#include "compare/counts.h"

typedef enum { GATE_FAIL, GATE_UNKNOWN, GATE_PASS } gate_verdict;

/* Worst first. CHECK_UNKNOWN is "could not judge". */
typedef enum { CHECK_FAIL, CHECK_UNKNOWN, CHECK_WARN, CHECK_PASS, CHECK_STATES } check_state;

typedef enum { LEVEL_FAIL, LEVEL_WARN } gate_level;

typedef enum {
    CHECK_LIMIT,   /* a figure against a number: max or min */
    CHECK_RATIO,   /* against the baseline variant's: max_ratio or min_ratio */
    CHECK_CHANGE,  /* against another run's: max_increase or max_decrease */
    CHECK_HISTORY, /* against earlier nights */
    CHECK_KERNELS, /* no count rose, but other kernels ran */
    CHECK_OUTPUT,  /* the answer was wrong */
    CHECK_DATA,    /* something needed is missing */
    CHECK_MATCH,   /* a rule matched nothing */
    CHECK_GUESS,   /* a dry run went on from a value that it never computed */
} check_kind;

/* A range, a kernel, or an operator at a line, whose share of a metric is not what it was. */
typedef struct {
    const char *name;     /* as people read it; an origin's is "aten::nonzero at model.py:88" */
    double before, after; /* `before` is NaN when nothing says what it was */
    const char *file;     /* optional, for an origin: the user's source file */
    int line;
} gate_change;

/* The largest change first. */
typedef struct {
    const gate_change *items;
    size_t count;
} gate_changes;

#define NO_RESULT SIZE_MAX

/* One limit on one result, or one fault of the run itself. */
typedef struct {
    /* What was judged. */
    check_kind kind;
    figure_basis basis;
    size_t result;      /* its index in the run, or NO_RESULT */
    const char *name;   /* the result's, or else the rule's pattern, or "run" */
    const char *title;  /* the name, with what tells the result from others of that name */
    const char *metric; /* optional */
    const char *kernel; /* optional: the rule's kernel pattern */
    const char *reason; /* optional: the rule's own */
    const char *file;   /* optional: where the rule is */
    int line;
    bool floor;    /* the limit is a lower one */
    bool accepted; /* `accept` can change what it was judged by */

    /* The verdict. */
    bool ambiguous; /* a warning that better evidence could turn into a failure */
    check_state state;
    gate_level level;
    double value, limit; /* NaN when there is none; ratios for a ratio, fractions for a change */
    double bound;        /* the limit in the metric's own unit; NaN when there is none */
    double excess;       /* how far beyond the limit, as a fraction of it; orders the checks */
    const char *message; /* one line: what was found, by how much, and its main origin */

    /* The evidence for a breach. */
    const char *blame; /* optional: the part of `message` that names the main origins */
    gate_changes origins, kernels, ranges;
    size_t enclosed;       /* how deep the breached ranges within it go; the innermost come first */
    const char *innermost; /* optional: the title of the innermost of those */
    const char *accept;    /* optional: the command that accepts it */
    const char *source_file; /* optional: the line of the user's code that is most to blame */
    int source_line;

    /* Ranks with the same finding: the first counts the others, and those are marked. */
    bool repeats;
    size_t more_ranks;
} gate_check;

/* A rule, or a skipped suite, that has nothing to say about this run. */
typedef struct {
    const char *match;
    const char *why;
    const char *file; /* optional */
    int line;
} gate_unapplied;

/* A zeroed outcome is empty. It owns all that it points to, and so outlives the run. */
typedef struct {
    pool strings;
    gate_verdict verdict;
    size_t counts[CHECK_STATES];
    bool nothing_checked;     /* the run has results, and no rule had anything to say of them */
    bool suspect;             /* the night looks worse than its history, and awaits a second run */
    ARRAY(gate_check) checks; /* worst first, but a range before those around it */
    ARRAY(gate_unapplied) unapplied;
    string_array files; /* the rule files that were read */
    string_array notes; /* advice, such as the command that makes a missing accepted file */
} gate_outcome;

void gate_outcome_free(gate_outcome *outcome);

const char *gate_verdict_name(gate_verdict verdict); /* "fail", "unknown", "pass" */
const char *check_state_name(check_state state);     /* "fail", "unknown", "warn", "pass" */
/* A rule's key, such as "max" or "min_ratio"; else "history", "output", "data" and so on. */
const char *check_kind_name(const gate_check *check);
/* The exit status of a verdict. */
status gate_verdict_status(gate_verdict verdict);

/* False for a side of `ab`, and for a shard that was named alone. */
bool gate_judges_group(const run_record *run);
/* Appends "run 7 (cpu, smoke)", "run 8 (dry run of NVIDIA H100)" or "group night-12 (…)". */
void gate_append_run_name(const run_record *run, text *name);
/* Appends "train/step [rank 0] and 7 more ranks". */
void gate_append_title(const gate_check *check, text *title);
/* Appends "2 failed, 1 warning, 40 passed". */
void gate_append_summary(const gate_outcome *outcome, text *summary);
/* Appends "gemm 3 -> 4 (+1)". `metric` gives the unit: "kernels" for a kernel, else the check's. */
void gate_append_change(const gate_change *change, const char *metric, text *line);

/* One line of a check's evidence: a label such as "kernels", and the first few changes. */
enum { CHECK_DETAILS = 4 };
/* Appends the detail of that index, which may be empty, and gives its label. */
const char *gate_append_detail(const gate_check *check, size_t index, text *line);

#endif
