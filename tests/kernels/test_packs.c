/* A pack's conversions give the bits of the scalar ones. */
#include "kgate_kernel.h"

#include "packs.h"
#include "tests/support/unit.h"

TEST(every_fp16_value_widens_alike) {
    for (uint32_t first = 0; first <= UINT16_MAX; first += PACK_SIZE) {
        kg_vector halves;
        for (uint32_t i = 0; i < PACK_SIZE; i++) {
            halves.u16[i] = (uint16_t)(first + i);
        }
        _Alignas(16) float values[PACK_SIZE];
        pack_store_f32(values, pack_from_f16(halves));
        for (uint32_t i = 0; i < PACK_SIZE; i++) {
            assert_int_equal(kg_float_to_bits(values[i]),
                             kg_float_to_bits(kg_f16_to_float(halves.u16[i])));
        }
    }
}

/* Every sign, exponent and leading fraction, with the low bits on and beside each type's ties. */
TEST(floats_round_alike) {
    static const uint32_t low_bits[PACK_SIZE] = {0,      0x0fff, 0x1000, 0x1001,
                                                 0x3000, 0x7fff, 0x8000, 0xf000};
    for (uint32_t high = 0; high <= UINT16_MAX; high++) {
        _Alignas(16) float values[PACK_SIZE];
        for (uint32_t i = 0; i < PACK_SIZE; i++) {
            values[i] = kg_bits_to_float(high << 16 | low_bits[i]);
        }
        kg_vector f16 = pack_to_f16(pack_load_f32(values));
        kg_vector bf16 = pack_to_bf16(pack_load_f32(values));
        for (uint32_t i = 0; i < PACK_SIZE; i++) {
            assert_int_equal(f16.u16[i], kg_float_to_f16(values[i]));
            assert_true(isnan(values[i]) ? isnan(kg_bf16_to_float(bf16.u16[i]))
                                         : bf16.u16[i] == kg_float_to_bf16(values[i]));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_fp16_value_widens_alike),
        cmocka_unit_test(floats_round_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
