/* The order of samples and the rule for stopping, driven with chosen times. */
#include "measure/timing.h"
#include "tests/support/unit.h"

static case_report report;

static void include_variants(size_t count) {
    memset(&report, 0, sizeof report);
    for (size_t i = 0; i < count; i++) {
        report.variants[i].wanted = true;
    }
}

/* The second variant takes `even` and `odd` times the baseline's, in turn. */
static size_t rounds_taken(double even, double odd, double round_s, timing_plan plan) {
    include_variants(2);
    failure why;
    for (bool done = false; !done;) {
        report.variants[0].samples[report.rounds].wall_ns = 1000;
        report.variants[1].samples[report.rounds].wall_ns = 1000 * (report.rounds % 2 ? odd : even);
        report.rounds++;
        double elapsed_s = round_s * (double)report.rounds;
        assert_int_equal(timing_done(&report, &plan, elapsed_s, &done, &why), STATUS_OK);
    }
    return report.rounds;
}

TEST(rounds_stop_at_a_verdict_the_last_look_or_the_budget) {
    timing_plan plan = {UNTIL_DECIDED, 10, paired_look_alpha(1)};
    assert_int_equal(rounds_taken(0.5, 0.6, 0.001, plan), 40);
    assert_int_equal(rounds_taken(0.9, 1.1, 0.001, plan), 320);
    assert_int_equal(rounds_taken(0.9, 1.1, 0.1, plan), 100);
    assert_int_equal(rounds_taken(0.5, 0.6, 60, plan), 12);
    plan.alpha = paired_look_alpha(200);
    assert_int_equal(rounds_taken(0.5, 0.6, 60, plan), 16);
    plan.rounds = 3;
    assert_int_equal(rounds_taken(0.5, 0.6, 60, plan), 3);
}

TEST(each_order_is_drawn_fairly_and_then_reversed) {
    include_variants(4);
    report.variants[2].state = RESULT_WRONG;
    int first[4] = {0};
    for (size_t round = 0; round < 6000; round += 2) {
        size_t order[MOST_VARIANTS];
        size_t next[MOST_VARIANTS];
        assert_int_equal(timing_order(&report, round, 7, order), 3);
        assert_int_equal(timing_order(&report, round + 1, 7, next), 3);
        assert_int_equal(1 << order[0] | 1 << order[1] | 1 << order[2], 0xb);
        assert_true(order[0] == next[2] && order[1] == next[1] && order[2] == next[0]);
        first[order[0]]++;
    }
    assert_in_range(first[0], 900, 1100);
    assert_in_range(first[3], 900, 1100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounds_stop_at_a_verdict_the_last_look_or_the_budget),
        cmocka_unit_test(each_order_is_drawn_fairly_and_then_reversed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
