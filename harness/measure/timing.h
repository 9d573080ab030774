/* Rounds of interleaved samples, and when to stop taking them. No clock is read here. */
#ifndef KGATE_MEASURE_TIMING_H
#define KGATE_MEASURE_TIMING_H

#include "measure/pass.h"

/* Fills `order` with the included variants and returns their number. An even round's order is
 * drawn at random, and the next round reverses it, so that drift favours no variant. */
size_t timing_order(const case_report *report, size_t round, uint64_t seed, size_t *order);
/* Whether the rounds so far are enough, when they took `elapsed_s`. */
status timing_done(const case_report *report, const timing_plan *plan, double elapsed_s, bool *done,
                   failure *why);
status timing_compare(const case_report *report, size_t variant, double alpha,
                      paired_comparison *comparison, failure *why);

#endif
