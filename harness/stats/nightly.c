#include "stats/nightly.h"

#include <math.h>

#include "stats/median.h"

/* Turns a median absolute deviation into a standard deviation, for normal noise. */
#define MAD_TO_DEVIATION 1.4826
#define SMALLEST_STEP 0.02
#define SMALLEST_CREEP 0.03
enum { CREEP_END_NIGHTS = 10 };

/* Three for one series. Timings have heavy tails, so many series need far more room than a normal
 * distribution suggests; so does a spread that comes from a short window. The exponents come from
 * real CI histories: tests/corpus/test_nightly.py holds the false alarm rates. */
static double deviations_allowed(size_t judged, size_t nights) {
    return 3 * pow(judged > 0 ? (double)judged : 1, 0.14) *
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

bool nightly_find_limit(const nightly_series *series, nightly_limit *limit) {
    size_t nights = series->count < NIGHTLY_WINDOW ? series->count : NIGHTLY_WINDOW;
    if (nights < NIGHTLY_FEWEST) {
        return false;
    }
    double levels[NIGHTLY_WINDOW];
    bool logarithmic = take_newest(series, nights, levels);
    double middle = median_sorting(levels, nights);
    for (size_t i = 0; i < nights; i++) {
        levels[i] = fabs(levels[i] - middle);
    }
    double spread = MAD_TO_DEVIATION * median_sorting(levels, nights);
    double least = logarithmic ? log1p(SMALLEST_STEP) : SMALLEST_STEP * fabs(middle);
    double room =
        fmax(deviations_allowed(series->judged, nights) * spread, series->exact ? 0 : least);
    double edge = series->higher_is_better ? middle - room : middle + room;
    *limit = (nightly_limit){nights, logarithmic ? exp(middle) : middle,
                             logarithmic ? exp(edge) : edge, series->higher_is_better};
    return true;
}

bool nightly_exceeds(const nightly_limit *limit, double value) {
    return limit->higher_is_better ? value < limit->threshold : value > limit->threshold;
}

bool nightly_find_creep(const nightly_series *series, nightly_creep *creep) {
    size_t nights = series->count < NIGHTLY_CREEP_WINDOW ? series->count : NIGHTLY_CREEP_WINDOW;
    double levels[NIGHTLY_CREEP_WINDOW];
    if (nights < 2 * (size_t)CREEP_END_NIGHTS || !take_newest(series, nights, levels)) {
        return false;
    }
    /* A trend inflates the spread about the median, but hardly the moves from night to night. */
    double moves[NIGHTLY_CREEP_WINDOW];
    for (size_t i = 1; i < nights; i++) {
        moves[i - 1] = fabs(levels[i] - levels[i - 1]);
    }
    double noise = MAD_TO_DEVIATION * median_sorting(moves, nights - 1) / M_SQRT2;
    double from = median_sorting(levels, CREEP_END_NIGHTS);
    double to = median_sorting(levels + nights - CREEP_END_NIGHTS, CREEP_END_NIGHTS);
    *creep = (nightly_creep){nights, exp(from), exp(to)};
    return (series->higher_is_better ? from - to : to - from) >
           fmax(deviations_allowed(series->judged, NIGHTLY_WINDOW) * noise, log1p(SMALLEST_CREEP));
}
