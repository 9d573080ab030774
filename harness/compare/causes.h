/* The kernels, operators and lines that make the difference between two digests. */
#ifndef KGATE_COMPARE_CAUSES_H
#define KGATE_COMPARE_CAUSES_H

#include "compare/counts.h"

/* A kernel that was added (from 0), removed (to 0) or launched another number of times. */
typedef struct {
    const char *name;                /* as the digests spell it */
    double from, to;                 /* launches in the mean instance, or else in the highest */
    double from_time_ns, to_time_ns; /* in the mean instance; NaN when not known */
} kernel_change;

typedef ARRAY(kernel_change) kernel_changes;

/* What one operator at one line added to a metric in an instance. Either string may be NULL. */
typedef struct {
    const char *op, *source;
    double from, to;
} origin_change;

typedef ARRAY(origin_change) origin_changes;

/* The same call on both sides, though its line may have moved. One side may be NULL. */
typedef struct {
    const work_origin *before, *after;
} origin_pair;

typedef struct {
    const result_digest *before, *after;
    ARRAY(origin_pair) pairs; /* none when a side does not know its origins */
} origin_pairing;

/* These append, and give false when out of memory. The caller frees the arrays. */

/* The largest rise first. Unless `counts_moved`, another mix of the same instances gives none. */
bool kernels_compare(const result_digest *before, const result_digest *after, bool counts_moved,
                     kernel_changes *changes);
bool origins_pair(const result_digest *before, const result_digest *after, origin_pairing *pairing);
/* The largest move first, and a rise before an equal fall. */
bool origins_compare(const origin_pairing *pairing, metric_id metric, origin_changes *changes);

/* Appends "aten::nonzero at model.py:88", or the part of it that is known. */
void origin_append_name(const char *op, const char *source, text *name);
/* The length of the file's name in "model.py:88". `*line` is 0 when there is no number. */
size_t source_split(const char *source, int *line);

#endif
