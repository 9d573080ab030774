/* Instances with the same counts share a number, and a result's numbers become its shapes. */
#ifndef KGATE_TRACE_SHAPES_H
#define KGATE_TRACE_SHAPES_H

#include "trace/amounts.h"
#include "trace/histogram.h"

/* A result's histogram has a series for each time, under its metric_id, and these two of shapes. */
enum { SERIES_INSTANCES = METRIC_COUNT, SERIES_BETWEEN };

/* Counts the shape that those of `values` make which are in `kept`. False when out of memory. */
bool shape_note(name_table *book, const metric_values *values, metric_set kept, histogram *counts,
                uint32_t series, int64_t position);
/* Every shape of a series, in the metrics of `kept`, in no order. The caller frees `shapes`. */
bool shapes_list(const name_table *book, const histogram *counts, uint32_t series, metric_set kept,
                 work_shapes *shapes);
/* Merges the nearest until at most MOST_SHAPES are left, and puts them in order. */
bool shapes_bound(work_shapes *shapes);

#endif
