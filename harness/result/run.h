/* A run: what one command measured. Tally and the suite runner fill it, the store keeps it, and
 * gates and reports read it.
 *
 * Start one with run_init(). Every string in it lives in its pool, or for ever; run_free() releases
 * all. An optional string is NULL when absent. */
#ifndef KGATE_RESULT_RUN_H
#define KGATE_RESULT_RUN_H

#include "base/array.h"
#include "base/pool.h"
#include "base/status.h"
#include "base/text.h"
#include "result/account.h"
#include "result/work.h"
#include "stats/paired.h"

typedef struct {
    const char *key, *value;
} key_value;

/* Sorted by key, each key once. */
typedef ARRAY(key_value) key_values;

/* A metric that was not measured has no entry. */
typedef struct {
    const char *name;
    double value;
    bool per_instance; /* whether the next three are known */
    double min, median, max;
    bool higher_is_better;
} result_metric;

/* `repeat` instances in a row each ran a kernel `count` times. */
typedef struct {
    uint32_t count, repeat;
} count_stretch;

typedef struct {
    const char *name; /* as the source gave it, perhaps mangled */
    int64_t count, time_ns;
    ARRAY(count_stretch) per_instance; /* covers the result's whole instances, in order */
} result_kernel;

/* Sample i of a result was taken in the same round as sample i of its baseline. */
typedef struct {
    double wall_ns;
    double device_ns; /* NaN when not measured */
} result_sample;

typedef enum {
    SPAN_RANGE, /* these four are on the host */
    SPAN_LAUNCH,
    SPAN_SYNC,
    SPAN_HOST_OP,
    SPAN_KERNEL, /* the rest are on the device */
    SPAN_D2H,
    SPAN_H2D,
    SPAN_D2D,
    SPAN_MEMSET,
} span_kind;

/* Part of a bounded timeline of one typical instance. Times count from that instance's start. */
typedef struct {
    span_kind kind;
    const char *name;
    int64_t start_ns, end_ns;
    int64_t events; /* more than 1 where neighbours were merged to keep within the bound */
} result_span;

typedef enum {
    RESULT_OK,
    RESULT_WRONG,      /* an output check failed, so it was not timed */
    RESULT_ERROR,      /* it crashed, hung or could not run */
    RESULT_INCOMPLETE, /* events were lost, so its counts are lower bounds */
    RESULT_SKIPPED,    /* the suite declined this size on this device */
} result_state;

#define NO_RANK (-1)

typedef struct {
    const char *name;    /* SUBJECT[/VARIANT][/RANGE] */
    const char *subject; /* the suite or workload */
    const char *variant; /* optional */
    const char *range;   /* optional; may itself hold slashes */
    /* The name of the result, of the same parameters and rank, that is the innermost to hold every
     * instance of this one. NULL for a whole workload, a variant or a benchmark. */
    const char *parent;
    key_values params;  /* all of a suite's parameters */
    bool custom_params; /* --set moved them off the size's defaults */
    int rank;
    result_state state;
    const char *message; /* why, for any state but RESULT_OK */
    int64_t instances;
    int64_t whole_instances; /* those that the trace's edges do not cut */
    ARRAY(result_metric) metrics;
    ARRAY(result_kernel) kernels;
    /* From here to `accounts`, all is empty where the source had no events, and in runs that were
     * stored without it. `shapes` then has no entry. */
    work_shapes shapes;       /* of the whole instances; a whole workload is one instance */
    work_counts own;          /* the sums, less `unplaced` and the ranges inside; no peak memory */
    work_counts unplaced;     /* of a whole: device work that was queued before tracing began */
    work_surroundings around; /* of a range */
    ARRAY(work_origin) origins;
    ARRAY(time_account) accounts; /* one for each GPU */
    int awaited_rank;             /* of a total: the rank that the others wait for, or NO_RANK */
    ARRAY(result_sample) samples;
    ARRAY(result_span) timeline;
    paired_comparison against_baseline; /* or against side A, in side B's run of `ab` */
} run_result;

typedef struct {
    const char *rule;
    size_t result;           /* index of the result that it is about */
    const char *op, *source; /* optional: the operator and its source line */
    const char *evidence, *remedy;
    const char *suite; /* optional: the suite that demonstrates it */
    int64_t events;
    double cost_ns; /* an estimate; NaN when there is none */
    bool blind;     /* not a finding: the rule could not look, and `evidence` says why */
} run_finding;

/* In a dry run, a value that was never computed served as a condition, a size or an index, so the
 * program may have gone another way than on a GPU. */
