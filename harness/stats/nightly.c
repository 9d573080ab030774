#include "stats/nightly.h"

#include <math.h>

#include "stats/median.h"

/* Turns a median absolute deviation into a standard deviation, for normal noise. */
#define MAD_TO_DEVIATION 1.4826
#define SMALLEST_STEP 0.02
#define SMALLEST_SUSPECT 0.05
#define ALWAYS_SUSPECT 0.10
#define SUSPECT_DEVIATIONS 2
#define SMALLEST_SHIFT 0.12
#define SMALLEST_CREEP 0.03
enum { CREEP_END_NIGHTS = 10 };

/* Three for one series. Timings have heavy tails, so many series need far more room than a normal
 * distribution suggests; so does a spread that comes from a short window. The exponents come from
 * real CI histories: tests/corpus/test_nightly.py holds the false alarm rates. */
static double deviations_allowed(size_t judged, size_t nights) {
    return 3 * pow(judged > 0 ? (double)judged : 1, 0.18) *
           pow((double)NIGHTLY_WINDOW / (double)nights, 0.7);
}

/* Copies the newest nights, as logarithms if they allow it. Says whether they did. */
static bool take_newest(const nightly_series *series, size_t nights, double *levels) {
    const double *values = series->values + series->count - nights;
    bool logarithmic = !series->exact;
    for (size_t i = 0; i < nights; i++) {
        logarithmic &= values[i] > 0;
    }
    for (size_t i = 0; i < nights; i++) {
        levels[i] = logarithmic ? log(values[i]) : values[i];
    }
    return logarithmic;
}

/* A trend inflates the spread about the median, but hardly the moves from night to night. */
static double noise_of_moves(const double *levels, size_t nights) {
    double moves[NIGHTLY_CREEP_WINDOW];
    for (size_t i = 1; i < nights; i++) {
        moves[i - 1] = fabs(levels[i] - levels[i - 1]);
    }
    return MAD_TO_DEVIATION * median_sorting(moves, nights - 1) / M_SQRT2;
}

/* The level and the noise of the newest nights. */
typedef struct {
    size_t nights;
    bool logarithmic;
    double middle, spread, noise;
} baseline;

static bool find_baseline(const nightly_series *series, baseline *base) {
    base->nights = series->count < NIGHTLY_WINDOW ? series->count : NIGHTLY_WINDOW;
    if (base->nights < NIGHTLY_FEWEST) {
        return false;
    }
    double levels[NIGHTLY_WINDOW];
    base->logarithmic = take_newest(series, base->nights, levels);
    base->noise = noise_of_moves(levels, base->nights);
    base->middle = median_sorting(levels, base->nights);
    for (size_t i = 0; i < base->nights; i++) {
        levels[i] = fabs(levels[i] - base->middle);
    }
    base->spread = MAD_TO_DEVIATION * median_sorting(levels, base->nights);
    return true;
}

/* A share of the usual level, as a distance from it. */
static double share_of(const nightly_series *series, const baseline *base, double share) {
    return series->exact ? 0 : base->logarithmic ? log1p(share) : share * fabs(base->middle);
}

static double worse_by(const nightly_series *series, const baseline *base, double distance) {
    double level = base->middle + (series->higher_is_better ? -distance : distance);
    return base->logarithmic ? exp(level) : level;
}

static double room_for(const nightly_series *series, const baseline *base) {
    return fmax(deviations_allowed(series->judged, base->nights) * base->spread,
                share_of(series, base, SMALLEST_STEP));
}

bool nightly_find_limit(const nightly_series *series, nightly_limit *limit) {
    baseline base;
    if (!find_baseline(series, &base)) {
        return false;
    }
    double room = room_for(series, &base);
    double screen =
        fmin(fmax(SUSPECT_DEVIATIONS * base.spread, share_of(series, &base, SMALLEST_SUSPECT)),
             share_of(series, &base, ALWAYS_SUSPECT));
    *limit = (nightly_limit){base.nights, worse_by(series, &base, 0),
                             worse_by(series, &base, series->exact ? room : fmin(screen, room)),
                             worse_by(series, &base, room), series->higher_is_better};
    return true;
}

bool nightly_is_beyond(const nightly_limit *limit, double value, double bound) {
    return limit->higher_is_better ? value < bound : value > bound;
}

