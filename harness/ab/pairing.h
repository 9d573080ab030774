/* The order of an A/B comparison's runs, and when it has had enough. No clock is read here.
 *
 * Beside the four looks of stats/paired.h, it looks at 8 and at 16 pairs, but stops there only for
 * an interval that lies wholly beyond 10%. That costs no more than the promised 5% of false alarms,
 * because a sign test cannot spend its share exactly: the six looks are wrong with a chance of at
 * most 0.78%, 0.42%, 0.64%, 0.97%, 0.88% and, for the last wherever it falls, 1.25%. */
#ifndef KGATE_AB_PAIRING_H
#define KGATE_AB_PAIRING_H

#include "base/array.h"
#include "stats/paired.h"

typedef enum { SIDE_A, SIDE_B } ab_side;
enum { SIDE_COUNT = 2 };

typedef enum {
    PAIRING_GOES_ON,
    PAIRING_LARGE_EFFECT,
    PAIRING_VERDICT,
    PAIRING_LAST_LOOK,
    PAIRING_OUT_OF_TIME,
} pairing_state;

/* Set the first four, and zero the rest. */
typedef struct {
    uint64_t seed;
    double budget_ns;
    size_t fewest;       /* pairs that are taken even beyond the budget */
    double least_factor; /* a change needs its whole interval beyond this; 0 for no limit */

    double_array times[SIDE_COUNT];
    pairing_state state;
    paired_comparison comparison; /* of all pairs so far; a verdict only once it has stopped */
} pairing;

static inline ab_side ab_other_side(ab_side side) {
    return side == SIDE_A ? SIDE_B : SIDE_A;
}

static inline size_t pairing_count(const pairing *pairs) {
    return pairs->times[SIDE_A].count;
}

/* The side that goes first in the next pair: at random, and then the other for the pair after. */
ab_side pairing_first_side(const pairing *pairs);
/* `elapsed_ns` is what all the pairs have taken, with their overheads. */
status pairing_add(pairing *pairs, const double times_ns[SIDE_COUNT], double elapsed_ns,
                   failure *why);
/* The number of pairs at which it may next stop. */
size_t pairing_next_stop(const pairing *pairs, double elapsed_ns);
/* Whether the pairs are enough for any verdict to be possible. */
bool pairing_can_judge(const pairing *pairs);
/* Whether the interval shows that B is not slower by 10% or more. */
bool pairing_excludes_large_loss(const pairing *pairs);
/* NaN for no pairs, or without memory. */
double pairing_median_ns(const pairing *pairs, ab_side side);
void pairing_free(pairing *pairs);

/* "large-effect", "verdict", "last-look" or "out-of-time". */
const char *pairing_state_name(pairing_state state);
/* "A" or "B". */
const char *ab_side_name(ab_side side);

#endif
