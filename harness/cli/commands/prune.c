#include "base/interrupt.h"
#include "base/timestamp.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "store/upkeep.h"

#define MS_PER_DAY 86400000.0
#define MOST_DAYS 1e6

static const cli_option options[] = {
    {"keep", "N", "keep the newest N nights of each device, size, workload and branch"},
    {"older-than", "DAYS", "drop only runs older than this, such as 90 or 90d"},
    {"branch", "NAME", "drop only runs of this branch"},
    {"labelled", NULL, "also drop the newest run under each label, which otherwise stays"},
    {"details", NULL, "drop only the runs' timelines and raw samples"},
    {"dry-run", NULL, "say what would go, and change nothing"},
    {0},
};

static status read_age(const char *age, int64_t *before_ms, failure *why) {
    char *end;
    double days = strtod(age, &end);
    if (!(days > 0 && days < MOST_DAYS) || (*end && !string_equal(end, "d"))) {
        return FAIL(why, STATUS_BAD_INPUT, "--older-than takes a number of days, not '%s'", age);
    }
    *before_ms = timestamp_now_ms() - (int64_t)(days * MS_PER_DAY);
    return STATUS_OK;
}

static status read_request(const cli_args *args, prune_request *request, failure *why) {
    int64_t keep = 0;
    TRY(cli_integer(args, "keep", 1, INT32_MAX, &keep, why));
    *request = (prune_request){
        .keep = (size_t)keep,
        .branch = cli_value(args, "branch"),
        .labelled = cli_flag(args, "labelled"),
        .named = args->operands,
        .details_only = cli_flag(args, "details"),
        .dry_run = cli_flag(args, "dry-run"),
    };
    const char *age = cli_value(args, "older-than");
    bool by_age = keep > 0 || age;
    if (request->named.count > 0 ? by_age || request->branch || request->labelled : !by_age) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "prune takes --keep N or --older-than DAYS, or else the runs to drop");
    }
    return age ? read_age(age, &request->before_ms, why) : STATUS_OK;
}

static status print(const cli_args *args, const prune_request *request,
                    const prune_outcome *outcome, failure *why) {
    size_t count = outcome->pruned.count;
    if (cli_flag(args, "json")) {
        json_t *ids = json_array();
        for (size_t i = 0; i < count; i++) {
            json_array_append_new(ids, json_integer(outcome->pruned.items[i]));
        }
        return terminal_json(json_pack("{so sI sb}", "pruned", ids, "kept",
                                       (json_int_t)outcome->kept, "dry_run", request->dry_run),
                             why);
    }
    terminal_print(TONE_PLAIN, "%s %s%zu run%s", request->dry_run ? "would drop" : "dropped",
                   request->details_only ? "the timelines and samples of " : "", count,
                   count == 1 ? "" : "s");
    for (size_t i = 0; request->dry_run && i < count; i++) {
        terminal_print(TONE_PLAIN, "%s %lld", i ? "" : ":", (long long)outcome->pruned.items[i]);
    }
    terminal_print(TONE_PLAIN, "; %zu kept", outcome->kept);
    if (outcome->kept_for_label > 0) {
        terminal_print(TONE_PLAIN, ", %zu of them for a label (see --labelled)",
                       outcome->kept_for_label);
    }
    terminal_line(TONE_PLAIN, "%s", "");
    return STATUS_OK;
}

static status prune(cli_args *args, failure *why) {
    prune_request request;
    TRY(read_request(args, &request, why));
    TRY(cli_open_store(args, request.dry_run ? STORE_READ : STORE_EDIT, why));
    interrupt_catch();
    prune_outcome outcome;
    status result = store_prune(args->store, &request, &outcome, why);
    failure not_compacted;
    if (result == STATUS_OK && !request.dry_run && outcome.pruned.count > 0 &&
        store_compact(args->store, &not_compacted) != STATUS_OK) {
        terminal_warning("the file keeps its size: %s", not_compacted.message);
    }
    if (result == STATUS_OK) {
        result = print(args, &request, &outcome, why);
    }
    ARRAY_FREE(&outcome.pruned);
    return result;
}

const cli_command prune_command = {
    .name = "prune",
    .section = CLI_MAINTAIN,
    .operands = "[RUN...]",
    .summary = "drop old runs and shrink the store",
    .details = "A run goes only when it meets every condition given. A group goes as a whole.\n\n"
               "  kgate prune --keep 400\n"
               "  kgate prune --older-than 30 --details\n"
               "  kgate prune id:17",
    .options = {options},
    .most_operands = CLI_ANY_NUMBER,
    .run = prune,
};
