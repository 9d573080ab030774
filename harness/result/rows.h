/* A result's work, added up by operator, by kernel or by source line. */
#ifndef KGATE_RESULT_ROWS_H
#define KGATE_RESULT_ROWS_H

#include "result/run.h"

typedef enum { BY_OPERATOR, BY_KERNEL, BY_SOURCE, GROUPINGS } work_grouping;

/* "operator", "kernel" and "source". */
extern const char *const grouping_names[GROUPINGS];

typedef struct {
    const run_result *result;
    const char *name;           /* NULL for the work that has none; a kernel's may be mangled */
    const work_origin *largest; /* of its origins; NULL for a kernel, or without origins */
    work_counts total;
} work_row;

typedef ARRAY(work_row) work_rows;

/* Appends the result's rows, costliest first. Where kernels ran, a row that only called operators
 * is left out. The rows point into the run. False when out of memory. */
bool work_rows_add(work_rows *rows, const run_result *result, work_grouping by);
/* Costliest first, whichever result they are of. */
void work_rows_sort(work_rows *rows);
void work_rows_free(work_rows *rows);

#endif
