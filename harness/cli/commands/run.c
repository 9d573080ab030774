#include <stdio.h>

#include "cli/storing.h"
#include "cli/suites.h"
#include "cli/terminal.h"
#include "cli/tracing.h"

#define SMOKE_BUDGET_S 1.0
#define FULL_BUDGET_S 10.0

static const cli_option options[] = {
    {"max-time", "TIME", "the timing budget of each case (default 1s at smoke, 10s at full)",
     false},
    {"rounds", "N", "time exactly N rounds; 0 only checks and counts", false},
    {"shard", "I/N", "run the I-th of N shares of the suites; give all shards one --group", false},
    {0},
};

typedef struct {
    cli_suites chosen;
    cli_tracing tracing;
    device_ceilings ceilings;
    run_record run;
} run_work;

static status read_shard(const cli_args *args, run_record *run, failure *why) {
    enum { MOST_SHARDS = 10000 };
    const char *typed = cli_value(args, "shard");
    char *rest = pool_copy(&run->strings, typed);
    if (!rest) {
        return run_check_memory(run, why);
    }
    int64_t shard;
    int64_t count;
    if (!string_to_integer(strsep(&rest, "/"), &shard) || !rest ||
        !string_to_integer(rest, &count) || shard < 1 || shard > count || count > MOST_SHARDS) {
        return FAIL(why, STATUS_BAD_INPUT, "--shard must be I/N with I from 1 to N, not '%s'",
                    typed);
    }
    run->shard = (int)shard;
    run->shard_count = (int)count;
    return STATUS_OK;
}

static void keep_own_shard(const run_record *run, suite_array *suites) {
    size_t kept = 0;
    for (size_t i = 0; i < suites->count; i++) {
        if (run->shard_count == 0 || (int)i % run->shard_count == run->shard - 1) {
            suites->items[kept++] = suites->items[i];
        }
    }
    suites->count = kept;
}

static status plan_timing(const cli_args *args, cli_suites *chosen, failure *why) {
    /* Every shard shares out the false alarms of the whole night. */
    case_plan whole = {0};
    status outcome = STATUS_OK;
    for (size_t i = 0; outcome == STATUS_OK && i < chosen->suites.count; i++) {
        outcome = plan_add_suite(&whole, chosen->suites.items[i], &chosen->request, why);
    }
    size_t comparisons = 0;
    for (size_t i = 0; i < whole.cases.count; i++) {
        comparisons += suite_variant_count(whole.cases.items[i].suite) - 1;
    }
    plan_free(&whole);
    TRY(outcome);

    int64_t rounds = UNTIL_DECIDED;
    double budget_s = chosen->request.full ? FULL_BUDGET_S : SMOKE_BUDGET_S;
    TRY(cli_integer(args, "rounds", 0, MOST_ROUNDS, &rounds, why));
    TRY(cli_seconds(args, "max-time", &budget_s, why));
    chosen->runner.timing = (timing_plan){(int)rounds, budget_s, paired_look_alpha(comparisons)};
    return STATUS_OK;
}

static void describe_run(const cli_args *args, const cli_suites *chosen, run_record *run) {
    const suite_runner *runner = &chosen->runner;
    run->device_kind = runner->device.choice.cuda ? "cuda" : "cpu";
    run->device_name = run_copy(run, runner->device.name);
    run->size = runner->size;
    run_set_words(run, "set", &chosen->request.settings, " ");
    run_set_words(run, "variant", &runner->variants, ",");
    cli_tracing_note_settings(&runner->counting, run);
    if (cli_flag(args, "rounds")) {
        run_set(run, &run->settings, "rounds",
                pool_format(&run->strings, "%d", runner->timing.rounds));
    }
}

static void announce_device(const cli_args *args, const suite_runner *runner) {
    const char *typed = cli_value(args, "device");
    if (runner->device.no_gpu.message[0]) {
        terminal_note("using the cpu device, since there is no GPU: %s",
                      runner->device.no_gpu.message);
    } else if (!typed || string_equal(typed, "auto")) {
        terminal_note("using the cuda device: %s", runner->device.name);
    }
}

static void note_ceiling(run_record *run, const char *key, double value) {
    run_set(run, &run->environment, key, pool_format(&run->strings, "%.0f", value));
}

