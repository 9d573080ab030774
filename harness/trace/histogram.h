/* How often each value occurred. Millions of instances have few distinct counts and durations. */
#ifndef KGATE_TRACE_HISTOGRAM_H
#define KGATE_TRACE_HISTOGRAM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t value;
    int64_t times; /* 0 in an empty slot */
    uint32_t series;
    uint32_t first; /* the `position` at which it first occurred */
} histogram_bin;

/* Holds several series. A zeroed one is empty. */
typedef struct {
    histogram_bin *slots;
    uint32_t slot_count, used;
} histogram;

/* False when out of memory. */
bool histogram_add(histogram *counts, uint32_t series, int64_t value, int64_t position);
void histogram_free(histogram *counts);

#endif
