#include "ab/pairing.h"

#include <math.h>

#include "base/random.h"
#include "stats/median.h"

#define LARGE_EFFECT 1.10

static bool is_early_look(size_t count) {
    return count == 8 || count == 16;
}

ab_side pairing_first_side(const pairing *pairs) {
    size_t count = pairing_count(pairs);
    uint64_t state = pairs->seed + count / 2;
    return (random_next(&state) + count) % 2 == 0 ? SIDE_A : SIDE_B;
}

static bool is_large(const paired_comparison *comparison) {
    return comparison->low > LARGE_EFFECT || comparison->high < 1 / LARGE_EFFECT;
}

static pairing_state decide(const pairing *pairs, double elapsed_ns) {
    size_t count = pairing_count(pairs);
    if (is_early_look(count) && is_large(&pairs->comparison)) {
        return PAIRING_LARGE_EFFECT;
    }
    if (paired_is_look(count) && pairs->comparison.verdict != PAIRED_INCONCLUSIVE) {
        return PAIRING_VERDICT;
    }
    if (count >= PAIRED_LAST_LOOK) {
        return PAIRING_LAST_LOOK;
    }
    bool next_fits = elapsed_ns + elapsed_ns / (double)count <= pairs->budget_ns;
    return next_fits || count < pairs->fewest ? PAIRING_GOES_ON : PAIRING_OUT_OF_TIME;
}

status pairing_add(pairing *pairs, const double times_ns[SIDE_COUNT], double elapsed_ns,
                   failure *why) {
    for (int side = 0; side < SIDE_COUNT; side++) {
        if (!ARRAY_APPEND(&pairs->times[side], times_ns[side])) {
            return FAIL_MEMORY(why);
        }
    }
    TRY(paired_compare(pairs->times[SIDE_A].items, pairs->times[SIDE_B].items, pairing_count(pairs),
                       paired_look_alpha(1), &pairs->comparison, why));
    paired_comparison *found = &pairs->comparison;
    if (found->verdict != PAIRED_SAME && fmax(found->low, 1 / found->high) < pairs->least_factor) {
        found->verdict = PAIRED_INCONCLUSIVE;
    }
    pairs->state = decide(pairs, elapsed_ns);
    return STATUS_OK;
}

size_t pairing_next_stop(const pairing *pairs, double elapsed_ns) {
    size_t count = pairing_count(pairs);
    bool seems_large = count > 0 && fabs(log(pairs->comparison.ratio)) > log(LARGE_EFFECT);
    size_t stop = count + 1;
    while (stop < PAIRED_LAST_LOOK && !paired_is_look(stop) &&
           !(seems_large && is_early_look(stop))) {
        stop++;
    }
    double affordable = count > 0 ? pairs->budget_ns / elapsed_ns * (double)count : INFINITY;
    affordable = fmax(affordable, (double)(pairs->fewest > count ? pairs->fewest : count + 1));
    return affordable < (double)stop ? (size_t)affordable : stop;
}

bool pairing_can_judge(const pairing *pairs) {
    return pairing_count(pairs) >= paired_fewest(paired_look_alpha(1));
}

bool pairing_excludes_large_loss(const pairing *pairs) {
    return pairing_can_judge(pairs) && pairs->comparison.high < LARGE_EFFECT;
}

double pairing_median_ns(const pairing *pairs, ab_side side) {
    size_t count = pairing_count(pairs);
    double *sorted = count > 0 ? calloc(count, sizeof *sorted) : NULL;
    if (!sorted) {
        return NAN;
    }
    memcpy(sorted, pairs->times[side].items, count * sizeof *sorted);
    double median = median_sorting(sorted, count);
    free(sorted);
    return median;
}

void pairing_free(pairing *pairs) {
    ARRAY_FREE(&pairs->times[SIDE_A]);
    ARRAY_FREE(&pairs->times[SIDE_B]);
}

const char *pairing_state_name(pairing_state state) {
    static const char *const names[] = {"goes-on", "large-effect", "verdict", "last-look",
                                        "out-of-time"};
    return names[state];
}

const char *ab_side_name(ab_side side) {
    return side == SIDE_A ? "A" : "B";
}
