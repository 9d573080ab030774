#include "diff/diff.h"

#include <stdio.h>

#include "base/interrupt.h"
#include "cli/changes.h"
#include "cli/comment.h"
#include "cli/judging.h"
#include "cli/recording.h"
#include "cli/storing.h"
#include "cli/terminal.h"
#include "cli/tracing.h"
#include "cli/verdict.h"
#include "diff/github.h"
#include "gate/formats.h"

static const cli_option options[] = {
    {"build", "COMMAND", "a shell command that builds each side first"},
    {"share", "PATH", "the base uses the working tree's file or folder", .repeats = true},
    {"steps", "RANGE", "the range that repeats, as for accept"},
    {"harmless", "FILE:LINE", "a dry run may guess at this line, as for accept", .repeats = true},
    {"markdown", "FILE", "also write a pull-request comment", .output = true},
    {"verbose", NULL, "list every check"},
    {"no-cache", NULL, "record the base again, even if its last run still holds"},
    {0},
};

static bool shapes_recording(const char *option) {
    static const char *const others[] = {"markdown", "no-cache",  "verbose", "steps",  "json",
                                         "db",       "trace-out", "label",   "commit", "branch",
                                         "tag",      "group",     "harmless"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (string_equal(option, others[i])) {
            return false;
        }
    }
    return true;
}

static status read_request(const cli_args *args, diff_request *request, failure *why) {
    if (!args->program) {
        return FAIL(why, STATUS_BAD_INPUT, "diff needs a program: kgate diff [BASE] -- COMMAND...");
    }
    bool fits = ARRAY_APPEND(&request->outputs, cli_store_path(args));
    for (size_t i = 0; fits && i < args->options.count; i++) {
        const char *name = args->options.items[i].option->name;
        const char *value = args->options.items[i].value ? args->options.items[i].value : "";
        bool is_output = string_equal(name, "markdown") || string_equal(name, "trace-out");
        fits = (!is_output || ARRAY_APPEND(&request->outputs, value)) &&
               (!shapes_recording(name) || (ARRAY_APPEND(&request->settings, name) &&
                                            ARRAY_APPEND(&request->settings, value)));
    }
    for (const char *const *word = args->program; fits && *word; word++) {
        fits = ARRAY_APPEND(&request->settings, *word);
    }
    TRY(cli_values(args, "share", &request->common, why));
    TRY(cli_values(args, "harmless", &request->harmless, why));
    TRY(fits ? cli_check_markdown(args, why) : FAIL_MEMORY(why));
    TRY(cli_read_recording(args, &request->program, &request->name, why));
    return cli_tracing_begin(args, request->counter, why);
}

static void print_log(const char *log) {
    while (*log) {
        size_t length = strcspn(log, "\n");
        terminal_note("| %.*s", (int)length, log);
        log += length + (log[length] != '\0');
    }
}

static status print_json(const diff_outcome *outcome, failure *why) {
    json_t *object = gate_outcome_json(&outcome->judgement);
    json_put(object, "run", outcome->after.id ? json_integer(outcome->after.id) : json_null());
    json_put(object, "base",
             json_pack("{so so sb}", "name", json_from_string(outcome->base.name), "commit",
                       json_from_string(outcome->base.commit), "cached", outcome->cached));
    json_put(object, "changes",
             outcome->changes.after
                 ? cli_changes_json(&outcome->changes, (changes_view){.counts_only = true})
                 : json_null());
    return terminal_json(object, why);
}

static status print_text(const diff_outcome *outcome, bool verbose, failure *why) {
    terminal_line(TONE_FAINT, "base %.10s, the merge base with %s%s", outcome->base.commit,
                  outcome->base.name, outcome->cached ? " (cached)" : "");
    if (outcome->judgement.verdict == GATE_PASS) {
        TRY(cli_write_changes(&outcome->changes, (changes_view){.counts_only = true}, NULL, why));
    }
    cli_print_verdict(&outcome->judgement, &outcome->after, verbose);
    return STATUS_OK;
}

static status keep_runs(const cli_args *args, diff_outcome *outcome, failure *why) {
    const char *store = getenv("KGATE_DB");
    if (!cli_flag(args, "db") && !(store && *store)) {
        cli_print_warnings(&outcome->after);
        return STATUS_OK;
    }
    TRY(cli_store_run(args, &outcome->before, why));
    return cli_store_run(args, &outcome->after, why);
}

static status publish(const cli_args *args, const diff_request *request, diff_outcome *outcome,
                      status found, failure *why) {
    bool json = cli_flag(args, "json");
    if (outcome->base.fetched && outcome->base.commit) {
        terminal_note("this clone lacked some of %s, which was fetched", outcome->base.name);
    }
    print_log(found == STATUS_OK ? "" : text_string(&outcome->log));
    TRY(found == STATUS_OK ? keep_runs(args, outcome, why) : STATUS_OK);
    if (json && found != STATUS_BAD_INPUT) {
        TRY(print_json(outcome, why));
    } else if (found == STATUS_OK) {
        TRY(print_text(outcome, cli_flag(args, "verbose"), why));
    }
    text page = {0};
    if (string_equal(getenv("GITHUB_ACTIONS"), "true")) {
        diff_append_annotations(outcome, &page);
        fputs(text_string(&page), json ? stderr : stdout);
        text_clear(&page);
    }
    diff_append_comment(request, outcome, &page);
    TRY(cli_write_markdown(args, &page, why));
    return found == STATUS_OK ? gate_verdict_status(outcome->judgement.verdict) : found;
}

static status judge(const cli_args *args, diff_request *request, diff_outcome *outcome,
                    failure *why) {
    TRY(read_request(args, request, why));
    TRY(cli_begin_run(args, "diff", &outcome->before, why));
    TRY(cli_begin_run(args, "diff", &outcome->after, why));
    status found = diff_judge(request, outcome, why);
    terminal_progress_end();
    TRY(interrupt_check(why));
    return publish(args, request, outcome, found, why);
}

static status run(cli_args *args, failure *why) {
    trace_counter counter = {0};
    diff_outcome outcome = {0};
    diff_request request = {
        .base = cli_operand(args, 0, NULL),
        .build = cli_value(args, "build"),
        .steps = cli_value(args, "steps"),
        .counter = &counter,
        .no_cache = cli_flag(args, "no-cache"),
        .show_progress = terminal_progress,
    };
    status found = judge(args, &request, &outcome, why);
    diff_outcome_free(&outcome);
    text_free(&request.name);
    ARRAY_FREE(&request.common);
    ARRAY_FREE(&request.harmless);
    ARRAY_FREE(&request.settings);
    ARRAY_FREE(&request.outputs);
    count_free(&counter);
    return found;
}

const cli_command diff_command = {
    .name = "diff",
    .section = CLI_JUDGE,
    .operands = "[BASE] -- COMMAND...",
    .summary = "record a command at the merge base and in the working tree, and judge the change",
    .details = "Fails if a count rose, and names the operator and line. BASE is by default the\n"
               "remote's default branch, or else main or master. Your files, index and stash are\n"
               "not touched, and runs are stored only with --db or KGATE_DB.\n"
               "\n"
               "  kgate diff --device dry --markdown comment.md -- python3 decode.py\n"
               "  kgate diff v2.1 --build make -- build/app",
    .options = {options, cli_recording_options, cli_tracing_options, cli_storing_options},
    .most_operands = 1,
    .takes_program = true,
    .run = run,
};
