#include "ab/ab.h"

#include "ab/summary.h"
#include "base/clock.h"
#include "cli/ab_output.h"
#include "cli/comment.h"
#include "cli/judging.h"
#include "cli/storing.h"
#include "cli/terminal.h"
#include "cli/tracing.h"

static const cli_option options[] = {
    {"name", "WORKLOAD", "the name of both sides' results (default: ab)"},
    {"range", "NAME", "time this NVTX range in place of the whole process"},
    {"keep-alive", NULL, "start each program once, and time single steps in turn"},
    {"setup", "COMMAND", "run this once, first"},
    {"prepare", "COMMAND", "run this before every run of A or B, untimed"},
    {"build", "COMMAND", "with revisions: build each side with this"},
    {"share", "PATH", "with revisions: both sides use the working tree's", .repeats = true},
    {"warmup", "N", "untimed runs or steps of each side (default: 1)"},
    {"max-time", "DURATION", "a hard limit on the timing (default: 2m, but at least 12 pairs)"},
    {"check", NULL, "fail if the two standard outputs differ"},
    {"check-with", "COMMAND", "fail if this fails, given the two outputs as files"},
    {"no-counts", NULL, "count no GPU work"},
    {"fail-if-slower", NULL, "exit with 1 if B is slower, and with 3 if it may be 10% slower"},
    {"markdown", "FILE", "also write a pull-request comment", .output = true},
    {"suite", "SUITE/VARIANT", "A and B are kgate checkouts, build folders, programs or revisions"},
    {"device", "DEVICE", "with --suite: auto, cpu, cuda or cuda:N"},
    {"size", "SIZE", "with --suite: smoke, medium or full"},
    {"set", "KEY=VALUE", "with --suite: a parameter of the suite", .repeats = true},
    {0},
};

static const char *const suite_options[] = {"device", "size", "set", NULL};
static const char *const counting_options[] = {"threads", "skip", "fold", "ignore", NULL};

static status refuse_any(const cli_args *args, bool applies, const char *const *names,
                         const char *reason, failure *why) {
    for (; applies && *names; names++) {
        if (cli_flag(args, *names)) {
            return FAIL(why, STATUS_BAD_INPUT, "--%s %s", *names, reason);
        }
    }
    return STATUS_OK;
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static status check_options(const cli_args *args, const ab_request *request, failure *why) {
    for (size_t i = 0; i < args->options.count; i++) {
        const cli_given *given = &args->options.items[i];
        if (given->option->value && !given->value[strspn(given->value, " \t\n")]) {
            return FAIL(why, STATUS_BAD_INPUT, "--%s is empty", given->option->name);
        }
    }
    TRY(refuse_any(args, !request->suite, suite_options, "needs --suite", why));
    TRY(refuse_any(args, request->suite,
                   NAMES("name", "range", "keep-alive", "prepare", "check-with", "no-counts",
                         "commit", "branch", "trace-out"),
                   "does not go with --suite", why));
    TRY(refuse_any(args, request->command, NAMES("suite", "commit", "branch"),
                   "does not go with revisions and -- COMMAND", why));
    TRY(refuse_any(args, !request->command && !(request->suite && request->build),
                   NAMES("build", "share"), "needs revisions: kgate ab REVISION -- COMMAND", why));
    TRY(refuse_any(args, request->keep_alive, NAMES("range", "prepare"),
                   "does not go with --keep-alive", why));
    return refuse_any(args, request->no_counts, NAMES("trace-out"),
                      "needs the traced pass; drop --no-counts", why);
}

/* Without a revision, "--" only ends the options. */
static status read_operands(const cli_args *args, ab_request *request, failure *why) {
    const char *const *words = args->program;
    size_t count = args->operands.count;
    request->command = count > 0 ? words : NULL;
    request->operands[SIDE_A] = cli_operand(args, 0, words ? words[0] : NULL);
    request->operands[SIDE_B] = cli_operand(args, 1, !words ? NULL : count > 0 ? "." : words[1]);
    if (!request->operands[SIDE_B] || (words && count == 0 && words[2])) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "usage: kgate ab 'COMMAND A' 'COMMAND B', or kgate ab REVISION -- COMMAND...");
    }
    for (ab_side side = SIDE_A; side <= SIDE_B; side++) {
        if (!request->operands[side][strspn(request->operands[side], " \t\n")]) {
            return FAIL(why, STATUS_BAD_INPUT, "%s is empty", ab_side_name(side));
        }
    }
    return STATUS_OK;
}

