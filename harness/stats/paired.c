#include "stats/paired.h"

#include <math.h>
#include <stdlib.h>

#include "stats/median.h"

#define SMALLEST_CHANGE 1.01

static size_t interval_rank(size_t pairs, double alpha) {
    /* In logarithms, since 2^-pairs underflows beyond about a thousand pairs. */
    double log_term = -(double)pairs * M_LN2;
    double tail = exp(log_term);
    size_t rank = 0;
    while (tail <= alpha / 2 && rank < pairs) {
        rank++;
        log_term += log((double)(pairs - rank + 1) / (double)rank);
        tail += exp(log_term);
    }
    return rank;
}

static paired_verdict judge(const paired_comparison *comparison) {
    if (comparison->low > 1 && comparison->ratio >= SMALLEST_CHANGE) {
        return PAIRED_SLOWER;
    }
    if (comparison->high < 1 && comparison->ratio <= 1 / SMALLEST_CHANGE) {
        return PAIRED_FASTER;
    }
    bool within = comparison->low > 1 / SMALLEST_CHANGE && comparison->high < SMALLEST_CHANGE;
    return within ? PAIRED_SAME : PAIRED_INCONCLUSIVE;
}

status paired_compare(const double *a, const double *b, size_t pairs, double alpha,
                      paired_comparison *comparison, failure *why) {
    *comparison = (paired_comparison){pairs, PAIRED_INCONCLUSIVE, NAN, 0, INFINITY, alpha};
    if (pairs == 0) {
        return STATUS_OK;
    }
    double *logs = calloc(pairs, sizeof *logs);
    if (!logs) {
        return FAIL_MEMORY(why);
    }
    for (size_t i = 0; i < pairs; i++) {
        logs[i] = log(b[i] / a[i]);
    }
    comparison->ratio = exp(median_sorting(logs, pairs));
    size_t rank = interval_rank(pairs, alpha);
    if (rank > 0) {
        comparison->low = exp(logs[rank - 1]);
        comparison->high = exp(logs[pairs - rank]);
        comparison->verdict = judge(comparison);
    }
    free(logs);
    return STATUS_OK;
}

bool paired_is_look(size_t pairs) {
    for (size_t look = PAIRED_FIRST_LOOK; look <= PAIRED_LAST_LOOK; look *= 2) {
        if (pairs == look) {
            return true;
        }
    }
    return false;
}

double paired_look_alpha(size_t comparisons) {
    return PAIRED_ALPHA / (double)(PAIRED_LOOKS * (comparisons > 0 ? comparisons : 1));
}

size_t paired_fewest(double alpha) {
    return (size_t)ceil(log2(2 / alpha));
}

const char *paired_verdict_name(paired_verdict verdict) {
    static const char *const names[] = {"inconclusive", "faster", "slower", "same"};
    return names[verdict];
}
