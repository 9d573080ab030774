#include "tests/support/unit.h"

#include <float.h>

#include "base/array.h"
#include "reports/plot/axis.h"
#include "reports/plot/canvas.h"

static void assert_labels(const axis *along, const char *metric, const char *expected) {
    text labels = {0};
    for (size_t i = 0; i < along->tick_count; i++) {
        text_format(&labels, "%s%s", i ? "|" : "", axis_label(along, i, metric).string);
    }
    assert_string_equal(text_string(&labels), expected);
    text_free(&labels);
}

TEST(ticks_are_round_in_their_unit) {
    axis time = axis_linear((extent){0, 2.1e6}, 0, 100, 5, UNIT_NS);
    assert_labels(&time, "latency_ns", "0|500 µs|1 ms|1.5 ms|2 ms");
    axis bytes = axis_linear((extent){0, 9 << 20}, 0, 100, 5, UNIT_BYTES);
    assert_labels(&bytes, "d2h_bytes", "0|2 MiB|4 MiB|6 MiB|8 MiB");
    axis count = axis_linear((extent){29.9, 31.1}, 0, 100, 5, UNIT_COUNT);
    assert_labels(&count, "kernels", "30|31");
}

TEST(close_ticks_keep_the_digits_that_tell_them_apart) {
    axis time = axis_linear((extent){1.0000e6, 1.0025e6}, 0, 100, 3, UNIT_NS);
    assert_labels(&time, "latency_ns", "1 ms|1.001 ms|1.002 ms");
}

TEST(ratios_near_one_and_near_a_thousand_both_get_ticks) {
    axis small = axis_logarithmic((extent){1, 1.05}, 0, 100, 6);
    assert_labels(&small, NULL, "1|1.01|1.02|1.03|1.04|1.05");
    axis large = axis_logarithmic((extent){1, 1000}, 0, 300, 5);
    assert_labels(&large, NULL, "1|10|100|1,000");
    assert_near(axis_position(&large, 10), 100, 0.1);
}

TEST(any_range_gives_positions_on_the_axis) {
    const double ends[][2] = {{0, 0},         {5, 5},      {-3, -3},           {-DBL_MAX, DBL_MAX},
                              {DBL_MIN, 1e9}, {0, 5e-324}, {DBL_MAX, DBL_MAX}, {NAN, INFINITY}};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        extent range = extent_empty();
        extent_add(&range, ends[i][0]);
        extent_add(&range, ends[i][1]);
        bool logarithmic = extent_needs_logarithm(range);
        range = extent_padded(range, 0.1, logarithmic);
        axis along = logarithmic ? axis_logarithmic(range, 10, 90, 5)
                                 : axis_linear(range, 10, 90, 5, UNIT_NONE);
        assert_true(along.tick_count > 0);
        assert_near(axis_position(&along, ends[i][1]), 50, 40);
    }
}

TEST(a_label_cannot_leave_its_column) {
    canvas marks = {0};
    canvas_text(&marks, TEXT_LEFT, (point){1, 2}, 500, 0, "a\"1\tb\n\\n");
    assert_string_equal(text_string(&marks.layers[TEXT_LEFT]),
                        "1.0\t2.0\t\"a\\00421 b \\134n\"\t0\n");
    canvas_free(&marks);
}

TEST(a_mark_without_a_place_is_left_out) {
    canvas marks = {0};
    canvas_line(&marks, LAYER_LINES, (point){NAN, 1}, (point){2, INFINITY}, INK);
    canvas_box(&marks, (point){0, 0}, (point){NAN, 1}, INK);
    assert_int_equal(marks.layers[LAYER_LINES].length + marks.layers[LAYER_BOXES].length, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_are_round_in_their_unit),
        cmocka_unit_test(close_ticks_keep_the_digits_that_tell_them_apart),
        cmocka_unit_test(ratios_near_one_and_near_a_thousand_both_get_ticks),
        cmocka_unit_test(any_range_gives_positions_on_the_axis),
        cmocka_unit_test(a_label_cannot_leave_its_column),
        cmocka_unit_test(a_mark_without_a_place_is_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