/* Without ceilings a run only lacks its roofline, so a failure here is a warning. */
static void measure_ceilings(run_work *work) {
    suite_runner *runner = &work->chosen.runner;
    failure fault;
    if (survey_ceilings(runner->device.choice, &runner->watch, &work->ceilings, &fault) !=
        STATUS_OK) {
        run_warn(&work->run, "no roofline: %s", fault.message);
        return;
    }
    runner->ceilings = &work->ceilings;
    note_ceiling(&work->run, "ceiling_copy_bytes_per_s", work->ceilings.copy_bytes_per_s);
    note_ceiling(&work->run, "ceiling_gemm_flops", work->ceilings.gemm_flops);
    note_ceiling(&work->run, "ceiling_launch_ns", work->ceilings.launch_ns);
}

static status run_case(const suite_runner *runner, const case_spec *spec, run_record *run,
                       failure *why) {
    case_report *report = runner_create_report(runner, spec->suite);
    status outcome = report ? runner_measure(runner, spec, true, report, why) : FAIL_MEMORY(why);
    if (outcome == STATUS_OK) {
        outcome = runner_add_results(runner, spec, report, run, why);
    }
    runner_destroy_report(report);
    return outcome;
}

/* Says why the exit status is not 0. */
static status judge_results(const run_record *run, failure *why) {
    status worst = STATUS_OK;
    bool measured = run->results.count == 0;
    why->message[0] = '\0';
    for (size_t i = 0; i < run->results.count; i++) {
        const run_result *result = &run->results.items[i];
        measured |= result->state != RESULT_SKIPPED;
        if (result->state != RESULT_OK && result->state != RESULT_SKIPPED) {
            status found = result->state == RESULT_WRONG ? STATUS_FAILED : STATUS_UNAVAILABLE;
            if (status_worse(worst, found) != worst) {
                worst = FAIL(why, found, "%s: %s", result->name,
                             result->message ? result->message : result_state_name(result->state));
            }
        }
    }
    return measured ? worst
                    : FAIL(why, STATUS_UNAVAILABLE, "nothing was measured: %s",
                           run->results.items[0].message);
}

static status prepare(const cli_args *args, run_work *work, failure *why) {
    cli_suites *chosen = &work->chosen;
    TRY(cli_find_suites(&args->operands, &chosen->suites, why));
    TRY(cli_begin_run(args, "run", &work->run, why));
    TRY(read_shard(args, &work->run, why));
    TRY(cli_tracing_begin(args, &work->tracing, why));
    TRY(cli_suites_begin(args, true, chosen, why));
    TRY(plan_timing(args, chosen, why));
    keep_own_shard(&work->run, &chosen->suites);
    chosen->runner.counting = work->tracing.options;
    chosen->runner.writer = work->tracing.writer;
    return cli_suites_plan(chosen, why);
}

static status run_suites(const cli_args *args, run_work *work, failure *why) {
    const cli_suites *chosen = &work->chosen;
    TRY(prepare(args, work, why));
    describe_run(args, chosen, &work->run);
    announce_device(args, &chosen->runner);
    if (chosen->runner.timing.rounds != 0 && chosen->plan.cases.count > 0) {
        measure_ceilings(work);
    }
    for (size_t i = 0; i < chosen->plan.cases.count; i++) {
        TRY(run_case(&chosen->runner, &chosen->plan.cases.items[i], &work->run, why));
    }
    TRY(cli_tracing_finish(&work->tracing, why));
    TRY(cli_store_run(args, &work->run, why));
    TRY(cli_print_run(args, &work->run, why));
    return judge_results(&work->run, why);
}

static status run(cli_args *args, failure *why) {
    run_work work = {0};
    status outcome = run_suites(args, &work, why);
    cli_suites_free(&work.chosen);
    cli_tracing_free(&work.tracing);
    run_free(&work.run);
    return outcome;
}

const cli_command run_command = {
    .name = "run",
    .section = CLI_MEASURE,
    .operands = "[SUITE...]",
    .summary = "check, count and time each variant, and store one run",
    .details =
        "A SUITE is a built-in suite's name, or the path of your own suite's .so. Without any,\n"
        "all the built-in suites run. The size is full on a GPU and smoke on the CPU, unless\n"
        "--size says otherwise.\n\n"
        "  kgate run\n"
        "  kgate run pos-embed --size full --set images=1,5,20\n"
        "  kgate run --device cpu --rounds 0 && kgate gate",
    .options = {cli_suite_options, cli_variant_options, options, cli_storing_options,
                cli_tracing_options},
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
