#include "base/interrupt.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "store/upkeep.h"

static status merge(cli_args *args, failure *why) {
    TRY(cli_open_store(args, STORE_WRITE, why));
    interrupt_catch();
    merge_outcome merged;
    TRY(store_merge(args->store, &args->operands, &merged, why));
    if (cli_flag(args, "json")) {
        return terminal_json(json_pack("{sI sI}", "added", (json_int_t)merged.added,
                                       "already_present", (json_int_t)merged.present),
                             why);
    }
    terminal_line(TONE_PLAIN, "added %zu run%s to %s; skipped %zu that it had already",
                  merged.added, merged.added == 1 ? "" : "s", cli_store_path(args), merged.present);
    return STATUS_OK;
}

const cli_command merge_command = {
    .name = "merge",
    .section = CLI_MAINTAIN,
    .operands = "FILE...",
    .summary = "copy the runs of other stores into this one",
    .details =
        "A run that is already there is skipped, so merging twice is harmless. Runs get new\n"
        "ids, and keep their UUIDs and their places in time.\n\n"
        "  kgate merge --db nightly.db shards/*.db",
    .fewest_operands = 1,
    .most_operands = CLI_ANY_NUMBER,
    .run = merge,
};
