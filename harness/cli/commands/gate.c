#include "base/files.h"
#include "cli/comment.h"
#include "cli/judging.h"
#include "cli/run_json.h"
#include "cli/storing.h"
#include "cli/terminal.h"
#include "cli/verdict.h"
#include "gate/formats.h"

enum { BISECT_SKIP = 125 };

static const cli_option options[] = {
    {"junit", "FILE", "also write the checks as JUnit XML", .output = true},
    {"markdown", "FILE", "also write a summary in Markdown", .output = true},
    {"bisect", NULL, "exit as git bisect run expects: 125 when unsure, 128 on bad usage", false},
    {"verbose", NULL, "list every check, and every rule that did not apply", false},
    {0},
};

static status write_junit(const char *path, const gate_outcome *outcome, const run_record *run,
                          failure *why) {
    text xml = {0};
    gate_append_junit(outcome, run, &xml);
    status written =
        xml.exhausted ? FAIL_MEMORY(why) : file_write(path, xml.bytes, xml.length, why);
    text_free(&xml);
    return written;
}

static status publish(const cli_args *args, const gate_outcome *outcome, const run_record *run,
                      failure *why) {
    TRY(cli_flag(args, "junit") ? write_junit(cli_value(args, "junit"), outcome, run, why)
                                : STATUS_OK);
    text page = {0};
    gate_append_markdown(outcome, run, &page);
    TRY(cli_write_markdown(args, &page, why));
    cli_print_warnings(run);
    if (cli_flag(args, "json")) {
        json_t *object = gate_outcome_json(outcome);
        json_put(object, "run", json_integer(run->id));
        json_put(object, "device", cli_device_json(run->device_kind, run->device_name));
        TRY(terminal_json(object, why));
    } else {
        cli_print_verdict(outcome, run, cli_flag(args, "verbose"));
    }
    why->message[0] = '\0';
    return gate_verdict_status(outcome->verdict);
}

static int bisect_exit_code(status judged, const gate_outcome *outcome) {
    bool unsure = judged == STATUS_UNAVAILABLE;
    for (size_t i = 0; judged == STATUS_OK && i < outcome->checks.count; i++) {
        unsure |= outcome->checks.items[i].ambiguous;
    }
    return unsure ? BISECT_SKIP : 0;
}

static status judge(cli_args *args, gate_outcome *outcome, failure *why) {
    run_record *run;
    TRY(cli_load(args, cli_operand(args, 0, "latest"), NULL, &run, why));
    TRY(cli_judge(args, run, outcome, why));
    return publish(args, outcome, run, why);
}

static status run_gate(cli_args *args, failure *why) {
    gate_outcome outcome = {0};
    status judged = judge(args, &outcome, why);
    if (cli_flag(args, "bisect")) {
        args->exit_code = bisect_exit_code(judged, &outcome);
    }
    gate_outcome_free(&outcome);
    return judged;
}

const cli_command gate_command = {
    .name = "gate",
    .section = CLI_JUDGE,
    .operands = "[RUN]",
    .summary = "judge a run by rules and by its history",
    .details =
        "Without --rules, the rules are the built-in suites' claims and, from ./baselines/, the\n"
        "accepted counts of this device and of the workload. A wrong output always fails.\n"
        "Exit status: 0 passed, 1 failed, 2 bad usage or input, 3 could not judge.\n"
        "When GITHUB_STEP_SUMMARY is set, the Markdown summary is appended to that file.\n"
        "\n"
        "A rule has a match and at least one limit: max, min, max_ratio, min_ratio, max_increase\n"
        "or max_decrease. It may also have device, device_name, size, params, rank, kernel, per,\n"
        "level, reason, optional and literal. kgate accept writes the other keys.\n"
        "\n"
        "  version: 1\n"
        "  rules:\n"
        "    - match: train/ProfilerStep\n"
        "      max: {d2h_copies: 0}\n"
        "      max_increase: {kernels: 0%}\n"
        "\n"
        "  kgate gate --rules rules.yml --against previous\n"
        "  kgate gate tonight --history --branch main --confirm again",
    .options = {cli_judging_options, options},
    .most_operands = 1,
    .run = run_gate,
};
