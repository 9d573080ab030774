/* Which earlier shape each later one is to be held against. */
#ifndef KGATE_COMPARE_SHAPES_H
#define KGATE_COMPARE_SHAPES_H

#include "compare/digest.h"

/* An earlier shape, and the highest counts of the later instances that stand in its place. */
typedef struct {
    const digest_shape *before;
    metric_values after;
} shape_pair;

/* Each side has from 1 to MOST_SHAPES. Fills `pairs`, and gives their number. */
size_t shapes_pair(digest_shapes before, digest_shapes after, shape_pair pairs[MOST_SHAPES]);

#endif
