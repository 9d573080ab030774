#include "cli/storing.h"
#include "cli/suites.h"
#include "cli/terminal.h"
#include "cli/tracing.h"
#include "measure/session.h"

static const cli_option options[] = {
    {"max-time", "TIME", "the timing budget of each case (default 1s at smoke, else 10s)", false},
    {"rounds", "N", "time exactly N rounds; 0 only checks and counts", false},
    {"values", "none|small|all", "in a dry run, which tensors are computed (default small)", false},
    {"shard", "I/N", "run the I-th of N shares of the suites; give all shards one --group", false},
    {0},
};

typedef struct {
    suite_request request;
    suite_selection chosen;
    trace_counter tracing;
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

static void announce_device(const char *typed, const suite_runner *runner) {
    if (runner->device.no_gpu.message[0]) {
        terminal_note("using the %s device, since there is no GPU: %s", runner_device_kind(runner),
                      runner->device.no_gpu.message);
    } else if (!typed || string_equal(typed, "auto")) {
        terminal_note("using the cuda device: %s", runner->device.name);
    }
}

static status run_suites(const cli_args *args, run_work *work, failure *why) {
    suite_selection *chosen = &work->chosen;
    int64_t rounds = UNTIL_DECIDED;
    double budget_s = 0;
    TRY(cli_read_suite_request(args, &work->request, why));
    TRY(cli_integer(args, "rounds", 0, MOST_ROUNDS, &rounds, why));
    TRY(cli_seconds(args, "max-time", &budget_s, why));
    TRY(cli_begin_run(args, "run", &work->run, why));
    TRY(read_shard(args, &work->run, why));
    TRY(cli_tracing_begin(args, &work->tracing, why));
    work->request.values = cli_value(args, "values");
    work->request.full_on_gpu = work->request.may_be_dry = true;
    TRY(selection_begin(&work->request, chosen, why));
    chosen->runner.counting = work->tracing.options;
    chosen->runner.writer = work->tracing.writer;
    TRY(session_plan(chosen, (int)rounds, budget_s, &work->run, why));
    announce_device(work->request.device, &chosen->runner);
    TRY(session_measure(chosen, &work->run, why));
    TRY(count_finish(&work->tracing, why));
    TRY(cli_store_run(args, &work->run, why));
    TRY(cli_print_run(args, &work->run, why));
    return session_outcome(&work->run, why);
}

static status run(cli_args *args, failure *why) {
    run_work work = {0};
    status outcome = run_suites(args, &work, why);
    selection_free(&work.chosen);
    cli_free_suite_request(&work.request);
    count_free(&work.tracing);
    run_free(&work.run);
    return outcome;
}

const cli_command run_command = {
    .name = "run",
    .section = CLI_MEASURE,
    .operands = "[SUITE...]",
    .summary = "check, count and time each variant, and store one run",
    .details =
        "A SUITE is a built-in suite's name, a Python file, or your own C suite's .so. Without\n"
        "any, all the built-in suites run. Where there is no GPU, C suites run on the CPU and\n"
        "Python files in a dry run. The size is smoke on the CPU, and otherwise full.\n\n"
        "  kgate run\n"
        "  kgate run gather.py --device dry:a100\n"
        "  kgate run pos-embed --size full --set images=1,5,20\n"
        "  kgate run --device cpu --rounds 0 && kgate gate",
    .options = {cli_suite_options, cli_variant_options, options, cli_storing_options,
                cli_tracing_options},
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
