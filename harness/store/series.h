/* How one figure moved over the stored nights.
 *
 * A night is one run, or all the runs of one group. A series is one metric of one result (name,
 * parameters and rank) on one device at one size, and has at most one value a night: the newest.
 * Traced and untraced times are separate series. Left out are results that are not RESULT_OK,
 * incomplete traces, and the two sides of `ab`, which are different programs under one name. */
#ifndef KGATE_STORE_SERIES_H
#define KGATE_STORE_SERIES_H

#include "store/listing.h"

typedef struct {
    const run_summary *run;
    double value; /* metric_typical() of the stored metric */
} series_point;

typedef struct {
    const char *name;            /* the result's */
    const char *subject;         /* its suite or workload */
    const char *variant, *range; /* optional */
    key_values params;
    int rank;
    const char *title; /* the name, and the parameters and rank that tell it from its namesakes */
    const char *device_kind;
    const char *device_name, *size; /* optional */
    const char *metric;
    bool exact; /* a count: see metric_info */
    bool higher_is_better;
    bool traced;                /* never set for a count */
    ARRAY(series_point) points; /* oldest first; never empty */
} metric_series;

/* A zeroed query asks for everything. */
typedef struct {
    const char *match;  /* result names, as for glob_match_levels() */
    bool and_below;     /* also the results below a name that matches */
    const char *metric; /* only this metric */
    bool without_counts;
    const char *branch;
    const run_record *like;    /* only this run's device, size and results */
    bool counted_alike;        /* with `like`: only runs with its --skip, --ignore and so on */
    bool with_absent;          /* with `like`: also the results of its workloads that it lacks */
    const run_record *before;  /* only nights before this run or group */
    const run_record *through; /* only nights up to this run or group, and itself */
    const run_record *except;  /* not this run or group */
    size_t last;               /* only the newest nights of each result; 0 for all */
} series_query;

/* A zeroed set is empty. It owns all that its series point to. */
typedef struct {
    run_list runs;
    /* Sorted by name, device, size, parameters and rank, then by metric in metric_table's order. */
    ARRAY(metric_series) series;
} series_set;

/* The caller frees `set`, also after a failure. */
status series_load(run_store *store, const series_query *query, series_set *set, failure *why);
void series_set_free(series_set *set);

/* The series that `metric` of `result` in `run` would continue, or NULL. */
const metric_series *series_find(const series_set *set, const run_record *run,
                                 const run_result *result, const char *metric);
/* What a series keeps of a metric: its median instance where that is known, else its value. */
double metric_typical(const result_metric *metric);
/* 0 when two series are of one result on one device. */
int series_order_of_results(const metric_series *a, const metric_series *b);
/* For series_load(): sorts the series, gives them titles and turns their points oldest first. */
void series_set_arrange(series_set *set);

#endif
