#include "diff/github.h"
#include "tests/support/unit.h"

static void annotations_name_each_line_from_the_root_and_stay_text(void **state) {
    (void)state;
    const gate_change origins[] = {{"a", 0, 2, "../a,b:c%.py", 8},
                                   {"b", 0, 1, "/usr/lib/m.py", 3},
                                   {"fell", 5, 1, "fell.py", 1},
                                   {"c", 0, 1, "/usr/lib/torch.py", 4}};
    gate_check inner = {.title = "w/step\n::error::x",
                        .metric = "kernels",
                        .message = "up 50%",
                        .origins = {origins, COUNT_OF(origins)},
                        .source_file = origins[0].file,
                        .source_line = 8};
    gate_check checks[] = {inner, inner, inner, {.state = CHECK_PASS}};
    checks[1].title = checks[2].title = "w";
    checks[1].origins.count = checks[2].origins.count = 0;
    checks[2].metric = "host_syncs";
    checks[2].message = "waits";
    diff_outcome outcome = {.tree = {{"/usr"}, "bin"},
                            .judgement.checks = {checks, COUNT_OF(checks)}};
    const char *environment = "lib/torch.py";
    outcome.tree.environments = (string_array){&environment, 1};
    text lines = {0};
    diff_append_annotations(&outcome, &lines);
    assert_string_equal(text_string(&lines),
                        "::error file=a%2Cb%3Ac%25.py,line=8,title=kgate diff::"
                        "w/step%0A::error::x: up 50%25%0Aw: waits\n"
                        "::error file=lib/m.py,line=3,title=kgate diff::"
                        "w/step%0A::error::x: up 50%25\n"
                        "::error title=kgate diff::w/step%0A::error::x: up 50%25\n");
    text_free(&lines);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(annotations_name_each_line_from_the_root_and_stay_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
