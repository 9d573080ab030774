#include "result/spelling.h"
#include "tests/support/unit.h"

TEST(old_names_get_todays_spelling) {
    static const char *const cases[][2] = {
        {"serve/step[EXTEND bs=2 toks=1530]", "serve/step[EXTEND bs=N toks=N]"},
        {"v2/b1/execute_context_0(0)_generation_10(10)",
         "v2/b1/execute_context_0(0)_generation_N(N)"},
        {"execute_context_10(100)_generation_0(0)", "execute_context_N(N)_generation_N(N)"},
        {"w/Torch-Compiled Region: 0/1", "w/Torch-Compiled Region"},
        {"w/## Call CompiledFxGraph f3k ##", "w/## Call CompiledFxGraph KEY ##"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        text today = {0};
        assert_true(range_name_today(cases[i][0], &today));
        assert_string_equal(text_string(&today), cases[i][1]);
        assert_false(range_name_today(cases[i][1], &today));
        text_free(&today);
    }
    assert_false(range_name_today("w/layer_12", &(text){0}));
    assert_false(range_name_today("w/step[3]", &(text){0}));
}

TEST(options_that_count_alike_are_spelled_alike) {
    static const char *const cases[][2] = {
        {"--ignore log ckpt log", "--ignore ckpt log"},
        {"--ignore b --skip s:1 --ignore a --threads same",
         "--threads same --skip s:1 --ignore a b"},
        {"--ignore z 'it'\\''s a'", "--ignore 'it'\\''s a' z"},
        {"--fold 'p=pre*' 'd=dec*'", "--fold 'd=dec*' 'p=pre*'"},
        {"--fold 'z=step_1*' 'a=step_*'", "--fold 'z=step_1*' 'a=step_*'"},
        {"--fold z=step_1 'a=*_1'", "--fold z=step_1 'a=*_1'"},
        {"no options", "no options"},
    };
    pool strings = {0};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_string_equal(counting_canonical(cases[i][0], &strings), cases[i][1]);
    }
    assert_null(counting_canonical("", &strings));
    assert_null(counting_canonical(NULL, &strings));
    pool_free(&strings);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(old_names_get_todays_spelling),
        cmocka_unit_test(options_that_count_alike_are_spelled_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
