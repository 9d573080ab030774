/* What the suites' own cases never reach: every rounding, extreme divisors, and all float types. */
#include "kgate_kernel.h"

#include "tests/support/cpu_case.h"

#include "divisor.h"
#include "elementwise.h"
#include "packs.h"

TEST(a_divisor_divides_exactly) {
    const uint32_t values[] = {1, 2, 3, 7, 47, 641, 65535, 65536, 65537, 1U << 30, INT32_MAX};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        uint32_t value = values[i], last_multiple = INT32_MAX / value * value;
        const uint32_t numbers[] = {0,        value - 1, value, last_multiple - 1, last_multiple,
                                    INT32_MAX};
        for (size_t j = 0; j < sizeof numbers / sizeof *numbers; j++) {
            assert_int_equal(quotient_by(numbers[j], divisor_of(value)), numbers[j] / value);
            assert_int_equal(remainder_by(numbers[j], divisor_of(value)), numbers[j] % value);
        }
    }
}

TEST(a_pack_rounds_as_single_values_do) {
    const uint32_t low_halves[PACK_SIZE] = {0, 1, 0x7fff, 0x8000, 0x8001, 0xffff, 0x4000, 0xc000};
    for (uint32_t high = 0; high <= 0xffff; high++) {
        float_pack pack = pack_splat(0);
        for (int i = 0; i < PACK_SIZE; i++) {
            pack.at[i] = kg_bits_to_float(high << 16 | low_halves[i]);
        }
        float_pack rounded = pack_from_bf16(pack_to_bf16(pack));
        for (int i = 0; i < PACK_SIZE; i++) {
            if (isnan(pack.at[i])) {
                assert_true(isnan(rounded.at[i]));
            } else {
                assert_int_equal(kg_float_to_bits(rounded.at[i]),
                                 kg_float_to_bits(kg_round_bf16(pack.at[i])));
            }
        }
    }
}

enum { ROWS = 3, MOST_COLUMNS = 16, ROOM = ROWS * MOST_COLUMNS + 1 };

/* Computes (x + x) + x's first row in `dtype`, `offset` values into its array. */
static void check_chain(kg_case *c, kg_dtype dtype, int columns, size_t offset) {
    int count = ROWS * columns;
    float values[ROOM], out[ROOM];
    for (int i = 0; i < count; i++) {
        values[i] = (float)(i - 20);
    }
    float *fp32 = kg_to_device(c, &(kg_tensor){"x", KG_F32, KG_SHAPE(count), count, values});
    char *x = (char *)kg_alloc(c, ROOM, 4) + offset * kg_dtype_bytes(dtype);
    void *sum = kg_alloc(c, count, kg_dtype_bytes(dtype));
    launch_cast(c, x, dtype, fp32, KG_F32, count);
    launch_add(c, sum, x, x, dtype, count);
    launch_add_bias(c, sum, x, dtype, ROWS, columns);
    launch_cast(c, fp32, KG_F32, sum, dtype, count);
    kg_download(c, out, fp32, (size_t)count * sizeof *out);
    kg_wait(c);
    assert_true(kg_ok(c));
    for (int i = 0; i < count; i++) {
        assert_near(out[i], 2 * values[i] + values[i % columns], 0);
    }
}

TEST(elementwise_passes_take_any_type_tail_and_alignment) {
    const kg_dtype dtypes[] = {KG_F32, KG_BF16, KG_F16};
    for (size_t i = 0; i < sizeof dtypes / sizeof *dtypes; i++) {
        check_chain(*state, dtypes[i], MOST_COLUMNS, 0);
        check_chain(*state, dtypes[i], MOST_COLUMNS, 1);
        check_chain(*state, dtypes[i], 7, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_divisor_divides_exactly),
        cmocka_unit_test(a_pack_rounds_as_single_values_do),
        ON_CPU(elementwise_passes_take_any_type_tail_and_alignment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
