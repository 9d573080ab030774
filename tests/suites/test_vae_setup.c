/* What the VAE suites declare, skip and propose on made-up devices; the reference of large cases;
 * and the gate's own proof. */
#include "tests/support/cpu_case.h"

#include <stdio.h>

#include "measure/accuracy.h"
#include "suites/vae-decode/decoder.h"

extern const kg_suite vae_decode_suite, vae_encode_suite;

/* `words` are separated by spaces; those with an equals sign are settings, and the last wins. */
static void *set_up(kg_case *c, const kg_suite *suite, bool full, const char *words) {
    static char text[2048];
    snprintf(text, sizeof text, "%s", words);
    case_tear_down(c);
    c->outcome = STATUS_OK;
    c->declined = false;

    case_spec *spec = &((cpu_case *)c)->spec;
    spec->suite = suite;
    for (size_t i = 0; suite->params[i].name; i++) {
        spec->values[i] = full ? suite->params[i].full : suite->params[i].smoke;
    }
    char *rest = text;
    for (char *value; (value = strsep(&rest, " "));) {
        const char *key = strsep(&value, "=");
        if (value) {
            assert_true(suite_param_index(suite, key) >= 0);
            spec->values[suite_param_index(suite, key)] = value;
        }
    }
    return suite->setup(c);
}

static void pretend(kg_case *c, double flops, double bytes) {
    c->device->info.rough_flops = flops;
    c->device->info.free_bytes = (int64_t)bytes;
}

static void assert_skipped(kg_case *c, const char *part) {
    assert_true(c->declined);
    if (!strstr(c->why.message, part)) {
        fail_msg("no '%s' in '%s'", part, c->why.message);
    }
    assert_int_equal(c->device->arena.loans, 0);
    assert_int_equal(c->data->inputs.count, 0);
}

TEST(the_declared_work_is_the_real_models) {
    kg_case *c = *state;
    pretend(c, 1, 1e12);
    set_up(c, &vae_decode_suite, true, "");
    /* Folding saves 5/9 of the four upsampling convolutions, less the phases' borders. */
    assert_near(c->data->flops, 1.703e13 - 5.087e12 * 5 / 9 + 0.024e12, 0.0005e13);
    assert_near(c->data->min_bytes, 12.2e9, 0.05e9);
    set_up(c, &vae_encode_suite, true, "");
    assert_near(c->data->flops, 3.159e12, 0.0005e12);
    assert_near(c->data->min_bytes, 4.2e9, 0.05e9);
}

TEST(the_smoke_models_have_all_their_parameters) {
    const vae_model *model = set_up(*state, &vae_decode_suite, false, "");
    assert_near(model->cost.parameter_elements - (double)model->input.host->count, 787188, 0);
    model = set_up(*state, &vae_encode_suite, false, "");
    assert_near(model->cost.parameter_elements - (double)model->input.host->count, 546936, 0);
}

static void check_proposal(kg_case *c, const kg_suite *suite, const char *reason) {
    set_up(c, suite, true, "");
    assert_skipped(c, reason);
    failure proposal = c->why;
    assert_non_null(set_up(c, suite, true, proposal.message));
    assert_true(kg_ok(c));
}

TEST(a_slow_device_is_offered_a_case_that_it_accepts) {
    pretend(*state, 2e7, 1e12);
    check_proposal(*state, &vae_encode_suite, "one pass would take");
}

TEST(a_small_device_is_offered_a_case_that_it_accepts) {
    pretend(*state, 1e15, 2e7);
    check_proposal(*state, &vae_decode_suite, "of memory");
}

TEST(an_image_beyond_32_bit_indices_is_skipped_on_any_device) {
    pretend(*state, 1e30, 1e18);
    set_up(*state, &vae_decode_suite, true, "latent_h=256 latent_w=128");
    assert_skipped(*state, "2^31 elements or more; --set latent_h=128 would fit");
}

TEST(the_largest_parameters_overflow_nothing) {
    pretend(*state, 1e12, 1e11);
    const char *largest = "batch=4096 z_dim=4096 base_dim=1024 res_blocks=8 "
                          "dim_mult=32,32,32,32,32,32,32,32 time_factors=2,2,2,2,2,2,2";
    char words[256];
    snprintf(words, sizeof words, "%s latent_h=4096 latent_w=4096 out_channels=1024", largest);
    set_up(*state, &vae_decode_suite, true, words);
    assert_skipped(*state, "would fit");
}

TEST(the_device_reference_of_large_cases_agrees_with_float64) {
    kg_case *c = *state;
    vae_model *model = set_up(c, &vae_decode_suite, false, "dim_mult=1,2 time_factors=2");
    c->data->capture = CAPTURE_EXPECTED;
    vae_reference(c, model);
    tensor_list exact = c->data->expected;
    c->data->expected = (tensor_list){0};

    size_t lent_before = c->device->arena.lent_bytes;
    model->cost.flops = 1e13;
    vae_reference(c, model);
    assert_true(kg_ok(c));
    assert_int_equal(c->device->arena.lent_bytes, lent_before);
    const kg_tensor *image = c->data->expected.items[0];
    assert_int_equal(image->dtype, KG_F32);
    assert_near(accuracy_distance(image, exact.items[0]).rel_l2, 0, 2e-5);
    tensor_list_free(&exact);
}

static vae_tensor finish_and_spoil_a_bias(const vae_pass *pass, vae_tensor x) {
    const vae_parameter *bias = &pass->model->conv_out.bias;
    kg_memset(pass->c, bias->device[VAE_AS_LOADED], 0, sizeof(kg_bf16));
    return decoder_stepwise_finish(pass, x);
}

TEST(a_gated_call_that_changes_the_lossless_path_is_wrong) {
    kg_case *c = *state;
    vae_model *model = set_up(c, &vae_decode_suite, false, "dim_mult=1,1 time_factors=1");
    vae_reorder_weights(c, model);
    c->data->capture = CAPTURE_OUTPUTS;
    vae_path spoiling = decoder_optimized;
    spoiling.finish = finish_and_spoil_a_bias;
    vae_run_gated(c, model, &spoiling);
    assert_int_equal(c->outcome, STATUS_FAILED);
    assert_non_null(strstr(c->why.message, "after a gated call"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_CPU(the_declared_work_is_the_real_models),
        ON_CPU(the_smoke_models_have_all_their_parameters),
        ON_CPU(a_slow_device_is_offered_a_case_that_it_accepts),
        ON_CPU(a_small_device_is_offered_a_case_that_it_accepts),
        ON_CPU(an_image_beyond_32_bit_indices_is_skipped_on_any_device),
        ON_CPU(the_largest_parameters_overflow_nothing),
        ON_CPU(the_device_reference_of_large_cases_agrees_with_float64),
        ON_CPU(a_gated_call_that_changes_the_lossless_path_is_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
