/* What the comparison needs of a result's exact counts. It comes from a run, or from an accepted
 * rule, which is a digest that was written down. */
#ifndef KGATE_COMPARE_DIGEST_H
#define KGATE_COMPARE_DIGEST_H

#include "base/names.h"
#include "compare/steps.h"

/* By metric_id. NaN is not known. */
typedef struct {
    double of[METRIC_COUNT];
} metric_values;

typedef struct {
    metric_values counts;
    int64_t instances;
    int64_t first; /* the first instance that had it */
    bool merged;   /* as in work_shape */
} digest_shape;

typedef struct {
    digest_shape *items;
    size_t count;
} digest_shapes;

typedef struct {
    const char *name;
    double most;          /* launches in the instance that has most */
    double mean, time_ns; /* in the mean instance; NaN when not known */
} digest_kernel;

/* Its parts live in a pool, or in the run that it was made from. */
typedef struct {
    metric_values lowest, median, highest; /* of one instance */
    /* Placed work only. None where the source kept no more than the three above. In a whole with
     * steps there is one: the work before the first step and after the last. */
    digest_shapes shapes;
    const char *step;      /* optional, in a whole: the range that repeats */
    int64_t steps;         /* how many lie within it */
    uint64_t steps_key;    /* of a run; see result_steps_key() */
    digest_shapes between; /* one step and the next */
    metric_values outside; /* the total of all that is in no step */
    bool spans_steps;      /* a range around several steps, which grows with the trace */
    bool peaks_in_steps;   /* its peak memory is that of the steps within it */
    bool lists_kernels, lists_origins;
    digest_kernel *kernels; /* by name. With steps, these and the origins are what lies outside */
    size_t kernel_count;
    const work_origin *origins;
    size_t origin_count;
    int64_t instances; /* that the origins' totals are for; 0 when they have only `most` */
    count_definitions definitions;
} result_digest;

/* Makes the digests of one run, which must outlive it. */
typedef struct {
    const run_record *run;
    run_lookup lookup;
    bool short_names; /* spell kernels as people read them, and add those that then share a name */
    name_table kernel_names;
    string_array shortened; /* by id in kernel_names, less one */
    name_table launching;   /* the subjects that ran kernels */
    pool strings;
} digest_source;

/* The caller frees `source`, also after a failure. */
status digest_source_open(const run_record *run, bool short_names, digest_source *source,
                          failure *why);
void digest_source_free(digest_source *source);

/* `step` is the range that repeats, or NULL for none. False when out of memory. */
bool digest_make(digest_source *source, const run_result *result, const char *step, pool *memory,
                 result_digest *digest);
/* Forgets the counts that are NaN in `like`, and joins the shapes that are then the same. */
void digest_restrict(result_digest *digest, const metric_values *like);
/* The same for one list of shapes. */
void shapes_restrict(digest_shapes *shapes, const metric_values *like);
/* One that knows nothing. */
result_digest digest_empty(void);
metric_values metric_values_all(double value);
double shapes_instances(digest_shapes all);
/* For qsort. */
int digest_kernel_order(const void *a, const void *b);
/* The highest of a count over the shapes, or else over the instances. */
double digest_highest(const result_digest *digest, metric_id metric);
/* Whether a rise of this count is a regression in that subject, so that `accept` writes it. */
bool digest_gates(const digest_source *source, const char *subject, metric_id metric);

/* Whether the result's list of kernels accounts for all that it counted. */
bool result_lists_kernels(const run_result *result);

#endif
