#ifndef KGATE_STATS_MEDIAN_H
#define KGATE_STATS_MEDIAN_H

#include <stddef.h>

/* Sorts `values` and returns their median: for an even count, the middle two's mean. NaN for none.
 */
double median_sorting(double *values, size_t count);

#endif
