/* Which moves between sets of shapes are for the worse. */
#include "compare/counts.h"
#include "tests/support/unit.h"

typedef struct {
    double kernels, bytes;
    int64_t instances, first;
} sketch;

enum { MOST_SKETCHES = 4 };

static result_digest digest_of(const sketch *sketches, digest_shape *shapes) {
    result_digest digest = digest_empty();
    digest.shapes.items = shapes;
    for (; sketches->instances > 0; sketches++) {
        digest_shape *shape = &shapes[digest.shapes.count++];
        *shape = (digest_shape){metric_values_all(NAN), sketches->instances, sketches->first};
        shape->counts.of[METRIC_KERNELS] = sketches->kernels;
        shape->counts.of[METRIC_H2D_BYTES] = sketches->bytes;
    }
    return digest;
}

static const struct {
    const char *story;
    sketch before[MOST_SKETCHES], after[MOST_SKETCHES];
    change_kind kind;
    double from, to; /* of the count that moved most */
} cases[] = {
    {"another mix", {{80, 0, 2, 0}, {6, 0, 8, 2}}, {{6, 0, 3, 0}, {80, 0, 7, 3}}, CHANGE_NONE},
    {"a second prefill", {{80, 0, 1, 0}, {6, 0, 8, 1}}, {{80, 0, 2, 0}, {6, 0, 8, 1}}, CHANGE_NONE},
    {"no warm-up", {{20, 0, 1, 0}, {6, 0, 8, 1}}, {{6, 0, 5, 0}}, CHANGE_NONE},
    {"only the warm-up", {{20, 0, 1, 0}, {6, 0, 8, 1}}, {{20, 0, 1, 0}}, CHANGE_NONE},
    {"no light last step", {{6, 0, 8, 0}, {2, 0, 1, 8}}, {{6, 0, 20, 0}}, CHANGE_NONE},
    {"a new light step", {{6, 0, 8, 0}}, {{6, 0, 8, 0}, {2, 0, 1, 8}}, CHANGE_NONE},
    {"sizes in between",
     {{6, 10, 2, 0}, {6, 16, 2, 1}},
     {{6, 11, 3, 0}, {6, 16, 1, 2}, {6, 10, 1, 3}},
     CHANGE_NONE},
    {"behind a warm-up",
     {{20, 0, 1, 0}, {6, 0, 8, 1}},
     {{20, 0, 1, 0}, {19, 0, 3, 1}},
     CHANGE_WORSE,
     6,
     19},
    {"all like the warm-up", {{20, 0, 1, 0}, {6, 0, 8, 1}}, {{20, 0, 5, 0}}, CHANGE_WORSE, 6, 20},
    {"all like the rare one", {{6, 0, 9, 0}, {7, 0, 3, 3}}, {{7, 0, 12, 0}}, CHANGE_WORSE, 6, 7},
    {"one step only",
     {{20, 0, 1, 0}, {6, 0, 8, 1}},
     {{20, 0, 1, 0}, {6, 0, 7, 1}, {18, 0, 1, 4}},
     CHANGE_WORSE,
     6,
     18},
    {"the light one, in another mix",
     {{80, 0, 4, 0}, {6, 0, 6, 4}},
     {{80, 0, 6, 0}, {70, 0, 4, 6}},
     CHANGE_WORSE,
     6,
     70},
    {"one more in each",
     {{7, 0, 1, 0}, {6, 0, 8, 1}},
     {{8, 0, 1, 0}, {7, 0, 8, 1}},
     CHANGE_WORSE,
     7,
     8},
    {"the weight moved",
     {{20, 0, 1, 0}, {6, 0, 8, 1}},
     {{5, 0, 1, 0}, {19, 0, 8, 1}},
     CHANGE_WORSE,
     6,
     19},
    {"a size behind a large one",
     {{6, 900, 4, 0}, {6, 10, 6, 4}},
     {{6, 900, 5, 0}, {6, 12, 5, 5}},
     CHANGE_WORSE,
     10,
     12},
    {"all lighter, and one absent",
     {{20, 0, 3, 0}, {12, 0, 3, 1}, {9, 0, 3, 8}},
     {{18, 0, 3, 0}, {10, 0, 3, 1}},
     CHANGE_BETTER,
     20,
     18},
    {"only the light one, heavier",
     {{80, 0, 4, 0}, {6, 0, 6, 4}},
     {{7, 0, 3, 0}},
     CHANGE_WORSE,
     6,
     7},
    {"both far lighter",
     {{80, 0, 4, 0}, {6, 0, 6, 4}},
     {{9, 0, 5, 0}, {2, 0, 9, 5}},
     CHANGE_BETTER,
     80,
     9},
    {"the heavy one far lighter",
     {{80, 0, 4, 0}, {6, 0, 6, 4}},
     {{9, 0, 4, 0}, {6, 0, 9, 4}},
     CHANGE_BETTER,
     80,
     9},
    {"the rare one lighter, in a longer run",
     {{3, 0, 6, 0}, {7, 0, 2, 3}},
     {{3, 0, 9, 0}, {4, 0, 3, 3}},
     CHANGE_BETTER,
     7,
     4},
    {"the heavy one far lighter, in other traffic",
     {{80, 0, 3, 0}, {6, 0, 7, 1}},
     {{6, 0, 15, 0}, {30, 0, 5, 2}},
     CHANGE_BETTER,
     80,
     30},
    {"some steps rise towards the rare one",
     {{3, 0, 6, 0}, {7, 0, 2, 3}},
     {{3, 0, 4, 0}, {6, 0, 2, 1}, {7, 0, 2, 3}},
     CHANGE_WORSE,
     3,
     6},
    {"one more prefill, with a kernel less",
     {{80, 0, 2, 0}, {6, 0, 8, 1}},
     {{80, 0, 2, 0}, {6, 0, 7, 1}, {79, 0, 1, 7}},
     CHANGE_NONE},
    {"a small rise where the heavy one is absent",
     {{80, 0, 4, 0}, {6, 0, 6, 4}},
     {{6, 0, 6, 0}, {8, 0, 4, 1}},
     CHANGE_WORSE,
     6,
     8},
    {"a rise to just below a heavier one",
     {{31, 0, 5, 0}, {19, 0, 2, 5}, {10, 0, 7, 7}},
     {{31, 0, 6, 0}, {19, 0, 8, 6}, {30, 0, 5, 14}},
     CHANGE_WORSE,
     10,
     30},
    {"a rise of one that also became more usual",
     {{7, 0, 5, 0}, {31, 0, 8, 5}, {2, 0, 4, 13}},
     {{7, 0, 3, 0}, {31, 0, 2, 3}, {5, 0, 7, 5}},
     CHANGE_WORSE,
     2,
     5},
    {"a rise where the rare one is absent",
     {{6, 0, 49, 0}, {80, 0, 1, 49}},
     {{6, 0, 8, 0}, {7, 0, 2, 3}},
     CHANGE_WORSE,
     6,
     7},
};

TEST(shapes_are_held_against_those_that_they_replace) {
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        digest_shape shapes[2][MOST_SKETCHES];
        result_digest before = digest_of(cases[i].before, shapes[0]);
        result_digest after = digest_of(cases[i].after, shapes[1]);
        count_changes changes;
        digests_compare(&before, &after, &changes);
        count_change kernels = changes.of[METRIC_KERNELS];
        count_change bytes = changes.of[METRIC_H2D_BYTES];
        count_change found = bytes.kind > kernels.kind ? bytes : kernels;
        if (found.kind != cases[i].kind ||
            (found.kind != CHANGE_NONE &&
             (found.from != cases[i].from || found.to != cases[i].to))) {
            fail_msg("%s: %s, from %g to %g", cases[i].story, change_kind_name(found.kind),
                     found.from, found.to);
        }
        digests_compare(&after, &after, &changes);
        assert_int_equal(changes.of[METRIC_KERNELS].kind, CHANGE_NONE);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_are_held_against_those_that_they_replace)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
