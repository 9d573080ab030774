/* Which of a subject's results a person is shown, and in what order. */
#ifndef KGATE_RESULT_OUTLINE_H
#define KGATE_RESULT_OUTLINE_H

#include "result/lookup.h"

typedef struct {
    const run_result *result;
    int depth; /* how many ranges above it in the outline hold it */
} outline_row;

typedef struct {
    ARRAY(outline_row) rows;
    size_t hidden; /* results that are left out */
    size_t ranks;  /* how many have a whole of their own */
} run_outline;

/* A suite's results are in the run's order. A workload has its wholes and then its tree of ranges,
 * the longest first.
 *
 * With `match`, as for glob_match_levels(), only those results are in it. Else, unless
 * `everything`, it is brief: no ranges of variants or ranks, only the longest ranges and, of many
 * ranks, only the awaited one and the first with each set of counts. The caller frees
 * `outline->rows`. False when out of memory. */
bool outline_make(const run_lookup *lookup, const char *subject, const char *match, bool everything,
                  run_outline *outline);

#endif
