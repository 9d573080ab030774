#include "kgate_tile.h"

#include "tests/support/cpu_case.h"

enum { SIZE = KG_TILE_SIZE, STRIDE = 24, VALUES = SIZE * STRIDE + SIZE };

typedef struct {
    const kg_bf16 *a, *b;
    float *out;
    unsigned offset, stride;
    unsigned odd_lane_offset; /* added in lane 7 alone */
    bool odd_lane_rests;      /* it leaves out the second product */
} product_args;

KG_SYNC_KERNEL(twice_the_product, product_args) {
    bool odd = threadIdx.x == 7;
    kg_tile_a a;
    kg_tile_b b;
    kg_tile_sum sum;
    kg_tile_zero(&sum);
    kg_tile_load_a(&a, args.a + args.offset + (odd ? args.odd_lane_offset : 0), args.stride);
    kg_tile_load_b(&b, args.b, STRIDE);
    kg_tile_multiply_add(&sum, &a, &b);
    if (!(odd && args.odd_lane_rests)) {
        kg_tile_multiply_add(&sum, &a, &b);
    }
    kg_tile_store(args.out, STRIDE, &sum);
}

static float a_at(int i) {
    return (float)(i % 11 - 5);
}

static float b_at(int i) {
    return (float)(i % 7) * 0.5F;
}

static const kg_bf16 *on_device(kg_case *c, float (*value_at)(int)) {
    kg_bf16 values[VALUES];
    for (int i = 0; i < VALUES; i++) {
        values[i] = kg_float_to_bf16(value_at(i));
    }
    return kg_to_device(c, &(kg_tensor){"tile", KG_BF16, KG_SHAPE(VALUES), VALUES, values});
}

static void multiply(kg_case *c, product_args args, unsigned threads, float out[VALUES]) {
    args.a = on_device(c, a_at);
    args.b = on_device(c, b_at);
    args.out = kg_alloc(c, VALUES, sizeof *out);
    kg_memset(c, args.out, 0, VALUES * sizeof *out);
    kg_launch(c, &twice_the_product_entry, (kg_grid){{1, 1, 1}, {threads, 1, 1}}, &args,
              sizeof args);
    kg_download(c, out, args.out, VALUES * sizeof *out);
    kg_wait(c);
}

static void assert_refused(kg_case *c, product_args args, unsigned threads, const char *cause) {
    float out[VALUES];
    multiply(c, args, threads, out);
    assert_false(kg_ok(c));
    assert_non_null(strstr(c->why.message, cause));
}

TEST(b_is_read_as_weights_are_and_the_stride_is_kept) {
    float out[VALUES];
    multiply(*state, (product_args){.stride = STRIDE}, KG_WARP_SIZE, out);
    assert_true(kg_ok(*state));
    for (int m = 0; m < SIZE; m++) {
        for (int n = 0; n < STRIDE; n++) {
            double expected = 0;
            for (int k = 0; n < SIZE && k < SIZE; k++) {
                expected += 2 * a_at(m * STRIDE + k) * b_at(n * STRIDE + k);
            }
            assert_near(out[m * STRIDE + n], expected, 0);
        }
    }
}

TEST(an_address_aligned_to_only_16_bytes_is_refused) {
    assert_refused(*state, (product_args){.offset = 8, .stride = STRIDE}, 32, "32 bytes");
}

TEST(a_stride_of_broken_vectors_is_refused) {
    assert_refused(*state, (product_args){.stride = 20}, 32, "16 bytes");
}

TEST(lanes_must_give_one_address) {
    assert_refused(*state, (product_args){.stride = STRIDE, .odd_lane_offset = 16}, 32,
                   "different");
}

TEST(every_lane_must_multiply) {
    assert_refused(*state, (product_args){.stride = STRIDE, .odd_lane_rests = true}, 32,
                   "only some lanes");
}

TEST(the_warp_must_be_whole) {
    assert_refused(*state, (product_args){.stride = STRIDE}, 31, "does not take part");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_CPU(b_is_read_as_weights_are_and_the_stride_is_kept),
        ON_CPU(an_address_aligned_to_only_16_bytes_is_refused),
        ON_CPU(a_stride_of_broken_vectors_is_refused),
        ON_CPU(lanes_must_give_one_address),
        ON_CPU(every_lane_must_multiply),
        ON_CPU(the_warp_must_be_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
