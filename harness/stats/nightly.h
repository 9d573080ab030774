/* Is tonight's figure worse than the earlier nights'? docs/ci.md describes the method.
 *
 * Samples of one run share that night's clocks, temperature and neighbours, so they understate the
 * noise. Only the spread between nights shows it. */
#ifndef KGATE_STATS_NIGHTLY_H
#define KGATE_STATS_NIGHTLY_H

#include <stdbool.h>
#include <stddef.h>

enum { NIGHTLY_FEWEST = 10, NIGHTLY_WINDOW = 20, NIGHTLY_CREEP_WINDOW = 60 };

typedef struct {
    const double *values; /* one a night, oldest first, without tonight */
    size_t count;
    bool higher_is_better;
    bool exact;    /* a count: no change is too small to matter */
    size_t judged; /* how many noisy series are judged at once */
} nightly_series;

typedef struct {
    size_t nights; /* that it rests on */
    double usual;
    double threshold; /* in the figure's own unit */
    bool higher_is_better;
} nightly_limit;

/* False when the nights are too few. */
bool nightly_find_limit(const nightly_series *series, nightly_limit *limit);
bool nightly_exceeds(const nightly_limit *limit, double value);

typedef struct {
    size_t nights;
    double from, to; /* the levels at their two ends */
} nightly_creep;

/* Whether the figure has grown worse by more than its noise, in steps too small to see. */
bool nightly_find_creep(const nightly_series *series, nightly_creep *creep);

#endif
