/* Adds instances up into a result: its sums, its spread over instances and its kernels. */
#ifndef KGATE_TRACE_SUMS_H
#define KGATE_TRACE_SUMS_H

#include "trace/work.h"

/* One result's figures so far. Its instance counts and its kernels are kept in the result. */
typedef struct {
    size_t result;
    figure_set known;
    double totals[FIGURE_COUNT];
    double_array nonzero[FIGURE_COUNT]; /* the values of whole instances, less the zeros */
} result_sums;

/* The kernels of every trace of a sheet, numbered from 1. A zeroed one is empty. */
typedef struct {
    name_table names;
    ARRAY(struct known_kernel) known; /* by number */
    ARRAY(uint32_t) touched;
    name_id *number_of_name; /* by the name ids of the current trace */
} kernel_book;

/* The part of a trace that goes into a result. */
typedef struct {
    trace_work *work;
    const int *rank_of_process; /* optional: with it, only the processes of `rank` count */
    int rank;
} work_share;

static inline bool share_has_process(const work_share *share, uint32_t process) {
    return !share->rank_of_process || share->rank_of_process[process] == share->rank;
}

status kernel_book_start_trace(kernel_book *book, const event_trace *trace, failure *why);
void kernel_book_free(kernel_book *book);

/* Sets the instances' `finish_ns` too. */
status sums_add(result_sums *sums, const work_share *share, work_instance *instances, size_t count,
                kernel_book *book, run_record *run, failure *why);
/* Writes the metrics. A whole is one instance, however many traces went into it. */
status sums_write(const result_sums *sums, run_record *run, failure *why);
void sums_free(result_sums *sums);

#endif
