#include "base/random.h"
#include "stats/median.h"
#include "stats/steps.h"
#include "tests/support/unit.h"

enum { LONGEST = 60 };
static failure why;

static double median_of(const double *values, size_t count) {
    double copy[LONGEST];
    return median_sorting(memcpy(copy, values, count * sizeof *copy), count);
}

static double segment_cost(const double *logs, size_t count) {
    double median = median_of(logs, count);
    double cost = 0;
    for (size_t i = 0; i < count; i++) {
        cost += fabs(logs[i] - median);
    }
    return cost;
}

static double segment_price(const double *logs, size_t count) {
    double jumps[LONGEST];
    for (size_t i = 1; i < count; i++) {
        jumps[i - 1] = fabs(logs[i] - logs[i - 1]);
    }
    return 2.5 * 1.4826 * median_of(jumps, count - 1) / sqrt(2) * log((double)count);
}

static double cheapest_by_trying_all(const double *logs, size_t count) {
    double price = segment_price(logs, count);
    double cheapest[LONGEST + 1] = {0};
    for (size_t end = 1; end <= count; end++) {
        cheapest[end] = INFINITY;
        for (size_t start = 0; start + 5 <= end; start++) {
            cheapest[end] = fmin(cheapest[end],
                                 cheapest[start] + price + segment_cost(&logs[start], end - start));
        }
    }
    return cheapest[count];
}

/* The noise is so large that no step is small enough to be merged away. */
TEST(the_partition_is_the_cheapest) {
    uint64_t seed = 1;
    size_t steps_seen = 0;
    step_array steps = {0};
    for (int trial = 0; trial < 200; trial++) {
        size_t count = STEPS_FEWEST_POINTS + random_next(&seed) % (LONGEST - STEPS_FEWEST_POINTS);
        double logs[LONGEST];
        double values[LONGEST];
        double level = 0;
        for (size_t i = 0; i < count; i++) {
            level += random_unit(&seed) < 0.1 ? 8 * random_unit(&seed) - 4 : 0;
            logs[i] = level + random_unit(&seed);
            values[i] = exp(logs[i]);
        }
        assert_int_equal(steps_find(values, count, &steps, &why), STATUS_OK);
        double cost = 0;
        for (size_t i = 0, start = 0; i <= steps.count; i++) {
            size_t end = i < steps.count ? steps.items[i].index : count;
            assert_true(end >= start + 5);
            cost += segment_price(logs, count) + segment_cost(&logs[start], end - start);
            start = end;
        }
        assert_near(cost, cheapest_by_trying_all(logs, count), 1e-6);
        steps_seen += steps.count;
    }
    assert_true(steps_seen > 200);
    ARRAY_FREE(&steps);
}

TEST(small_steps_spikes_and_zeros_are_passed_over) {
    double values[40];
    for (size_t i = 0; i < 40; i++) {
        values[i] = i < 12 ? 100 : i < 20 ? 101 : 120;
    }
    values[3] = 0;
    values[30] = 5000;
    step_array steps = {0};
    assert_int_equal(steps_find(values, 40, &steps, &why), STATUS_OK);
    assert_int_equal(steps.count, 1);
    assert_int_equal(steps.items[0].index, 20);
    assert_near(steps.items[0].change, 0.2, 1e-9);
    assert_int_equal(steps_find(&values[16], 9, &steps, &why), STATUS_OK);
    assert_int_equal(steps.count, 0);
    ARRAY_FREE(&steps);
}

TEST(a_history_with_more_values_than_levels_keeps_its_step) {
    enum { COUNT = 6000 };
    static double values[COUNT];
    uint64_t seed = 2;
    for (size_t i = 0; i < COUNT; i++) {
        values[i] = (i < 4321 ? 1 : 0.9) * (1 + 0.02 * random_unit(&seed));
    }
    step_array steps = {0};
    assert_int_equal(steps_find(values, COUNT, &steps, &why), STATUS_OK);
    assert_int_equal(steps.count, 1);
    assert_int_equal(steps.items[0].index, 4321);
    assert_near(steps.items[0].change, -0.1, 0.002);
    ARRAY_FREE(&steps);
}

TEST(a_count_steps_on_any_change) {
    step_array steps = {0};
    assert_int_equal(steps_find_exact((double[]){0, 1000, 1000, 1001}, 4, &steps, &why), STATUS_OK);
    assert_int_equal(steps.count, 2);
    assert_true(steps.items[0].change == INFINITY);
    assert_int_equal(steps.items[1].index, 3);
    assert_near(steps.items[1].change, 0.001, 1e-12);
    ARRAY_FREE(&steps);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_partition_is_the_cheapest),
        cmocka_unit_test(small_steps_spikes_and_zeros_are_passed_over),
        cmocka_unit_test(a_history_with_more_values_than_levels_keeps_its_step),
        cmocka_unit_test(a_count_steps_on_any_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
