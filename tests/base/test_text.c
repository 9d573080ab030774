#include "base/text.h"
#include "base/units.h"
#include "tests/support/unit.h"

TEST(one_star_stays_within_a_level_and_two_cross) {
    assert_true(glob_match_levels("*/optimized", "pos-embed/optimized"));
    assert_false(glob_match_levels("*/optimized", "a/b/optimized"));
    assert_false(glob_match_levels("a/*", "a/b/c"));
    assert_true(glob_match_levels("a/**", "a/b/c"));
    assert_true(glob_match_levels("**/c", "a/b/c"));
    assert_false(glob_match_levels("a/?", "a/b"));
    assert_true(glob_match_levels("a/[b]", "a/[b]"));
    assert_false(glob_match_levels("a", "ab"));
    assert_true(glob_match("*flash*", "void a/flash_fwd<1>"));
    assert_false(glob_match("*a*a*a*a*a*a*a*a*a*a*a*a*b", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"));
}

TEST(stray_bytes_and_controls_are_made_harmless) {
    text clean = {0};
    text_append_printable(&clean, "é\033[2J\xc2\x9b|\xc0\xaf|\xed\xa0\x80|\xe2\x82");
    assert_string_equal(text_string(&clean), "é [2J |��|���|��");
    text_clear(&clean);
    text_append_shell_word(&clean, "it's $(x)");
    assert_string_equal(text_string(&clean), "'it'\\''s $(x)'");
    text_free(&clean);
}

TEST(numbers_are_whole_strings) {
    int64_t whole;
    double real;
    assert_true(string_to_integer("-12", &whole) && whole == -12);
    assert_false(string_to_integer("12k", &whole) || string_to_integer("", &whole) ||
                 string_to_integer("9223372036854775808", &whole));
    assert_true(string_to_real("1e7", &real) && real == 1e7);
    assert_false(string_to_real("nan", &real) || string_to_real("1e999", &real) ||
                 string_to_real("0x10", &real));
}

TEST(units_read_well_at_their_edges) {
    assert_string_equal(units_count(294912).string, "294,912");
    assert_string_equal(units_count(-1452.5).string, "-1,452.5");
    assert_string_equal(units_duration(999.4).string, "999 ns");
    assert_string_equal(units_duration(999600).string, "1.00 ms");
    assert_string_equal(units_duration(9.996e6).string, "10.0 ms");
    assert_string_equal(units_duration(7.2e12).string, "7,200 s");
    assert_string_equal(units_bytes(40697856).string, "38.8 MiB");
    assert_string_equal(units_factor(1.014).string, "1.01×");
    assert_string_equal(units_factor(1234.5).string, "1,235×");
    assert_string_equal(units_change(0.2).string, "+20.0%");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_star_stays_within_a_level_and_two_cross),
        cmocka_unit_test(stray_bytes_and_controls_are_made_harmless),
        cmocka_unit_test(numbers_are_whole_strings),
        cmocka_unit_test(units_read_well_at_their_edges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
