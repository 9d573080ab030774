/* Where a history moves to a new level. docs/history.md describes the method. */
#ifndef KGATE_STATS_STEPS_H
#define KGATE_STATS_STEPS_H

#include "base/array.h"
#include "base/status.h"

enum { STEPS_FEWEST_POINTS = 10 };

typedef struct {
    size_t index;         /* the first point of the new level, from 0 */
    double before, after; /* the two levels */
    double change;        /* 0.2 is +20%; infinite for a move from 0 */
} series_step;

/* In order of index. A zeroed one is empty; release it with ARRAY_FREE. */
typedef ARRAY(series_step) step_array;

/* Replaces `steps` with those of a noisy figure, such as a time. Values that are not positive are
 * passed over. Fewer than STEPS_FEWEST_POINTS give no steps. */
status steps_find(const double *values, size_t count, step_array *steps, failure *why);
/* The same for a count, which steps on any change. */
status steps_find_exact(const double *values, size_t count, step_array *steps, failure *why);

#endif
