/* Sizes that grow from each instance to the next, as with a cache, in runs of different lengths. */
#ifndef KGATE_COMPARE_GROWTH_H
#define KGATE_COMPARE_GROWTH_H

#include "compare/digest.h"

/* Holds each later instance against the earlier one in its place or, past the last of those,
 * against where their growth leads. Gives the largest rise, or else the largest fall, or else the
 * earlier highest twice. False where the runs are equally long or the metric does not grow. */
bool growth_compare(digest_shapes before, digest_shapes after, metric_id metric, double *from,
                    double *to);

#endif
