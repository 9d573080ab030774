#include <errno.h>
#include <stdio.h>

#include "base/files.h"
#include "cli/judging.h"
#include "cli/storing.h"
#include "cli/terminal.h"
#include "cli/verdict.h"
#include "gate/formats.h"

enum { BISECT_SKIP = 125, BISECT_ABORT = 128 };

static const cli_option options[] = {
    {"junit", "FILE", "also write the checks as JUnit XML", false},
    {"markdown", "FILE", "also write a summary in Markdown", false},
    {"bisect", NULL, "exit as git bisect run expects: 125 when unsure, 128 on bad usage", false},
    {"verbose", NULL, "list every check, and every rule that did not apply", false},
    {0},
};

typedef void outcome_writer(const gate_outcome *outcome, const run_record *run, text *content);

static status write_file(const char *path, outcome_writer *append, const gate_outcome *outcome,
                         const run_record *run, failure *why) {
    if (!path) {
        return STATUS_OK;
    }
    text content = {0};
    append(outcome, run, &content);
    status written =
        content.exhausted ? FAIL_MEMORY(why) : file_write(path, content.bytes, content.length, why);
    text_free(&content);
    return written;
}

/* Nobody asked for this file, so it must not change the exit status. */
static void append_step_summary(const gate_outcome *outcome, const run_record *run) {
    const char *path = getenv("GITHUB_STEP_SUMMARY");
    if (!path || !*path) {
        return;
    }
    text page = {0};
    text_append(&page, "\n");
    gate_append_markdown(outcome, run, &page);
    FILE *file = fopen(path, "ae");
    bool written = file && fputs(text_string(&page), file) >= 0;
    if (!file || fclose(file) != 0 || !written) {
        terminal_warning("cannot append to GITHUB_STEP_SUMMARY, %s: %s", path, strerror(errno));
    }
    text_free(&page);
}

static status publish(const cli_args *args, const gate_outcome *outcome, const run_record *run,
                      failure *why) {
    TRY(write_file(cli_value(args, "junit"), gate_append_junit, outcome, run, why));
    TRY(write_file(cli_value(args, "markdown"), gate_append_markdown, outcome, run, why));
    append_step_summary(outcome, run);
    cli_print_warnings(run);
    if (cli_flag(args, "json")) {
        json_t *object = gate_outcome_json(outcome);
        json_put(object, "run", json_integer(run->id));
        json_put(object, "device",
                 json_pack("{so so}", "kind", json_from_string(run->device_kind), "name",
                           json_from_string(run->device_name)));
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
    return judged == STATUS_BAD_INPUT ? BISECT_ABORT : unsure ? BISECT_SKIP : 0;
}

static status run_gate(cli_args *args, failure *why) {
    run_store *store = NULL;
    run_record run = {0};
    gate_outcome outcome = {0};
    status judged = store_open(cli_store_path(args), STORE_READ, &store, why);
    if (judged == STATUS_OK) {
        judged = store_load(store, cli_operand(args, 0, "latest"), NULL, &run, why);
    }
    if (judged == STATUS_OK) {
        judged = cli_judge(args, store, &run, &outcome, why);
    }
    if (judged == STATUS_OK) {
        judged = publish(args, &outcome, &run, why);
    }
    if (cli_flag(args, "bisect")) {
        args->exit_code = bisect_exit_code(judged, &outcome);
    }
    gate_outcome_free(&outcome);
    run_free(&run);
    store_close(store);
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
