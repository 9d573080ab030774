/* 16-bit floats, generated inputs and the measures of accuracy. */
#include "measure/accuracy.h"
#include "tests/support/unit.h"

/* Every value survives a round trip, and every midpoint goes to its even neighbour. */
static void check_rounding(float (*widen)(uint16_t), uint16_t (*narrow)(float), unsigned infinity) {
    for (unsigned bits = 0; bits < infinity; bits++) {
        float low = widen((uint16_t)bits);
        assert_int_equal(narrow(low), bits);
        assert_int_equal(narrow(-low), bits | 0x8000);
        float step = bits + 1 < infinity ? widen((uint16_t)(bits + 1)) - low
                                         : low - widen((uint16_t)(bits - 1));
        float middle = low + step / 2;
        assert_int_equal(narrow(middle), bits + bits % 2);
        assert_int_equal(narrow(nextafterf(middle, 0)), bits);
        assert_int_equal(narrow(nextafterf(middle, INFINITY)), bits + 1);
    }
    assert_true(isinf(widen(narrow(INFINITY))) && isnan(widen(narrow(NAN))));
}

TEST(sixteen_bit_floats_round_to_nearest_even) {
    check_rounding(kg_bf16_to_float, kg_float_to_bf16, 0x7f80);
    check_rounding(kg_f16_to_float, kg_float_to_f16, 0x7c00);
    assert_near(kg_f16_to_float(0x7bff), 65504, 0);
    assert_near(kg_f16_to_float(1), 0x1p-24, 0);
    assert_near(kg_bf16_to_float(0x3fc0), 1.5, 0);
}

static kg_tensor doubles(double *values, kg_shape shape) {
    kg_tensor tensor = {"x", KG_F64, shape, 0, values};
    shape_count(shape, &tensor.count);
    return tensor;
}

TEST(generated_normals_have_the_moments_asked_for) {
    enum { COUNT = 200000 };
    static double values[COUNT];
    kg_tensor tensor = doubles(values, KG_SHAPE(COUNT));
    tensor_generate(&tensor, KG_NORMAL(3, 2, KG_F32));
    double moments[5] = {0};
    for (int i = 0; i < COUNT; i++) {
        for (int power = 1; power <= 4; power++) {
            moments[power] += pow((values[i] - 3) / 2, power) / COUNT;
        }
    }
    assert_near(moments[1], 0, 0.01);
    assert_near(moments[2], 1, 0.02);
    assert_near(moments[4], 3, 0.1);
}

TEST(distance_is_relative_and_finds_the_worst_element) {
    kg_tensor expected = doubles((double[]){3, 0, -4, 0}, KG_SHAPE(4));
    kg_tensor actual = doubles((double[]){3, 0.5, -4, -0.0}, KG_SHAPE(4));
    tensor_distance distance = accuracy_distance(&actual, &expected);
    assert_near(distance.rel_l2, 0.1, 1e-15);
    assert_near(distance.worst_error, 0.5 / 2.5, 1e-15);
    assert_int_equal(distance.worst_index, 1);

    kg_tensor zeros = doubles((double[4]){0}, KG_SHAPE(4));
    assert_near(accuracy_distance(&zeros, &zeros).rel_l2, 0, 0);
    assert_true(isinf(accuracy_distance(&actual, &zeros).rel_l2));
    kg_tensor_set(&actual, 3, NAN);
    assert_true(isnan(accuracy_distance(&actual, &actual).rel_l2));
}

TEST(psnr_and_ssim_match_their_closed_forms) {
    enum { HEIGHT = 12, WIDTH = 13, COUNT = 2 * HEIGHT * WIDTH };
    double flat[COUNT];
    double brighter[COUNT];
    double stripes[COUNT];
    for (int i = 0; i < COUNT; i++) {
        flat[i] = 0;
        brighter[i] = 0.2;
        stripes[i] = i % WIDTH % 2 ? 0.06 : -0.06;
    }
    kg_shape shape = KG_SHAPE(1, 2, HEIGHT, WIDTH);
    kg_tensor images[] = {doubles(flat, shape), doubles(brighter, shape), doubles(stripes, shape)};
    double error = accuracy_distance(&images[1], &images[0]).mean_square_error;
    assert_near(accuracy_psnr_db(error, 2), 20, 1e-9);

    bool fits;
    double ssim;
    failure why;
    assert_int_equal(accuracy_ssim(&images[1], &images[0], 2, &fits, &ssim, &why), STATUS_OK);
    assert_near(ssim, (2 * 0.5 * 0.6 + 1e-4) / (0.25 + 0.36 + 1e-4), 1e-9);
    /* Stripes of +-0.03 on the unit scale have a variance equal to the constant C2. */
    assert_int_equal(accuracy_ssim(&images[2], &images[0], 2, &fits, &ssim, &why), STATUS_OK);
    assert_near(ssim, 0.5, 1e-4);

    kg_tensor small = doubles(flat, KG_SHAPE(1, 1, 10, WIDTH));
    assert_int_equal(accuracy_ssim(&small, &small, 2, &fits, &ssim, &why), STATUS_OK);
    assert_false(fits);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sixteen_bit_floats_round_to_nearest_even),
        cmocka_unit_test(generated_normals_have_the_moments_asked_for),
        cmocka_unit_test(distance_is_relative_and_finds_the_worst_element),
        cmocka_unit_test(psnr_and_ssim_match_their_closed_forms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
