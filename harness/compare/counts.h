/* How the exact counts of two digests differ. */
#ifndef KGATE_COMPARE_COUNTS_H
#define KGATE_COMPARE_COUNTS_H

#include "compare/digest.h"

/* From best to worst. */
typedef enum {
    CHANGE_NONE,
    CHANGE_UNJUDGED, /* a time or another noisy figure moved; two runs cannot tell why */
    CHANGE_BETTER,
    CHANGE_OTHER, /* measured on one side only, a neutral count, or other kernels in the same number
                   */
    CHANGE_WORSE,
} change_kind;

/* Which figure of a result is meant. */
typedef enum {
    BASIS_ONLY, /* of its one instance */
    BASIS_TOTAL,
    BASIS_EACH, /* every instance has it */
    BASIS_MEAN,
    BASIS_MEDIAN,
    BASIS_HIGHEST,
    BASIS_LOWEST,
    BASIS_SHAPE, /* some instances have it, against the earlier ones that were like them */
    BASIS_BETWEEN_STEPS,
    BASIS_OUTSIDE_STEPS,
} figure_basis;

typedef struct {
    double from, to; /* NaN where that side has no such figure */
    figure_basis basis;
    change_kind kind; /* none, better or worse, as if fewer were always better */
} count_change;

typedef struct {
    count_change of[METRIC_COUNT];
} count_changes;

/* For each count, its worst move; without one, its best; without one, its highest figures. */
void digests_compare(const result_digest *before, const result_digest *after,
                     count_changes *changes);

/* "none", "unjudged", "better", "other" or "worse". */
const char *change_kind_name(change_kind kind);
/* For JSON: "total", "median", "max", "min", "shape", "between steps" or "outside steps". */
const char *figure_basis_name(figure_basis basis);
/* To follow a figure: "" or such as " in the median instance". */
const char *figure_basis_phrase(figure_basis basis);

#endif
