#include "measure/safetensors.h"
#include "suites/position-ids/position_ids_suite.h"
#include "tests/support/unit.h"

TEST(rebuilt_tables_match_those_of_the_upstream_builder) {
    tensor_file golden;
    failure why;
    assert_int_equal(
        tensor_file_read("tests/goldens/position-ids/prefill.safetensors", &golden, &why),
        STATUS_OK);
    const kg_tensor *stored[] = {tensor_file_find(&golden, "in.", "cos_table"),
                                 tensor_file_find(&golden, "in.", "sin_table")};
    tensor_list built = {0};
    kg_tensor *tables[TABLES] = {0};
    for (int i = 0; i < TABLES; i++) {
        assert_int_equal(
            tensor_list_add(&built, "table", KG_F32, stored[i]->shape, &tables[i], &why),
            STATUS_OK);
    }
    double theta = strtod(tensor_file_metadata(&golden, "theta"), NULL);
    position_ids_build_tables(theta, tables[COSINE], tables[SINE]);
    for (int i = 0; i < TABLES; i++) {
        for (int64_t at = 0; at < stored[i]->count; at++) {
            assert_near(kg_tensor_get(tables[i], at), kg_tensor_get(stored[i], at), 2e-4);
        }
    }
    tensor_list_free(&built);
    tensor_file_free(&golden);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rebuilt_tables_match_those_of_the_upstream_builder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
