#include "ab/pairing.h"
#include "base/random.h"
#include "tests/support/unit.h"

#define SECOND 1e9

typedef struct {
    double a_ns, b_ns;
    double noise;       /* each time is scaled by up to e^noise, either way */
    double first_costs; /* the factor by which going first is slower */
} programs;

static pairing compare(programs given, double budget_ns, size_t fewest, uint64_t seed) {
    pairing pairs = {.seed = random_next(&seed), .budget_ns = budget_ns, .fewest = fewest};
    failure why;
    double elapsed_ns = 0;
    while (pairs.state == PAIRING_GOES_ON) {
        double times[] = {given.a_ns * exp(given.noise * (2 * random_unit(&seed) - 1)),
                          given.b_ns * exp(given.noise * (2 * random_unit(&seed) - 1))};
        times[pairing_first_side(&pairs)] *= given.first_costs > 0 ? given.first_costs : 1;
        elapsed_ns += times[0] + times[1];
        assert_int_equal(pairing_add(&pairs, times, elapsed_ns, &why), STATUS_OK);
    }
    pairing_free(&pairs);
    return pairs;
}

static void assert_ends(pairing pairs, pairing_state state, size_t count, paired_verdict verdict) {
    assert_int_equal(pairs.state, state);
    assert_int_equal(pairs.comparison.pairs, count);
    assert_int_equal(pairs.comparison.verdict, verdict);
}

TEST(a_large_effect_is_called_after_eight_pairs) {
    pairing pairs = compare((programs){74 * SECOND, 2 * SECOND, 0.05}, 120 * SECOND, 12, 1);
    assert_ends(pairs, PAIRING_LARGE_EFFECT, 8, PAIRED_FASTER);
    assert_near(pairs.comparison.ratio, 2.0 / 74, 0.002);
}

TEST(a_small_effect_waits_for_the_first_full_look) {
    assert_ends(compare((programs){100, 105, 0.001}, INFINITY, 0, 1), PAIRING_VERDICT, 40,
                PAIRED_SLOWER);
    assert_ends(compare((programs){100, 100, 0.001}, INFINITY, 0, 1), PAIRING_VERDICT, 40,
                PAIRED_SAME);
}

TEST(the_cost_of_going_first_cancels) {
    assert_ends(compare((programs){100, 100, 0.001, 2}, INFINITY, 0, 1), PAIRING_LAST_LOOK, 320,
                PAIRED_INCONCLUSIVE);
}

TEST(the_budget_is_the_last_look) {
    programs slow = {SECOND, 1.05 * SECOND, 0};
    assert_ends(compare(slow, 42 * SECOND, 12, 1), PAIRING_OUT_OF_TIME, 20, PAIRED_SLOWER);
    assert_ends(compare(slow, 9 * SECOND, 12, 1), PAIRING_OUT_OF_TIME, 12, PAIRED_SLOWER);
    assert_ends(compare(slow, 9 * SECOND, 0, 1), PAIRING_OUT_OF_TIME, 4, PAIRED_INCONCLUSIVE);
}

TEST(each_order_is_reversed_by_the_next) {
    pairing pairs = {.seed = 7, .budget_ns = INFINITY};
    failure why;
    int a_leads = 0;
    for (int i = 0; i < 100; i++) {
        ab_side first = pairing_first_side(&pairs);
        a_leads += first == SIDE_A;
        assert_int_equal(pairing_add(&pairs, (double[]){1, 1}, 1, &why), STATUS_OK);
        assert_int_not_equal(pairing_first_side(&pairs), first);
        assert_int_equal(pairing_add(&pairs, (double[]){1, 1}, 1, &why), STATUS_OK);
    }
    assert_in_range(a_leads, 35, 65);
    pairing_free(&pairs);
}

TEST(the_estimate_is_for_the_next_possible_stop) {
    pairing pairs = {.budget_ns = 1000, .fewest = 12};
    failure why;
    assert_int_equal(pairing_next_stop(&pairs, 0), 40);
    assert_int_equal(pairing_add(&pairs, (double[]){1, 1}, 2, &why), STATUS_OK);
    assert_int_equal(pairing_next_stop(&pairs, 2), 40);
    assert_int_equal(pairing_next_stop(&pairs, 50), 20);
    assert_int_equal(pairing_next_stop(&pairs, 500), 12);
    assert_int_equal(pairing_add(&pairs, (double[]){1, 9}, 12, &why), STATUS_OK);
    assert_int_equal(pairing_next_stop(&pairs, 12), 8);
    pairing_free(&pairs);
}

/* The chance that a look at `count` pairs, on its own, excludes a true ratio of 1. */
static double chance_of_error(size_t count) {
    double a[PAIRED_LAST_LOOK];
    double b[PAIRED_LAST_LOOK];
    for (size_t i = 0; i < count; i++) {
        a[i] = 1;
        b[i] = (double)i + 1;
    }
    paired_comparison comparison;
    failure why;
    assert_int_equal(paired_compare(a, b, count, paired_look_alpha(1), &comparison, &why),
                     STATUS_OK);
    double chance = 0;
    double n = (double)count;
    for (long below = 0; below < lround(comparison.low); below++) {
        double k = (double)below;
        chance += 2 * exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * M_LN2);
    }
    return chance;
}

TEST(all_looks_together_stay_within_five_percent) {
    double chance = paired_look_alpha(1);
    static const size_t looks[] = {8, 16, 40, 80, 160};
    for (size_t i = 0; i < COUNT_OF(looks); i++) {
        chance += chance_of_error(looks[i]);
    }
    assert_true(chance > 0.04 && chance <= PAIRED_ALPHA);
}

TEST(wild_noise_rarely_raises_an_alarm) {
    enum { TRIALS = 1000 };
    int alarms = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        alarms +=
            compare((programs){1, 1, 3}, 400, 0, seed).comparison.verdict != PAIRED_INCONCLUSIVE;
    }
    assert_in_range(alarms, 1, TRIALS / 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_effect_is_called_after_eight_pairs),
        cmocka_unit_test(a_small_effect_waits_for_the_first_full_look),
        cmocka_unit_test(the_cost_of_going_first_cancels),
        cmocka_unit_test(the_budget_is_the_last_look),
        cmocka_unit_test(each_order_is_reversed_by_the_next),
        cmocka_unit_test(the_estimate_is_for_the_next_possible_stop),
        cmocka_unit_test(all_looks_together_stay_within_five_percent),
        cmocka_unit_test(wild_noise_rarely_raises_an_alarm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
