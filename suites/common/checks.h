/* Checks that several suites make of their inputs and outputs. */
#ifndef KGATE_SUITES_CHECKS_H
#define KGATE_SUITES_CHECKS_H

#include "kgate.h"

/* Kernels number the values of one array in 32 bits. */
#define MOST_VALUES INT32_MAX

/* Element `index` of a tensor file's input. Rejects the case, and returns `min`, unless that is a
 * whole number from `min` to `max`. */
int64_t given_integer(kg_case *c, const kg_tensor *tensor, int64_t index, int64_t min, int64_t max);

/* Skips the case unless the device has this much memory. `advice` names a smaller --set. */
void skip_unless_memory(kg_case *c, double bytes, const char *advice);

/* The relative L2 gate for `count` values that went through `roundings` roundings to BF16.
 * `typical` allows for the average error, and holds only where there are enough values to average.
 * A few values may all meet the worst case, which is 2^-8 a rounding. */
double bf16_gate(double typical, int roundings, int64_t count);

#endif
