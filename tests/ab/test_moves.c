#include "ab/moves.h"
#include "tests/support/unit.h"

static void a_move_is_listed_once_with_its_lines_as_text(void **state) {
    (void)state;
    run_result results[] = {{"w", "w", .rank = NO_RANK},
                            {"w/step", "w", .range = "step", .rank = NO_RANK}};
    run_record run = {.results = {results, COUNT_OF(results)}};
    origin_change origins[] = {{"aten::_item", "model.py:88", 0, 2}, {NULL, "a|`<b>.py:1", 0, 1}};
    metric_change move = {"d2h_copies", .from = 1, .to = 4, .kind = CHANGE_WORSE,
                          .origins = {origins, COUNT_OF(origins)}};
    result_change changed[] = {{&results[0], &results[0], CHANGE_WORSE, {&move, 1}},
                               {&results[1], &results[1], CHANGE_WORSE, {&move, 1}}};
    run_changes changes = {&run, &run, .results = {changed, COUNT_OF(changed)}};
    text page = {0};
    moves_append_markdown(&changes, "bench", &page);
    const char *row = strstr(text_string(&page), "| `w/step` | `d2h_copies` | 1 | 4 | +3 **worse** "
                                                 "| +2 `aten::_item` at `bench/model.py:88`<br>+1");
    assert_non_null(row);
    assert_null(strstr(text_string(&page), "| `w` |"));
    assert_null(strstr(row, "a|"));
    assert_null(strstr(row, "`<b>"));
    text_free(&page);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_move_is_listed_once_with_its_lines_as_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
