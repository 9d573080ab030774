#include "base/units.h"
#include "cli/suites.h"
#include "cli/terminal.h"
#include "stats/median.h"

enum { SAMPLE_ROUNDS = 7 };
#define SAMPLE_BUDGET_S 1.0

static status choose(const cli_args *args, cli_suites *chosen, size_t *variant, failure *why) {
    char *suite_name = pool_copy(&chosen->strings, args->operands.items[0]);
    char *slash = suite_name ? strrchr(suite_name, '/') : NULL;
    if (!slash) {
        return FAIL(why, STATUS_BAD_INPUT, "name one variant, as SUITE/VARIANT");
    }
    *slash = '\0';
    const char *names[] = {suite_name};
    TRY(cli_find_suites(&(string_array){names, 1, 1}, &chosen->suites, why));
    int index = suite_variant_index(chosen->suites.items[0], slash + 1);
    if (index < 0) {
        return FAIL(why, STATUS_BAD_INPUT, "%s has no variant '%s'; see kgate list", suite_name,
                    slash + 1);
    }
    *variant = (size_t)index;
    if (!ARRAY_APPEND(&chosen->runner.variants, slash + 1)) {
        return FAIL_MEMORY(why);
    }
    TRY(cli_suites_begin(args, true, chosen, why));
    chosen->runner.timing = (timing_plan){SAMPLE_ROUNDS, SAMPLE_BUDGET_S, PAIRED_ALPHA};
    return cli_suites_plan(chosen, why);
}

static status time_case(const suite_runner *runner, const case_spec *spec, size_t variant,
                        double *latency_ns, failure *why) {
    case_report *report = runner_create_report(runner, spec->suite);
    status outcome = report ? runner_measure(runner, spec, false, report, why) : FAIL_MEMORY(why);
    if (outcome == STATUS_OK && !pass_includes(report, variant)) {
        outcome = FAIL(why, STATUS_UNAVAILABLE, "%s", report->variants[variant].why.message);
    }
    if (outcome == STATUS_OK) {
        double times[SAMPLE_ROUNDS];
        for (size_t round = 0; round < SAMPLE_ROUNDS; round++) {
            times[round] = report->variants[variant].samples[round].wall_ns;
        }
        *latency_ns = median_sorting(times, SAMPLE_ROUNDS);
    }
    runner_destroy_report(report);
    return outcome;
}

static status take_sample(const cli_args *args, cli_suites *chosen, failure *why) {
    size_t variant = 0;
    TRY(choose(args, chosen, &variant, why));
    double total_ns = 0;
    for (size_t i = 0; i < chosen->plan.cases.count; i++) {
        double latency_ns = 0;
        TRY(time_case(&chosen->runner, &chosen->plan.cases.items[i], variant, &latency_ns, why));
        total_ns += latency_ns;
    }
    const char *kind = chosen->runner.device.choice.cuda ? "cuda" : "cpu";
    if (cli_flag(args, "json")) {
        return terminal_json(json_pack("{s:o, s:{s:s, s:o}}", "latency_ns",
                                       json_from_number(total_ns), "device", "kind", kind, "name",
                                       json_from_string(chosen->runner.device.name)),
                             why);
    }
    terminal_line(TONE_PLAIN, "%s on %s", units_duration(total_ns).string, kind);
    return STATUS_OK;
}

static status sample(cli_args *args, failure *why) {
    cli_suites chosen = {0};
    status outcome = take_sample(args, &chosen, why);
    cli_suites_free(&chosen);
    return outcome;
}

const cli_command sample_command = {
    .name = "sample",
    .section = CLI_MEASURE,
    .operands = "SUITE/VARIANT",
    .summary = "time one variant once, unchecked, as ab --suite does",
    .details = "It prints the median of 7 warmed-up iterations, summed over the cases if the\n"
               "parameters make several. It checks no output and stores nothing.",
    .options = {cli_suite_options},
    .fewest_operands = 1,
    .most_operands = 1,
    .run = sample,
};
