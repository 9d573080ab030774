/* How one figure moved over the stored nights.
 *
 * A night is one run, or all the runs of one group. A series is one metric of one result (name,
 * parameters and rank) under one identity, and has at most one value a night: the newest. Traced
 * and untraced times are separate series. Left out are results that are not RESULT_OK, incomplete
 * traces, and the two sides of `ab`, which are different programs under one name.
 *
 * A longer trace is no change. So where a result holds the steps, its counts are those outside
 * them, and its times come only from nights with as many steps as the newest. */
#ifndef KGATE_HISTORY_SERIES_H
#define KGATE_HISTORY_SERIES_H

#include "compare/counts.h"
#include "store/listing.h"

typedef struct {
    const run_record *run;
    double value;           /* of the median instance; NaN for a figure that no series keeps */
    double lowest, highest; /* of a count in a range; else the same */
} series_point;

typedef struct {
    const char *name;            /* the result's, as it is spelt today */
    const char *subject;         /* its suite or workload */
    const char *variant, *range; /* optional */
    key_values params;
    int rank;
    const char *title; /* the name, and what tells it from its namesakes */
    const char *device_kind;
    const char *device_name, *size, *counting; /* optional */
    int ranks;                                 /* as in run_subject */
    const char *metric;
    bool exact; /* a count: see metric_info */
    bool higher_is_better;
    bool of_benchmark;          /* it is another tool's figure */
    bool traced;                /* never set for a count */
    bool outside_steps;         /* a count that leaves out the steps */
    ARRAY(series_point) points; /* oldest first; never empty */
} metric_series;

/* A zeroed query asks for everything. */
typedef struct {
    const char *match; /* these result names, as for glob_match_levels(), and those below them */
    const char *branch;
    const run_record *like;   /* only the series that this run's subjects would continue */
    const run_record *before; /* only nights before this run or group */
    const run_record *except; /* not this run or group */
    size_t last;              /* only the newest nights of each subject; 0 for all */
    /* For judging `like`: latency_ns stands in where net_latency_ns is absent, and a run with the
     * tag new-level=PATTERN is the first night of those results. */
    bool for_judging;
} series_query;

/* A zeroed set is empty. It owns all that its series point to. */
typedef struct {
    run_list runs;
    /* Sorted by name, identity, parameters and rank, then by metric in metric_table's order. */
    ARRAY(metric_series) series;
} series_set;

/* The caller frees `set`, also after a failure. */
status series_load(run_store *store, const series_query *query, series_set *set, failure *why);
void series_set_free(series_set *set);

/* In a set that was loaded `like` the result's run: the series that `metric` continues, or NULL.
 * With no `metric`, any series of the result. */
const metric_series *series_find(const series_set *set, const run_result *result,
                                 const char *metric);
series_point series_point_of(const run_lookup *lookup, const run_result *result,
                             const result_metric *metric);
double series_point_figure(const series_point *point, figure_basis basis);
/* The `value` of that point. */
double series_value(const run_lookup *lookup, const run_result *result,
                    const result_metric *metric);
/* The key of the steps that it holds; 0 for a step, and for a result that does not grow with the
 * trace. */
uint64_t series_steps_within(const run_lookup *lookup, const run_result *result);
/* A metric's median instance where that is known, else its value. */
double metric_typical(const result_metric *metric);
/* 0 when two series are of one result under one identity. */
int series_order_of_results(const metric_series *a, const metric_series *b);
/* For series_load(): sorts the series, gives them titles and turns their points oldest first. */
void series_set_arrange(series_set *set);

#endif