typedef struct {
    const char *subject;
    const char *source; /* "model.py:88" */
    const char *code;   /* the text of that line, which outlives edits above it; may be empty */
    int64_t reads;
} run_guess;

typedef enum {
    SUBJECT_WORKLOAD,  /* a program or its trace */
    SUBJECT_SUITE,     /* variants of one job */
    SUBJECT_BENCHMARK, /* another tool's figures */
} subject_kind;

/* A suite or workload that the run was asked for, whether or not it gave results. Every result's
 * subject has one. With the run's device and size and the results' parameters it is the identity of
 * what was measured. */
typedef struct {
    const char *name;
    subject_kind kind;
    const char *step;     /* optional: the `range` that repeats */
    const char *counting; /* optional: the options that decide what counts, as "--skip step:1" */
    int ranks;            /* how many the job had, present or not; 0 when the source does not say */
    const char *summary;  /* optional */
    const char *published_source, *published_hardware, *published_result; /* optional */
    double published_speedup;                                             /* 0 when absent */
} run_subject;

typedef struct {
    pool strings;
    int64_t id; /* 0 until stored */
    /* In a list of stored runs: those of a group are one night, and any other is a night of its
     * own. Nights count from 0 in the order of their first runs. */
    size_t night;
    const char *uuid;
    const char *source;                          /* the command that made it, as "record" */
    int64_t created_ms;                          /* Unix time */
    const char *label, *commit, *branch, *group; /* optional */
    bool dirty;
    int shard, shard_count;  /* from 1; both 0 when not sharded */
    const char *device_kind; /* "cuda", "dry", "cpu", "rocm" or "unknown" */
    const char *device_name; /* optional */
    const char *size;        /* suites only */
    bool complete;
    bool traced; /* latency_ns was taken under a tracer */
    key_values tags;
    key_values environment; /* driver and library versions, host, measured ceilings */
    key_values settings;    /* options that shaped the figures: --set, --threads, --skip... */
    string_array warnings;
    ARRAY(run_subject) subjects;
    ARRAY(run_result) results;
    ARRAY(run_finding) findings;
    ARRAY(run_guess) guesses;
} run_record;

void run_init(run_record *run, const char *source);
/* Safe on a zeroed run, and twice. */
void run_free(run_record *run);

/* Functions that add something copy its strings. When memory runs out they add nothing and the run
 * remembers it: call run_check_memory() once after building. */
status run_check_memory(const run_record *run, failure *why);
const char *run_copy(run_record *run, const char *string);
void run_set(run_record *run, key_values *pairs, const char *key, const char *value);
/* A setting that lists shell words. An empty list sets nothing. */
void run_set_words(run_record *run, const char *key, const string_array *words,
                   const char *separator);
void run_warn(run_record *run, const char *format, ...) KG_PRINTF(2, 3);
/* Finds or adds. NULL when out of memory. */
run_subject *run_add_subject(run_record *run, const char *name);
/* One instance, no rank, RESULT_OK. Valid until the next is added; NULL when out of memory. */
run_result *run_add_result(run_record *run, const char *subject, const char *variant,
                           const char *range);
/* Sets or replaces a metric, with no per-instance figures. NULL when out of memory. */
result_metric *result_set_metric(run_record *run, run_result *result, const char *name,
                                 double value);
void result_remove_metric(run_result *result, const char *name);

/* These give NULL when there is none. */
const char *key_values_find(const key_values *pairs, const char *key);
const run_subject *run_find_subject(const run_record *run, const char *name);
const result_metric *result_find_metric(const run_result *result, const char *name);

/* The table's entry if this is an exact count; NULL for a noisy figure. All that other tools
 * measure beyond the table is noisy, and so is a rate of theirs that has the name of a count. */
const metric_info *metric_as_count(const result_metric *metric);

/* Whose definitions a result's counts follow. Accepted rules do not say. */
typedef enum { DEFINED_UNSAID, DEFINED_FIRST, DEFINED_TODAY } count_definitions;
count_definitions result_definitions(const run_result *result);
/* Whether the metric, which is optional, means another thing on each side. */
bool definitions_differ(const metric_info *metric, count_definitions a, count_definitions b);

bool key_values_equal(const key_values *a, const key_values *b);
/* Whether results of its subject hold other values of this parameter. */
bool result_param_varies(const run_record *run, const run_result *result, const key_value *param);
/* Appends the name, and what tells it from others of that name: "a/b [images=5]", "c [rank 1]". */
void result_append_title(const run_record *run, const run_result *result, text *title);
const char *result_state_name(result_state state);
const char *subject_kind_name(subject_kind kind);
const char *span_kind_name(span_kind kind);

#endif
