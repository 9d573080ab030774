#include "base/clock.h"
#include "base/interrupt.h"
#include "base/units.h"
#include "cli/ab_job.h"
#include "cli/storing.h"
#include "result/counting.h"

static const cli_option options[] = {
    {"name", "WORKLOAD", "the name of both sides' results (default: ab)"},
    {"range", "NAME", "time this NVTX range in place of the whole process"},
    {"setup", "COMMAND", "run this once, first"},
    {"prepare", "COMMAND", "run this before every run of A or B, untimed"},
    {"warmup", "N", "untimed runs of each side (default: 1)"},
    {"max-time", "DURATION", "a hard limit on the timing (default: 2m, but at least 12 pairs)"},
    {"check", NULL, "fail if the two standard outputs differ"},
    {"check-with", "COMMAND", "fail if this fails, given the two outputs as files"},
    {"no-counts", NULL, "leave out the traced pass"},
    {"fail-if-slower", NULL, "exit with 1 if B is slower than A"},
    {"suite", "SUITE/VARIANT", "A and B are kgate checkouts, build folders or programs"},
    {"device", "DEVICE", "with --suite: auto, cpu, cuda or cuda:N"},
    {"size", "SIZE", "with --suite: smoke or full"},
    {"set", "KEY=VALUE", "with --suite: a parameter of the suite", .repeats = true},
    {0},
};

static const char *const suite_options[] = {"device", "size", "set", NULL};
static const char *const command_options[] = {
    "name", "range", "prepare", "check-with", "no-counts", "commit", "branch", "trace-out", NULL};

static status check_options(const cli_args *args, bool for_suite, failure *why) {
    for (size_t i = 0; i < args->options.count; i++) {
        const cli_given *given = &args->options.items[i];
        if (given->option->value && !given->value[strspn(given->value, " \t\n")]) {
            return FAIL(why, STATUS_BAD_INPUT, "--%s is empty", given->option->name);
        }
    }
    for (const char *const *name = for_suite ? command_options : suite_options; *name; name++) {
        if (cli_flag(args, *name)) {
            return FAIL(why, STATUS_BAD_INPUT, "--%s %s --suite", *name,
                        for_suite ? "does not go with" : "needs");
        }
    }
    if (cli_flag(args, "no-counts") && cli_flag(args, "trace-out")) {
        return FAIL(why, STATUS_BAD_INPUT, "--trace-out needs the traced pass; drop --no-counts");
    }
    return STATUS_OK;
}

static status read_plan(const cli_args *args, rounds_plan *plan, failure *why) {
    double budget_seconds = 120;
    *plan = (rounds_plan){
        .show_progress = ab_show_progress,
        .warmups = 1,
        .strict = cli_flag(args, "max-time"),
        .seed = (uint64_t)clock_now_ns(),
    };
    TRY(cli_integer(args, "warmup", 0, 1000000, &plan->warmups, why));
    TRY(cli_seconds(args, "max-time", &budget_seconds, why));
    plan->budget_ns = supervisor_ns(budget_seconds);
    return STATUS_OK;
}

static status pass_on(ab_job *job, const char *const *names, string_array *words, failure *why) {
    for (const char *const *name = names; *name; name++) {
        const char *value;
        for (size_t i = 0; (value = cli_value_at(job->args, *name, i)) != NULL; i++) {
            const char *word = pool_format(&job->builds.strings, "--%s=%s", *name, value);
            if (!word || !ARRAY_APPEND(words, word)) {
                return FAIL_MEMORY(why);
            }
        }
    }
    return STATUS_OK;
}

static status read_builds(ab_job *job, failure *why) {
    TRY(pass_on(job, suite_options, &job->builds.options, why));
    TRY(pass_on(job, counting_settings, &job->builds.counting, why));
    return builds_find(&job->builds, job->suite, job->operands, why);
}

static status read_programs(ab_job *job, failure *why) {
    const cli_args *args = job->args;
    job->name = cli_value(args, "name") ? cli_value(args, "name") : "ab";
    job->programs = (ab_programs){
        .commands = {job->operands[SIDE_A], job->operands[SIDE_B]},
        .prepare = cli_value(args, "prepare"),
        .range = cli_value(args, "range"),
        .counting = &job->tracing.options,
    };
    for (ab_side side = SIDE_A; side <= SIDE_B; side++) {
        if (!job->operands[side][strspn(job->operands[side], " \t\n")]) {
            return FAIL(why, STATUS_BAD_INPUT, "command %s is empty", ab_side_name(side));
        }
    }
    TRY(cli_check_workload_name(job->name, why));
    TRY(cli_tracing_begin(args, &job->tracing, why));
    return job->programs.range || job->tracing.writer ? injection_check(why) : STATUS_OK;
}

static status judge(const ab_job *job, failure *why) {
    bool gates = cli_flag(job->args, "fail-if-slower");
    if (gates && job->pairs.comparison.verdict == PAIRED_SLOWER) {
        return FAIL(why, STATUS_FAILED, "B is slower than A: %s",
                    units_change(job->pairs.comparison.ratio - 1).string);
    }
    if (gates && !pairing_can_judge(&job->pairs)) {
        return FAIL(why, STATUS_UNAVAILABLE, "too few pairs to judge; raise --max-time");
    }
    *why = job->fault;
    return why->message[0] ? STATUS_UNAVAILABLE : STATUS_OK;
}

static status compare(ab_job *job, failure *why) {
    const cli_args *args = job->args;
    TRY(check_options(args, job->suite != NULL, why));
    TRY(read_plan(args, &job->plan, why));
    TRY(job->suite ? read_builds(job, why) : read_programs(job, why));
    TRY(cli_begin_run(args, "ab", &job->runs[SIDE_A], why));
    TRY(cli_begin_run(args, "ab", &job->runs[SIDE_B], why));
    status outcome = ab_job_measure(job, why);
    if (job->check == AB_OUTPUTS_DIFFER && cli_flag(args, "json")) {
        TRY(ab_job_print_rejection(job, why));
    }
    TRY(outcome);
    TRY(interrupt_check(why));
    TRY(cli_store_run(args, &job->runs[SIDE_A], why));
    TRY(cli_store_run(args, &job->runs[SIDE_B], why));
    TRY(ab_job_print(job, why));
    return judge(job, why);
}

static status run(cli_args *args, failure *why) {
    ab_job job = {
        .args = args,
        .operands = {cli_operand(args, 0, ""), cli_operand(args, 1, "")},
        .suite = cli_value(args, "suite"),
    };
    status outcome = compare(&job, why);
    cli_tracing_free(&job.tracing);
    builds_free(&job.builds);
    pairing_free(&job.pairs);
    run_free(&job.runs[SIDE_A]);
    run_free(&job.runs[SIDE_B]);
    return outcome;
}

const cli_command ab_command = {
    .name = "ab",
    .section = CLI_MEASURE,
    .operands = "'COMMAND A' 'COMMAND B'",
    .summary = "time two programs or builds in interleaved pairs, and compare their counts",
    .details =
        "Runs the two shell commands in fresh processes, in pairs of changing order, until the\n"
        "ratio of their times is clear. Then it traces each once, for its counts, and stores\n"
        "both sides. Identical programs are called different in at most 5% of comparisons.\n"
        "\n"
        "  kgate ab --range generate --check 'python3 old.py' 'python3 new.py'\n"
        "  kgate ab --suite pos-embed/optimized --fail-if-slower ../main .",
    .options = {options, cli_tracing_options, cli_storing_options},
    .fewest_operands = 2,
    .most_operands = 2,
    .run = run,
};
