/* The channels-last norms at widths whose whole networks would be too slow to test. */
#include "tests/support/cpu_case.h"

#include "suites/vae/norm.h"

enum { BATCH = 2, PIXELS = 3, ZERO_PIXEL = 1, NAN_PIXEL = 4, TINY_PIXEL = 5 };

/* Around each change of lanes, of packing, of what registers keep, and the limit of one kernel. */
static const int64_t widths[] = {1, 3, 8, 40, 48, 144, 161, 1152, 1280, 1288, 2047, 2048, 2056};

typedef struct {
    vae_pass pass;
    vae_parameter gamma;
    vae_conv conv;
    const kg_tensor *host;
    vae_tensor x;
} problem;

static void load(kg_case *c, vae_parameter *parameter, const char *name, vae_tensor x,
                 kg_fill fill) {
    parameter->host = kg_input(c, name, x.dtype, KG_SHAPE(x.channels), fill);
    parameter->device[VAE_AS_LOADED] = kg_to_device(c, parameter->host);
}

static problem make_problem(kg_case *c, kg_dtype dtype, int64_t channels) {
    case_tear_down(c);
    problem p = {.pass = {c}, .x = {NULL, dtype, KG_CHANNELS_LAST, BATCH, channels, 1, PIXELS}};
    load(c, &p.gamma, "gamma", p.x, KG_UNIFORM(0.5, 1.5, KG_BF16));
    load(c, &p.conv.bias, "bias", p.x, KG_UNIFORM(-1, 1, KG_BF16));
    kg_tensor *x =
        kg_input(c, "x", dtype, KG_SHAPE(BATCH * PIXELS, channels), KG_NORMAL(0, 3, KG_BF16));
    for (int64_t i = 0; i < channels; i++) {
        kg_tensor_set(x, ZERO_PIXEL * channels + i, 0);
        kg_tensor_set(x, TINY_PIXEL * channels + i, 0x1p-50);
    }
    kg_tensor_set(x, NAN_PIXEL * channels, NAN);
    p.host = x;
    p.x.data = kg_to_device(c, x);
    return p;
}

static void *download(kg_case *c, vae_tensor x) {
    void *host = kg_host_alloc(c, vae_elements(x), kg_dtype_bytes(x.dtype));
    kg_download(c, host, x.data, vae_bytes(x));
    kg_wait(c);
    assert_true(kg_ok(c));
    return host;
}

static void check_act_of_pixel(const problem *p, const void *out, int64_t pixel, double relative) {
    int64_t channels = p->x.channels, first = pixel * channels;
    double squares = 0;
    for (int64_t i = 0; i < channels; i++) {
        squares += pow(kg_tensor_get(p->host, first + i), 2);
    }
    for (int64_t i = 0; i < channels; i++) {
        double y = kg_tensor_get(p->host, first + i) / fmax(sqrt(squares), 1e-12) *
                   sqrt((double)channels) * kg_tensor_get(p->gamma.host, i);
        float actual = kg_load_float(out, p->x.dtype, first + i);
        if (pixel == NAN_PIXEL) {
            assert_true(isnan(actual));
        } else {
            assert_near(actual, y / (1 + exp(-y)), relative * fabs(y));
        }
    }
}

static void for_each_problem(kg_case *c, void (*check)(kg_case *, const problem *)) {
    for (size_t i = 0; i < 2 * COUNT_OF(widths); i++) {
        problem p = make_problem(c, i % 2 ? KG_F32 : KG_BF16, widths[i / 2]);
        check(c, &p);
    }
}

static void check_act(kg_case *c, const problem *p) {
    const void *out = download(c, vae_single_act(&p->pass, &p->gamma, p->x));
    for (int64_t pixel = 0; pixel < BATCH * PIXELS; pixel++) {
        /* Four roundings, and SiLU's slope is at most 1.1. */
        check_act_of_pixel(p, out, pixel, p->x.dtype == KG_F32 ? 1e-6 : 4.4 * 0x1p-8);
    }
}

TEST(the_act_is_right_at_every_width) {
    for_each_problem(*state, check_act);
}

static void assert_same_bits(kg_case *c, vae_tensor a, vae_tensor b) {
    const void *first = download(c, a), *second = download(c, b);
    for (int64_t i = 0; i < vae_elements(a); i++) {
        float x = kg_load_float(first, a.dtype, i), y = kg_load_float(second, a.dtype, i);
        assert_true(x == y || (isnan(x) && isnan(y) && i / a.channels == NAN_PIXEL));
    }
}

static void check_single_norm(kg_case *c, const problem *p) {
    assert_same_bits(c, vae_single_norm(&p->pass, &p->gamma, p->x),
                     vae_stepwise_norm(&p->pass, &p->gamma, p->x));
}

TEST(one_kernel_gives_the_bits_of_eight) {
    for_each_problem(*state, check_single_norm);
}

static void check_folded_bias(kg_case *c, const problem *p) {
    vae_tensor biased = vae_clone(c, p->x);
    vae_add_bias(c, biased, vae_values(&p->pass, &p->conv.bias));
    assert_same_bits(c, vae_single_act(&p->pass, &p->gamma, biased),
                     vae_single_act_after(&p->pass, &p->conv, &p->gamma, p->x));
}

TEST(a_folded_bias_gives_the_bits_of_a_separate_one) {
    for_each_problem(*state, check_folded_bias);
}

/* One kernel needs no memory but its output. */
static void check_allocations(kg_case *c, const problem *p) {
    uint64_t before = c->device->arena.loans;
    vae_single_act(&p->pass, &p->gamma, p->x);
    assert_int_equal(c->device->arena.loans - before == 1, p->x.channels <= 2048);
}

TEST(the_single_kernel_serves_up_to_2048_channels) {
    for_each_problem(*state, check_allocations);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_CPU(the_act_is_right_at_every_width),
        ON_CPU(one_kernel_gives_the_bits_of_eight),
        ON_CPU(a_folded_bias_gives_the_bits_of_a_separate_one),
        ON_CPU(the_single_kernel_serves_up_to_2048_channels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
