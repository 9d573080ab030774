#include "ab/rounds.h"

#include "base/clock.h"
#include "base/units.h"

/* A pair that the time limit cut was a hang if it had taken this many times the longest before. */
enum { HANG_FACTOR = 3 };

typedef struct {
    const rounds_plan *plan;
    pairing *pairs;
    int64_t longest_ns, last_began_ns; /* of a pair */
} rounds;

static void show_pairs(const rounds *state, double elapsed_ns) {
    enum { BAR_WIDTH = 24 };
    size_t count = pairing_count(state->pairs);
    size_t stop = pairing_next_stop(state->pairs, elapsed_ns);
    char bar[BAR_WIDTH + 1] = {0};
    for (size_t i = 0; i < BAR_WIDTH; i++) {
        bar[i] = i < count * BAR_WIDTH / stop ? '#' : '-';
    }
    if (count == 0) {
        state->plan->show_progress("[%s] first runs", bar);
    } else {
        state->plan->show_progress(
            "[%s] %zu/%zu pairs, about %s until the next look", bar, count, stop,
            units_duration(elapsed_ns / (double)count * (double)(stop - count)).string);
    }
}

static status take_pair(rounds *state, ab_side first, double times_ns[SIDE_COUNT], failure *why) {
    const rounds_plan *plan = state->plan;
    ab_side second = ab_other_side(first);
    state->last_began_ns = clock_now_ns();
    TRY(plan->measure(plan->subject, first, &times_ns[first], why));
    TRY(plan->measure(plan->subject, second, &times_ns[second], why));
    int64_t took_ns = clock_now_ns() - state->last_began_ns;
    state->longest_ns = took_ns > state->longest_ns ? took_ns : state->longest_ns;
    return STATUS_OK;
}

static status take_rounds(rounds *state, int64_t began_ns, failure *why) {
    const rounds_plan *plan = state->plan;
    pairing *pairs = state->pairs;
    double times_ns[SIDE_COUNT];
    for (int64_t i = 0; i < plan->warmups; i++) {
        show_pairs(state, 0);
        TRY(take_pair(state, SIDE_A, times_ns, why));
    }
    int64_t start_ns = clock_now_ns();
    pairs->budget_ns = (double)(plan->budget_ns - (plan->strict ? start_ns - began_ns : 0));
    double elapsed_ns = 0;
    while (pairs->state == PAIRING_GOES_ON) {
        show_pairs(state, elapsed_ns);
        TRY(take_pair(state, pairing_first_side(pairs), times_ns, why));
        elapsed_ns = (double)(clock_now_ns() - start_ns);
        TRY(pairing_add(pairs, times_ns, elapsed_ns, why));
    }
    return STATUS_OK;
}

status rounds_take(ab_bench *bench, const rounds_plan *plan, pairing *pairs, failure *why) {
    *pairs = (pairing){.seed = plan->seed,
                       .fewest = plan->strict ? 0 : PAIRED_FEWEST,
                       .least_factor = plan->least_factor};
    rounds state = {plan, pairs};
    int64_t began_ns = clock_now_ns();
    int64_t deadline_ns = plan->strict ? began_ns + plan->budget_ns : NO_DEADLINE;
    bench->deadline_ns = deadline_ns;
    status outcome = take_rounds(&state, began_ns, why);
    bench->deadline_ns = NO_DEADLINE;
    if (outcome == STATUS_OK || !bench->timed_out) {
        return outcome;
    }
    if (pairing_count(pairs) == 0) {
        return FAIL(why, outcome, "%s, before one pair was timed", why->message);
    }
    if (deadline_ns - state.last_began_ns > NS_PER_SECOND + HANG_FACTOR * state.longest_ns) {
        return FAIL(why, outcome, "%s, and seemed to hang: no earlier pair took over %s",
                    why->message, units_duration((double)state.longest_ns).string);
    }
    *why = (failure){{0}};
    pairs->state = PAIRING_OUT_OF_TIME;
    return STATUS_OK;
}
