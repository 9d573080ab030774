#include "base/random.h"
#include "gate/accept/spelling.h"
#include "gate/figure.h"
#include "gate/rules/number.h"
#include "gate/rules/rules.h"
#include "stats/median.h"
#include "tests/support/unit.h"

enum { MAX_RATIO = 2, MAX_INCREASE = 4 };

TEST(numbers_read_as_people_mean_them) {
    /* NaN: refused. */
    static const struct {
        size_t kind;
        const char *metric, *typed;
        double value;
    } cases[] = {
        {LIMIT_MAX, "kernels", "1,024", 1024},
        {LIMIT_MAX, "kernels", "1.234.567", 1234567},
        {LIMIT_MAX, "kernels", "1_000", 1000},
        {LIMIT_MAX, "kernels", "1'000", 1000},
        {LIMIT_MAX, "kernels",
         "1\xc2\xa0"
         "000",
         1000},
        {LIMIT_MAX, "kernels", "010", 10},
        {LIMIT_MAX, "kernels", "1.5e3", 1500},
        {LIMIT_MAX, "kernels", "1.024", NAN},
        {LIMIT_MAX, "kernels", "1,02,4", NAN},
        {LIMIT_MAX, "kernels", "1 2", NAN},
        {LIMIT_MAX, "kernels", "-1", NAN},
        {LIMIT_MAX, "kernels", "0x10", NAN},
        {LIMIT_MAX, "kernels", "1e999", NAN},
        {LIMIT_MAX, "kernels", ".", NAN},
        {LIMIT_MAX, "kernels", "2 ms", NAN},
        {LIMIT_MAX, "latency_ns", "1.024ms", 1024000},
        {LIMIT_MAX, "latency_ns", "2,5 µs", 2500},
        {LIMIT_MAX, "latency_ns", "1,024 ms", NAN},
        {LIMIT_MAX, "latency_ns", "1,024.5 us", 1024500},
        {LIMIT_MAX, "latency_ns", "1.024,5 us", 1024500},
        {LIMIT_MAX, "p99_ttft_ms", "1.5 s", 1500},
        {LIMIT_MAX, "p99_ttft_ms", "1.024", 1.024},
        {LIMIT_MAX, "d2h_bytes", "4.1 MB", 4100000},
        {LIMIT_MAX, "d2h_bytes", "2 kib", 2048},
        {LIMIT_MIN, "psnr_db", "39 dB", 39},
        {LIMIT_MIN, "roofline_share", "50%", 0.5},
        {LIMIT_MIN, "margin", "-0.5", -0.5},
        {MAX_RATIO, "latency_ns", "0,950", 0.95},
        {MAX_RATIO, "latency_ns", "1.050", 1.05},
        {MAX_RATIO, "latency_ns", "1,050", NAN},
        {MAX_RATIO, "latency_ns", ".5×", 0.5},
        {MAX_RATIO, "latency_ns", "95 %", 0.95},
        {MAX_RATIO, "latency_ns", "5 ms", NAN},
        {MAX_INCREASE, "kernels", "+2,5 %", 0.025},
        {MAX_INCREASE, "kernels", "2", 2},
        {MAX_INCREASE, "kernels", "0.05", NAN},
        {MAX_INCREASE, "kernels", "1.1x", NAN},
        {MAX_INCREASE, "latency_ns", "5", NAN},
        {MAX_INCREASE, "latency_ns", "0", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rule_limit limit = {.kind = &limit_kinds[cases[i].kind], .metric = cases[i].metric};
        failure why;
        bool read = limit_read_number(cases[i].typed, &limit, &why) == STATUS_OK;
        if (read ? limit.value != cases[i].value : !isnan(cases[i].value)) {
            fail_msg("'%s' gave %g: %s", cases[i].typed, limit.value, read ? "" : why.message);
        }
    }
}

static const char every_key[] =
    "version: 1\nrules:\n"
    "- {match: s, rank: '0-3, 8', max: {kernels: 9}, from: {f at a.py:1: {kernels: 2}},\n"
    "   shapes: [{instances: 1, kernels: 9}, {instances: 4, first: 1, merged: true, kernels: 3}]}\n"
    "- {match: t, max: {kernels: 1}, steps: {s: 5}, between_steps: [{instances: 4, kernels: 2}]}\n"
    "- {match: t, harmless: a.py, code: 'if x:'}\n"
    "- &a {match: \"a/*\\t\", device: cuda, device_name: '*H100*', size: full, rank: 2,\n"
    "      max: &m {kernels: 1,024, latency_ns: 2.5 ms}, min_ratio: {x: 1.125}}\n"
    "- <<: *a # merged\n  params: {default, seq: 1,2}\n  per: median\n  level: warn\n  min: *m\n"
    "  max_increase: {kernels: 0.1 %, y: +1.5}\n  launched: {'k<1>': 2}\n  literal: yes\n"
    "  reason: |\n    two\n    lines \xc3\xa9\n";

static void spell(const rule_set *set, text *yaml) {
    text_append(yaml, "version: 1\nrules:\n");
    for (size_t i = 0; i < set->rules.count; i++) {
        text_append(yaml, "- ");
        rule_append_yaml(&set->rules.items[i], 2, "", yaml);
    }
}

/* Whether the file loads. If it does, spelling its rules must lose nothing. */
static bool loads_and_round_trips(const char *bytes, size_t length) {
    rule_set first = {0};
    rule_set second = {0};
    text once = {0};
    text twice = {0};
    failure why;
    status outcome = rules_parse("f", bytes, length, &first, &why);
    if (outcome == STATUS_OK) {
        spell(&first, &once);
        if (rules_parse("f", once.bytes, once.length, &second, &why) != STATUS_OK) {
            fail_msg("%s in\n%s", why.message, once.bytes);
        }
        spell(&second, &twice);
        assert_string_equal(text_string(&once), text_string(&twice));
    } else {
        assert_int_equal(outcome, STATUS_BAD_INPUT);
        assert_true(string_starts_with(why.message, "f:"));
    }
    rule_set_free(&first);
    rule_set_free(&second);
    text_free(&once);
    text_free(&twice);
    return outcome == STATUS_OK;
}

TEST(a_damaged_file_is_refused_or_reads_consistently) {
    static const char noise[] = " \n\t:-,{}[]*&#'\"|<%.0e\xff";
    assert_true(loads_and_round_trips(every_key, sizeof every_key - 1));
    uint64_t seed = 1;
    size_t loaded = 0;
    for (int trial = 0; trial < 5000; trial++) {
        char bytes[sizeof every_key];
        memcpy(bytes, every_key, sizeof bytes);
        for (int edit = 0; edit <= trial % 3; edit++) {
            size_t at = random_next(&seed) % sizeof bytes;
            bytes[at] = noise[random_next(&seed) % sizeof noise];
        }
        loaded += loads_and_round_trips(bytes, trial % 7 ? sizeof bytes - 1
                                                         : random_next(&seed) % sizeof bytes);
    }
    assert_in_range(loaded, 100, 4000);
}

static double read_kernels(const run_record *run, rule_per per, bool upper) {
    result_figure figure;
    failure why;
    assert_int_equal(figure_read(run, &run->results.items[0],
                                 &(figure_query){"kernels", "k*", per, upper}, &figure, &why),
                     STATUS_OK);
    assert_null(figure.doubt);
    return figure.value;
}

TEST(stretches_sum_like_single_instances) {
    uint64_t seed = 2;
    for (uint32_t instances = 1; instances <= 40; instances++) {
        run_record run;
        run_init(&run, "import");
        run_result *result = run_add_result(&run, "w", NULL, "step");
        result->instances = result->whole_instances = instances;
        double sums[40] = {0};
        double total = 0;
        for (size_t k = 0; k < 4; k++) {
            result_kernel kernel = {.name = k > 0 ? "kernel" : "other"};
            for (uint32_t done = 0; done < instances;) {
                count_stretch stretch = {(uint32_t)(random_next(&seed) % 5), 0};
                stretch.repeat = 1 + (uint32_t)(random_next(&seed) % (instances - done));
                assert_true(ARRAY_APPEND(&kernel.per_instance, stretch));
                kernel.count += stretch.count * stretch.repeat;
                for (uint32_t i = 0; i < stretch.repeat; i++) {
                    sums[done++] += k > 0 ? stretch.count : 0;
                }
            }
            total += (double)kernel.count;
            assert_true(ARRAY_APPEND(&result->kernels, kernel));
        }
        result_set_metric(&run, result, "kernels", total);
        assert_near(read_kernels(&run, PER_MEDIAN, true), median_sorting(sums, instances), 0);
        assert_near(read_kernels(&run, PER_INSTANCE, false), sums[0], 0);
        assert_near(read_kernels(&run, PER_INSTANCE, true), sums[instances - 1], 0);
        run_free(&run);
    }
}

TEST(a_total_alone_only_bounds_its_instances) {
    run_record run;
    run_init(&run, "import");
    run_result *result = run_add_result(&run, "w", NULL, "step");
    result->instances = 2;
    result_set_metric(&run, result, "memsets", 6);
    figure_query highest = {"memsets", NULL, PER_INSTANCE, true};
    result_figure figure;
    failure why;
    for (int whole = 0; whole <= 2; whole += 2) {
        result->whole_instances = whole;
        assert_int_equal(figure_read(&run, result, &highest, &figure, &why), STATUS_OK);
        assert_true(figure.low == 3 && figure.high == (whole ? 6 : INFINITY));
    }
    run_free(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_read_as_people_mean_them),
        cmocka_unit_test(a_damaged_file_is_refused_or_reads_consistently),
        cmocka_unit_test(stretches_sum_like_single_instances),
        cmocka_unit_test(a_total_alone_only_bounds_its_instances),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