static status pass_on(const cli_args *args, const char *const *names, pool *strings,
                      string_array *words, failure *why) {
    for (; *names; names++) {
        const char *value;
        for (size_t i = 0; (value = cli_value_at(args, *names, i)) != NULL; i++) {
            const char *word = pool_format(strings, "--%s=%s", *names, value);
            if (!word || !ARRAY_APPEND(words, word)) {
                return FAIL_MEMORY(why);
            }
        }
    }
    return STATUS_OK;
}

static status read_request(const cli_args *args, pool *strings, ab_request *request, failure *why) {
    double budget_seconds = 120;
    TRY(read_operands(args, request, why));
    TRY(check_options(args, request, why));
    TRY(cli_integer(args, "warmup", 0, 1000000, &request->plan.warmups, why));
    TRY(cli_seconds(args, "max-time", &budget_seconds, why));
    request->plan.budget_ns = supervisor_ns(budget_seconds);
    TRY(pass_on(args, suite_options, strings, &request->suite_options, why));
    TRY(pass_on(args, counting_options, strings, &request->counting_options, why));
    TRY(cli_values(args, "share", &request->common, why));
    return cli_tracing_begin(args, request->counter, why);
}

static status compare(const cli_args *args, const ab_request *request, ab_outcome *outcome,
                      failure *why) {
    TRY(cli_begin_run(args, "ab", &outcome->runs[SIDE_A], why));
    TRY(cli_begin_run(args, "ab", &outcome->runs[SIDE_B], why));
    status found = ab_compare(request, outcome, why);
    terminal_progress_end();
    if (outcome->check == AB_OUTPUTS_DIFFER && cli_flag(args, "json")) {
        TRY(cli_print_ab_rejection(why));
    }
    TRY(found);
    TRY(cli_store_run(args, &outcome->runs[SIDE_A], why));
    TRY(cli_store_run(args, &outcome->runs[SIDE_B], why));
    return cli_print_ab(request, outcome, cli_flag(args, "json"), why);
}

static status run(cli_args *args, failure *why) {
    trace_counter counter = {0};
    pool strings = {0};
    ab_outcome outcome = {0};
    ab_request request = {
        .suite = cli_value(args, "suite"),
        .build = cli_value(args, "build"),
        .name = cli_value(args, "name"),
        .range = cli_value(args, "range"),
        .setup = cli_value(args, "setup"),
        .prepare = cli_value(args, "prepare"),
        .checks = cli_flag(args, "check") || cli_flag(args, "check-with"),
        .judge = cli_value(args, "check-with"),
        .keep_alive = cli_flag(args, "keep-alive"),
        .no_counts = cli_flag(args, "no-counts"),
        .plan = {.show_progress = terminal_progress,
                 .warmups = 1,
                 .strict = cli_flag(args, "max-time"),
                 .seed = (uint64_t)clock_now_ns()},
        .counter = &counter,
    };
    status found = read_request(args, &strings, &request, why);
    found = found == STATUS_OK ? cli_check_markdown(args, why) : found;
    if (found == STATUS_OK) {
        found = compare(args, &request, &outcome, why);
        text page = {0};
        ab_append_markdown(&request, &outcome, found == STATUS_OK ? NULL : why->message, &page);
        found =
            found == STATUS_OK ? ab_judge(&outcome, cli_flag(args, "fail-if-slower"), why) : found;
        found = status_worse(found, cli_write_markdown(args, &page, why));
    }
    ab_outcome_free(&outcome);
    ARRAY_FREE(&request.suite_options);
    ARRAY_FREE(&request.counting_options);
    ARRAY_FREE(&request.common);
    count_free(&counter);
    pool_free(&strings);
    return found;
}

const cli_command ab_command = {
    .name = "ab",
    .section = CLI_MEASURE,
    .operands = "'COMMAND A' 'COMMAND B' | REVISION [REVISION] -- COMMAND...",
    .summary = "time two programs, revisions or builds in interleaved pairs",
    .details =
        "Runs the two sides in fresh processes, in pairs of changing order, until the ratio of\n"
        "their times is clear. It traces each once, for its counts, and stores both sides.\n"
        "With one revision, B is the working tree.\n"
        "\n"
        "  kgate ab --range generate --check 'python3 old.py' 'python3 new.py'\n"
        "  kgate ab main --keep-alive --markdown comment.md -- python3 decode.py\n"
        "  kgate ab --suite pos-embed/optimized --build make --fail-if-slower main .",
    .options = {options, cli_tracing_options, cli_storing_options},
    .most_operands = 2,
    .takes_program = true,
    .run = run,
};
