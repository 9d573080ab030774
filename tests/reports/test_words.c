#include "tests/support/unit.h"

#include "base/array.h"
#include "reports/model/kernel_kind.h"
#include "reports/model/wording.h"
#include "reports/page/html.h"
#include "reports/plot/shorten.h"

TEST(every_string_in_html_is_escaped) {
    text page = {0};
    html(&page, "<a title=\"%s\">%s %zu%% %.1f</a>", "\"'", "<b>&\xff\n", (size_t)3, 0.25 * 2);
    assert_string_equal(text_string(&page),
                        "<a title=\"&quot;&#39;\">&lt;b&gt;&amp;\xef\xbf\xbd  3% 0.5</a>");
    text_free(&page);
}

TEST(shortening_keeps_both_ends_and_whole_characters) {
    const struct {
        const char *whole;
        size_t characters;
        const char *expected;
    } cases[] = {{"abcdefg", 7, "abcdefg"},
                 {"abcdefgh", 7, "abcd…gh"},
                 {"µµµµµµ", 4, "µµ…µ"},
                 {"abc", 1, "…"},
                 {"abc", 0, ""},
                 {"", 3, ""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text brief = {0};
        shorten_middle(&brief, cases[i].whole, cases[i].characters);
        assert_string_equal(text_string(&brief), cases[i].expected);
        text_free(&brief);
    }
}

TEST(changes_read_well_at_any_size) {
    assert_string_equal(change_phrase("latency_ns", 100, 101).string, "+1.0%");
    assert_string_equal(change_phrase("latency_ns", 1, 1000).string, "1,000×");
    assert_string_equal(change_phrase("latency_ns", 1e6, 1e3).string, "÷1,000");
    assert_string_equal(change_phrase("kernels", 30, 31).string, "+1");
    assert_string_equal(change_phrase("d2h_bytes", 0, 2048).string, "+2.00 KiB");
    assert_string_equal(count_phrase("d2d_copies", 1).string, "1 device copy");
}

TEST(kernels_are_sorted_by_their_own_names) {
    const struct {
        const char *name;
        kernel_kind kind;
    } cases[] = {
        {"cpu_gemm", KERNEL_GEMM},
        {"cpu_conv_fprop", KERNEL_CONVOLUTION},
        {"cpu_nchwToNhwc", KERNEL_TRANSPOSE},
        {"vol2col_kernel", KERNEL_CONVOLUTION},
        {"sm90_xmma_fprop_implicit_gemm_bf16", KERNEL_CONVOLUTION},
        {"nvjet_tst_64x16_bias_TNT", KERNEL_GEMM},
        {"vae_bias_add_channels_last", KERNEL_BIAS_ADD},
        {"vae_norm_silu", KERNEL_NORM},
        {"ncclDevKernel_AllReduce_Sum_f32", KERNEL_COMMUNICATION},
        {"convert_to_half", KERNEL_COPY},
        {"void gemm_space::gather(conv_params, float*)", KERNEL_COPY},
        {"_Z13reduce_kernelPf", KERNEL_REDUCTION},
        {"mystery", KERNEL_OTHER},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(kernel_kind_label(kernel_kind_of(cases[i].name)),
                            kernel_kind_label(cases[i].kind));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_string_in_html_is_escaped),
        cmocka_unit_test(shortening_keeps_both_ends_and_whole_characters),
        cmocka_unit_test(changes_read_well_at_any_size),
        cmocka_unit_test(kernels_are_sorted_by_their_own_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
