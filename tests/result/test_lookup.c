#include "result/lookup.h"
#include "tests/support/unit.h"

static void add(run_record *run, const char *subject, const char *variant, const char *range,
                const char *images, int rank) {
    run_add_subject(run, subject)->step = "step";
    run_result *result = run_add_result(run, subject, variant, range);
    result->rank = rank;
    result->parent = range ? subject : NULL;
    if (images) {
        run_set(run, &result->params, "images", images);
    }
}

TEST(results_are_found_by_name_parameters_and_rank) {
    run_record run;
    run_init(&run, "test");
    static const char *const subjects[] = {"w", "w-2", "w0", "w 1"};
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        for (int rank = 10; rank >= NO_RANK; rank--) {
            add(&run, subjects[i], NULL, NULL, NULL, rank);
            add(&run, subjects[i], NULL, "step", NULL, rank);
        }
    }
    size_t suite = run.results.count;
    add(&run, "s", "baseline", NULL, "3", NO_RANK);
    add(&run, "s", "fused", NULL, "3", NO_RANK);
    add(&run, "s", "fused", NULL, "10", NO_RANK);
    run_lookup lookup;
    failure fault;
    assert_int_equal(run_lookup_build(&run, &lookup, &fault), STATUS_OK);

    const run_result *results = run.results.items;
    for (size_t i = 0; i < run.results.count; i++) {
        assert_ptr_equal(lookup_counterpart(&lookup, &results[i]), &results[i]);
    }
    for (size_t i = 0; i < suite; i += 2) {
        assert_ptr_equal(lookup_step(&lookup, &results[i]), &results[i + 1]);
        assert_ptr_equal(lookup_parent(&lookup, &results[i + 1]), &results[i]);
        assert_null(lookup_parent(&lookup, &results[i]));
    }
    assert_ptr_equal(lookup_baseline(&lookup, &results[suite + 1]), &results[suite]);
    assert_null(lookup_baseline(&lookup, &results[suite + 2]));
    assert_null(lookup_result(&lookup, "w", &(key_values){0}, 11));
    assert_null(lookup_subject(&lookup, "x"));

    size_t count;
    const run_result *const *named = lookup_named(&lookup, "w/step", &count);
    assert_int_equal(count, 12);
    assert_int_equal(named[0]->rank, NO_RANK);
    assert_int_equal(named[11]->rank, 10);
    lookup_named(&lookup, "w/ste", &count);
    assert_int_equal(count, 0);
    run_lookup_free(&lookup);
    run_free(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_found_by_name_parameters_and_rank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
