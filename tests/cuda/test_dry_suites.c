/* Every variant of every suite, at both sizes and in both modes, issues its real calls to a GPU
 * that does no work. So each launch is checked against its cubins, each product against cuBLAS's
 * rules, and each convolution is planned for an H100 by the real cuDNN, never in TF32. */
#include "measure/case.h"
#include "tests/cuda/doubles.h"

typedef struct {
    int fp32, half, wide_half;
} plan_counts;

/* The values would go unread, and the largest take seconds to make. */
void __wrap_tensor_generate(kg_tensor *tensor, kg_fill fill);
void __wrap_tensor_generate(KG_MAYBE_UNUSED kg_tensor *tensor, KG_MAYBE_UNUSED kg_fill fill) {
}

static void check_engine(void *receiver, const char *key, const char *value) {
    plan_counts *counts = receiver;
    if (!string_starts_with(key, "cudnn_engine ")) {
        return;
    }
    char *after = NULL;
    long out_channels = strtol(strstr(key, " w=") + strlen(" w="), &after, 10);
    long in_channels = strtol(after + 1, NULL, 10);
    bool fp32 = strstr(key, " fp32 ") != NULL;
    /* A wide layer without tensor cores would be the very fault that kgate looks for. The
     * decoder's last is padded to 8 channels to get them. */
    bool wide_half = !fp32 && in_channels >= 128 && (out_channels >= 128 || out_channels == 8);
    bool tensor_cores = strstr(value, "no tensor cores") == NULL;
    if ((fp32 && tensor_cores) || (wide_half && !tensor_cores)) {
        fail_msg("%s: %s", key, value);
    }
    counts->fp32 += fp32;
    counts->half += !fp32;
    counts->wide_half += wide_half;
}

static void issue_case(open_device *device, const case_spec *spec) {
    const kg_suite *suite = spec->suite;
    case_data data = {.spec = spec};
    kg_case c = {.device = device, .data = &data};
    data.state = suite->setup(&c);
    for (const kg_variant *variant = suite->variants; variant->name && kg_ok(&c); variant++) {
        if (variant->prepare) {
            variant->prepare(&c, data.state);
        }
        if (c.declined) {
            c = (kg_case){.device = device, .data = &data};
        } else if (kg_ok(&c)) {
            variant->run(&c, data.state);
            kg_wait(&c);
        }
    }
    if (!kg_ok(&c)) {
        fail_msg("%s: %s", suite->name, c.why.message);
    }
    case_free(&c);
}

static void add_cases(case_plan *plan, const kg_suite *suite, bool full, const char *setting) {
    plan_request request = {.size = full ? SIZE_FULL : SIZE_SMOKE,
                            .settings = {&setting, setting ? 1 : 0}};
    failure why;
    assert_int_equal(plan_add_suite(plan, suite, &request, &why), STATUS_OK);
}

static plan_counts issue_all(bool full) {
    if (!has_cudnn_double()) {
        skip();
    }
    open_device device = open_doubled_gpu("dry");
    case_plan plan = {0};
    for (const kg_suite *const *suite = builtin_suites; *suite; suite++) {
        add_cases(&plan, *suite, full, NULL);
        if ((*suite)->verify_also) {
            add_cases(&plan, *suite, full, (*suite)->verify_also);
        }
    }
    for (size_t i = 0; i < plan.cases.count; i++) {
        issue_case(&device, &plan.cases.items[i]);
    }
    plan_counts counts = {0};
    device.backend->describe(device.context, check_engine, &counts);
    print_message("%zu cases planned %d 16-bit and %d FP32 convolutions\n", plan.cases.count,
                  counts.half, counts.fp32);
    plan_free(&plan);
    device_close(&device);
    return counts;
}

TEST(smoke_suits_an_h100) {
    plan_counts counts = issue_all(false);
    assert_true(counts.fp32 > 0 && counts.half > 0);
}

TEST(full_suits_an_h100) {
    plan_counts counts = issue_all(true);
    assert_true(counts.fp32 > 0 && counts.wide_half > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(smoke_suits_an_h100),
        cmocka_unit_test(full_suits_an_h100),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
