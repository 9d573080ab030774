#include "cli/run_json.h"
#include "cli/run_text.h"
#include "cli/storing.h"
#include "store/store.h"

enum { TOP_KERNELS = 5, MOST_TOP_KERNELS = 100000 };

static const cli_option options[] = {
    {"match", "PATTERN", "only these results; * stays within one level and ** crosses levels"},
    {"all", NULL, "every range, rank and metric, whole kernel names and the environment"},
    {"top", "N", "how many kernels to list, by time and by count (default: 5)"},
    {"samples", NULL, "add each result's raw latency samples to the JSON"},
    {"kernels", NULL, "add each result's kernels to the JSON"},
    {0},
};

static status check_match(const run_record *run, const char *match, failure *why) {
    for (size_t i = 0; match && i < run->results.count; i++) {
        if (glob_match_levels(match, run->results.items[i].name)) {
            return STATUS_OK;
        }
    }
    return match ? FAIL(why, STATUS_BAD_INPUT, "no result of run %lld matches '%s'",
                        (long long)run->id, match)
                 : STATUS_OK;
}

static status print(const cli_args *args, const run_record *run, size_t top, failure *why) {
    const char *match = cli_value(args, "match");
    TRY(check_match(run, match, why));
    cli_print_warnings(run);
    if (cli_flag(args, "json")) {
        run_json_view view = {cli_flag(args, "samples"), cli_flag(args, "kernels"), match};
        return terminal_json(cli_run_json(run, view), why);
    }
    run_text_view view = {cli_flag(args, "all"), match};
    TRY(cli_print_run_text(run, view, why));
    return cli_print_top_kernels(run, view, top, why);
}

static status show(cli_args *args, failure *why) {
    int64_t top = TOP_KERNELS;
    TRY(cli_integer(args, "top", 0, MOST_TOP_KERNELS, &top, why));
    if (cli_flag(args, "samples") && !cli_flag(args, "json")) {
        return FAIL(why, STATUS_BAD_INPUT, "--samples needs --json");
    }
    run_store *store = NULL;
    TRY(store_open(cli_store_path(args), STORE_READ, &store, why));
    run_record run;
    status outcome = store_load(store, cli_operand(args, 0, "latest"), NULL, &run, why);
    store_close(store);
    if (outcome == STATUS_OK) {
        outcome = print(args, &run, (size_t)top, why);
    }
    run_free(&run);
    return outcome;
}

const cli_command show_command = {
    .name = "show",
    .section = CLI_INSPECT,
    .operands = "[RUN]",
    .summary = "print a stored run and its top kernels",
    .details = "RUN is an id, a label, a group, a git commit, latest (the default) or previous.\n"
               "Put id:, label:, group:, commit:, branch: or uuid: before it to settle a doubt.",
    .options = {options},
    .most_operands = 1,
    .run = show,
};