static bool is_worse(const nightly_series *series, double value, double bound) {
    return nightly_is_beyond(&(nightly_limit){.higher_is_better = series->higher_is_better}, value,
                             bound);
}

/* Last night serves as tonight's second run. */
static bool find_repeat(const nightly_series *series, double tonight, nightly_streak *streak) {
    nightly_series before = *series;
    baseline base;
    if (before.count-- == 0 || !find_baseline(&before, &base)) {
        return false;
    }
    /* Where a figure takes only a few values, its spread about the median can be 0. */
    base.spread = fmax(base.spread, base.noise);
    *streak = (nightly_streak){2, 2, worse_by(series, &base, 0),
                               worse_by(series, &base, room_for(series, &base))};
    return is_worse(series, tonight, streak->threshold) &&
           is_worse(series, series->values[before.count], streak->threshold);
}

/* Three in four of the last nights lie beyond a bound that comes nearer as they grow in number. The
 * mean deviation, unlike the median one, takes in how far this series strays on its bad nights. */
static bool find_shift(const nightly_series *series, double tonight, size_t nights,
                       nightly_streak *streak) {
    nightly_series before = *series;
    before.count -= nights - 1;
    baseline base = {before.count < NIGHTLY_SHIFT_WINDOW ? before.count : NIGHTLY_SHIFT_WINDOW};
    double levels[NIGHTLY_SHIFT_WINDOW];
    base.logarithmic = take_newest(&before, base.nights, levels);
    base.middle = median_sorting(levels, base.nights);
    for (size_t i = 0; i < base.nights; i++) {
        base.spread += fabs(levels[i] - base.middle) / (double)base.nights;
    }
    double deviations = 5.5 * pow(fmax((double)series->judged / 200, 1), 0.1) *
                        sqrt(2 / (double)nights * NIGHTLY_SHIFT_WINDOW / (double)base.nights);
    double room = fmax(deviations * base.spread, share_of(series, &base, SMALLEST_SHIFT));
    *streak =
        (nightly_streak){nights, 1, worse_by(series, &base, 0), worse_by(series, &base, room)};
    for (size_t i = before.count; i < series->count; i++) {
        streak->beyond += is_worse(series, series->values[i], streak->threshold);
    }
    return is_worse(series, tonight, streak->threshold) &&
           streak->beyond >= nights - (nights - 1) / 4;
}

bool nightly_find_streak(const nightly_series *series, double tonight, bool ran_twice,
                         nightly_streak *streak) {
    bool found = !ran_twice && find_repeat(series, tonight, streak);
    for (size_t nights = 2; !found && !series->exact && nights <= NIGHTLY_LONGEST_STREAK &&
                            series->count + 1 >= NIGHTLY_FEWEST + nights;
         nights++) {
        found = find_shift(series, tonight, nights, streak);
    }
    return found;
}

/* The interval is sized for one comparison, and a night has dozens, so it must exclude 1 even at
 * one and a half times its length. Any two builds differ a little, so the change must also be half
 * of what made the night suspect. */
bool nightly_pairs_confirm(const nightly_limit *limit, const paired_comparison *pairs) {
    return pairs->verdict == PAIRED_SLOWER && pow(pairs->low, 3) > pairs->ratio &&
           pairs->ratio * pairs->ratio * limit->usual >= limit->screen;
}

bool nightly_pairs_clear(const nightly_limit *limit, const paired_comparison *pairs) {
    return pairs->pairs > 0 && pairs->high * limit->usual < limit->screen &&
           !nightly_pairs_confirm(limit, pairs);
}

bool nightly_find_creep(const nightly_series *series, nightly_creep *creep) {
    size_t nights = series->count < NIGHTLY_CREEP_WINDOW ? series->count : NIGHTLY_CREEP_WINDOW;
    double levels[NIGHTLY_CREEP_WINDOW];
    if (nights < 2 * (size_t)CREEP_END_NIGHTS || !take_newest(series, nights, levels)) {
        return false;
    }
    double noise = noise_of_moves(levels, nights);
    double from = median_sorting(levels, CREEP_END_NIGHTS);
    double to = median_sorting(levels + nights - CREEP_END_NIGHTS, CREEP_END_NIGHTS);
    *creep = (nightly_creep){nights, exp(from), exp(to)};
    return (series->higher_is_better ? from - to : to - from) >
           fmax(deviations_allowed(series->judged, NIGHTLY_WINDOW) * noise, log1p(SMALLEST_CREEP));
}
