/* Adds instances up into a result. */
#ifndef KGATE_TRACE_SUMS_H
#define KGATE_TRACE_SUMS_H

#include "trace/account.h"
#include "trace/around.h"
#include "trace/breakdown.h"

/* One result's figures so far. What needs no finishing is kept in the result itself. */
typedef struct {
    size_t result;
    size_t traces; /* how many gave it an instance */
    metric_set known;
    work_counts totals; /* of a whole's times and of peak memory, the highest */
    histogram instances;
    ARRAY(size_t) holders; /* the results that hold every instance, innermost first */
} result_sums;

/* What all the results of a sheet share. A zeroed one, with `breakdown.run` set, is empty. */
typedef struct {
    breakdown_book breakdown;
    name_table shapes;
    const idle_stretches *idle; /* these two are of the current trace */
    around_sweep around;
    device_records records, fresh_records;
} sums_book;

status sums_start_trace(sums_book *book, trace_work *work, const idle_stretches *idle,
                        failure *why);
void sums_book_free(sums_book *book);

/* Adds the share's instances of `group`, or its whole if that is NULL. The index must point at the
 * results of the ranges around them. */
status sums_add(result_sums *sums, const work_share *share, work_group *group, sums_book *book,
                failure *why);
void sums_free(result_sums *sums);

#endif
