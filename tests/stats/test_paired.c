#include "stats/paired.h"
#include "tests/support/unit.h"

/* B's times are `first`, `first + step`, ... against an A of 1000. */
static paired_comparison compare_ramp(size_t pairs, double first, double step, double alpha) {
    static double a[2000];
    static double b[2000];
    for (size_t i = 0; i < pairs; i++) {
        a[i] = 1000;
        b[i] = first + step * (double)i;
    }
    paired_comparison comparison;
    failure why;
    assert_int_equal(paired_compare(a, b, pairs, alpha, &comparison, &why), STATUS_OK);
    return comparison;
}

TEST(each_look_uses_the_binomial_rank) {
    static const size_t ranks[][2] = {{40, 12}, {80, 29}, {160, 64}, {320, 138}};
    for (size_t i = 0; i < 4; i++) {
        assert_true(paired_is_look(ranks[i][0]));
        paired_comparison found = compare_ramp(ranks[i][0], 1, 1, paired_look_alpha(1));
        assert_near(found.low * 1000, (double)ranks[i][1], 1e-9);
        assert_near(found.high * 1000, (double)(ranks[i][0] + 1 - ranks[i][1]), 1e-9);
    }
    assert_false(paired_is_look(120));
}

TEST(verdicts_follow_the_interval) {
    assert_int_equal(compare_ramp(40, 1020, 1, PAIRED_ALPHA).verdict, PAIRED_SLOWER);
    assert_int_equal(compare_ramp(40, 900, 1, PAIRED_ALPHA).verdict, PAIRED_FASTER);
    assert_int_equal(compare_ramp(40, 1002, 0.1, PAIRED_ALPHA).verdict, PAIRED_SAME);
    assert_int_equal(compare_ramp(40, 900, 6, PAIRED_ALPHA).verdict, PAIRED_INCONCLUSIVE);
    assert_int_equal(compare_ramp(2000, 1020, 0.01, PAIRED_ALPHA).verdict, PAIRED_SLOWER);
}

TEST(too_few_pairs_are_inconclusive_however_large_the_effect) {
    size_t fewest = paired_fewest(PAIRED_ALPHA);
    assert_int_equal(compare_ramp(fewest - 1, 9000, 1, PAIRED_ALPHA).verdict, PAIRED_INCONCLUSIVE);
    assert_int_equal(compare_ramp(fewest, 9000, 1, PAIRED_ALPHA).verdict, PAIRED_SLOWER);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_look_uses_the_binomial_rank),
        cmocka_unit_test(verdicts_follow_the_interval),
        cmocka_unit_test(too_few_pairs_are_inconclusive_however_large_the_effect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
