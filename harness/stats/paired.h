/* Is B slower than A? A sign test on back-to-back pairs.
 *
 * With d = ln(b/a) sorted, the interval for the median of d runs from the k-th smallest to the k-th
 * largest, where k is the largest integer with P(Binomial(n, 1/2) < k) <= alpha/2. It assumes
 * nothing about the noise except that pairs are independent. A change counts when the interval
 * excludes 0 and the median is at least 1%; "same" needs the whole interval within 1%.
 *
 * Looking at the data often inflates false alarms, so a sequential test looks only at 40, 80, 160
 * and 320 pairs, each with a quarter of alpha. A spent time budget is the last look.
 */
#ifndef KGATE_STATS_PAIRED_H
#define KGATE_STATS_PAIRED_H

#include "base/status.h"

#define PAIRED_ALPHA 0.05
enum { PAIRED_FEWEST = 12, PAIRED_FIRST_LOOK = 40, PAIRED_LAST_LOOK = 320, PAIRED_LOOKS = 4 };

typedef enum { PAIRED_INCONCLUSIVE, PAIRED_FASTER, PAIRED_SLOWER, PAIRED_SAME } paired_verdict;

typedef struct {
    size_t pairs; /* 0: there was no comparison */
    paired_verdict verdict;
    double ratio;     /* median of b/a */
    double low, high; /* its interval; 0 and infinity when the pairs are too few for one */
    double alpha;
} paired_comparison;

/* All times must be positive. */
status paired_compare(const double *a, const double *b, size_t pairs, double alpha,
                      paired_comparison *comparison, failure *why);
bool paired_is_look(size_t pairs);
/* The alpha of each look when `comparisons` are made at once. */
double paired_look_alpha(size_t comparisons);
/* The fewest pairs that can give an interval at this alpha. */
size_t paired_fewest(double alpha);
const char *paired_verdict_name(paired_verdict verdict);

#endif
