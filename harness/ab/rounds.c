#include "ab/rounds.h"

#include <math.h>

#include "base/clock.h"

static status take_pair(const rounds_plan *plan, ab_side first, double times_ns[SIDE_COUNT],
                        failure *why) {
    ab_side second = first == SIDE_A ? SIDE_B : SIDE_A;
    TRY(plan->measure(plan->subject, first, &times_ns[first], why));
    return plan->measure(plan->subject, second, &times_ns[second], why);
}

static status take_rounds(const rounds_plan *plan, int64_t began_ns, pairing *pairs, failure *why) {
    double times_ns[SIDE_COUNT];
    for (int64_t i = 0; i < plan->warmups; i++) {
        plan->show_progress(0, PAIRED_FIRST_LOOK, NAN);
        TRY(take_pair(plan, SIDE_A, times_ns, why));
    }
    int64_t start_ns = clock_now_ns();
    pairs->budget_ns = (double)(plan->budget_ns - (plan->strict ? start_ns - began_ns : 0));
    double elapsed_ns = 0;
    while (pairs->state == PAIRING_GOES_ON) {
        size_t count = pairing_count(pairs);
        size_t stop = pairing_next_stop(pairs, elapsed_ns);
        plan->show_progress(count, stop,
                            count > 0 ? elapsed_ns / (double)count * (double)(stop - count) : NAN);
        TRY(take_pair(plan, pairing_first_side(pairs), times_ns, why));
        elapsed_ns = (double)(clock_now_ns() - start_ns);
        TRY(pairing_add(pairs, times_ns, elapsed_ns, why));
    }
    return STATUS_OK;
}

status rounds_take(ab_bench *bench, const rounds_plan *plan, pairing *pairs, failure *why) {
    *pairs = (pairing){.seed = plan->seed, .fewest = plan->strict ? 0 : PAIRED_FEWEST};
    int64_t began_ns = clock_now_ns();
    bench->deadline_ns = plan->strict ? began_ns + plan->budget_ns : NO_DEADLINE;
    status outcome = take_rounds(plan, began_ns, pairs, why);
    bench->deadline_ns = NO_DEADLINE;
    if (outcome != STATUS_OK && bench->timed_out && pairing_count(pairs) > 0) {
        *why = (failure){{0}};
        pairs->state = PAIRING_OUT_OF_TIME;
        return STATUS_OK;
    }
    if (outcome != STATUS_OK && bench->timed_out) {
        failure_set(why, "%s, before one pair was timed", why->message);
    }
    return outcome;
}
