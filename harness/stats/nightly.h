/* Is tonight's figure worse than the earlier nights'? docs/ci.md describes the method.
 *
 * Samples of one run share that night's clocks, temperature and neighbours, so they understate the
 * noise. Only the spread between nights shows it, and among many series one night proves little. So
 * a night is screened, and only more evidence fails it: pairs of runs, or more nights. */
#ifndef KGATE_STATS_NIGHTLY_H
#define KGATE_STATS_NIGHTLY_H

#include "stats/paired.h"

enum {
    NIGHTLY_FEWEST = 10,
    NIGHTLY_WINDOW = 20,
    NIGHTLY_LONGEST_STREAK = 16,
    NIGHTLY_SHIFT_WINDOW = 40,
    NIGHTLY_CREEP_WINDOW = 60,
};

typedef struct {
    const double *values; /* one a night, oldest first, without tonight */
    size_t count;
    bool higher_is_better;
    bool exact;    /* a count: no change is too small to matter */
    size_t judged; /* how many noisy series are judged at once */
} nightly_series;

/* In the figure's own unit. */
typedef struct {
    size_t nights; /* that it rests on */
    double usual;
    double screen;    /* beyond this, pairs of runs are worth their time */
    double threshold; /* beyond this twice, the figure is worse */
    bool higher_is_better;
} nightly_limit;

/* False when the nights are too few. */
bool nightly_find_limit(const nightly_series *series, nightly_limit *limit);
bool nightly_is_beyond(const nightly_limit *limit, double value, double bound);

typedef struct {
    size_t nights, beyond; /* with tonight; and those of them that are beyond the threshold */
    double usual;          /* before them */
    double threshold;
} nightly_streak;

/* Whether tonight and the nights just before it are worse than those before them. Of two runs,
 * `tonight` is the better. */
bool nightly_find_streak(const nightly_series *series, double tonight, bool ran_twice,
                         nightly_streak *streak);
/* Whether pairs of runs, of the last good commit and tonight's, confirm a screened time. */
bool nightly_pairs_confirm(const nightly_limit *limit, const paired_comparison *pairs);
/* Whether they rule out a change as large as the screen, so that the cause is not in the code. */
bool nightly_pairs_clear(const nightly_limit *limit, const paired_comparison *pairs);

typedef struct {
    size_t nights;
    double from, to; /* the levels at their two ends */
} nightly_creep;

/* Whether the figure has grown worse by more than its noise, in steps too small to see. */
bool nightly_find_creep(const nightly_series *series, nightly_creep *creep);

#endif
