/* A result's totals by kernel, and by operator and source line. */
#ifndef KGATE_TRACE_BREAKDOWN_H
#define KGATE_TRACE_BREAKDOWN_H

#include "trace/work.h"

/* Knows the kernels and origins of every trace of a sheet, and their places in the one result that
 * is open. A zeroed one, with `run` set, is empty. */
typedef struct {
    run_record *run;
    name_table names;               /* of kernels, operators, lines and inputs */
    ARRAY(struct known_name) known; /* by those ids, less one */
    name_table origin_keys;         /* pairs of strings in the run's pool */
    ARRAY(struct known_origin) origins;
    ARRAY(name_id) touched_kernels, touched_origins; /* by the current instance */

    const trace_index *index;
    name_id *number_of_name, *number_of_operator; /* by the trace's name ids */
    bool has_inputs;                              /* some operator has its input shapes */
    int64_t *own_ns; /* by event: an operator's time outside inner ones. Only without a GPU */

    run_result *result;
    metric_set kept, exact;
} breakdown_book;

/* These give false when out of memory. */
bool breakdown_start_trace(breakdown_book *book, trace_work *work);
/* `kept` are the result's metrics. */
void breakdown_open(breakdown_book *book, run_result *result, metric_set kept);
/* Adds an item to the current instance and, if `to_total`, to the totals. */
bool breakdown_add(breakdown_book *book, const work_item *item, bool to_total);
/* The same for a plain operator. */
bool breakdown_add_operator(breakdown_book *book, const work_item *item, bool to_total);
/* Call it before the result counts the instance. */
bool breakdown_end_instance(breakdown_book *book, bool whole);
bool breakdown_close(breakdown_book *book);
/* Puts the costliest first, and drops what is not in `kept`. A whole becomes one instance. */
bool breakdown_write(run_result *result, metric_set kept);
void breakdown_free(breakdown_book *book);

#endif
