#include "cli/storing.h"

#include "base/date.h"
#include "base/interrupt.h"
#include "base/timestamp.h"
#include "cli/run_json.h"
#include "cli/run_text.h"
#include "cli/terminal.h"
#include "result/stamp.h"
#include "store/ci_branch.h"
#include "store/git.h"
#include "store/store.h"

const cli_option cli_storing_options[] = {
    {"label", "NAME", "a name by which other commands can ask for this run"},
    {"commit", "HASH", "the commit that was measured (default: git's HEAD)"},
    {"branch", "NAME", "its branch (default: git's)"},
    {"device-name", "NAME", "store this in place of the device's own name"},
    {"tag", "KEY=VALUE", "a note to keep with the run", .repeats = true},
    {"group", "KEY", "runs with the same key, such as one night's shards, are judged as one"},
    {0},
};

const cli_option cli_date_options[] = {
    {"date", "DATE", "when it was measured, as 2026-03-01, 2026-03-01T02:30+01:00 or @SECONDS"},
    {0},
};

static status read_tags(const cli_args *args, run_record *run, failure *why) {
    const char *tag;
    for (size_t i = 0; (tag = cli_value_at(args, "tag", i)); i++) {
        const char *equals = strchr(tag, '=');
        if (!equals || equals == tag) {
            return FAIL(why, STATUS_BAD_INPUT, "--tag takes KEY=VALUE, not '%s'", tag);
        }
        run_set(run, &run->tags, pool_copy_bytes(&run->strings, tag, (size_t)(equals - tag)),
                equals + 1);
    }
    return STATUS_OK;
}

static status read_commit(const cli_args *args, run_record *run, failure *why) {
    git_state git = git_read_state(&run->strings);
    const char *commit = cli_value(args, "commit");
    const char *branch = cli_value(args, "branch");
    run->commit = commit ? commit : git.commit;
    run->branch = branch ? branch : git.commit ? ci_branch(git.branch, &run->strings) : git.branch;
    /* Tomorrow HEAD is another commit. */
    if (commit && string_starts_with(commit, "HEAD")) {
        run->commit = git_resolve(commit, &run->strings);
        if (!run->commit) {
            return FAIL(why, STATUS_BAD_INPUT, "--commit: git does not know %s here", commit);
        }
    }
    run->dirty = git.dirty && git.commit && string_starts_with(git.commit, run->commit);
    return STATUS_OK;
}

/* What is checked out today says nothing about an old trace. */
static status read_date(const cli_args *args, run_record *run, failure *why) {
    const char *date = cli_value_at(args, "date", 0);
    int64_t now_ms = run->created_ms;
    if (!date) {
        return STATUS_OK;
    }
    if (!date_read(date, &run->created_ms)) {
        return FAIL(
            why, STATUS_BAD_INPUT,
            "--date takes the year first, as 2026-03-01 or 2026-03-01T02:30+01:00, not '%s'", date);
    }
    if (run->created_ms > now_ms) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "--date: %s is in the future; a time with no zone is UTC",
                    timestamp_iso(run->created_ms).string);
    }
    run->commit = cli_value(args, "commit") ? run->commit : NULL;
    run->dirty = false;
    return STATUS_OK;
}

status cli_begin_run(const cli_args *args, const char *source, run_record *run, failure *why) {
    run_init(run, source);
    TRY(run_stamp(run, why));
    run->label = cli_value(args, "label");
    run->group = cli_value(args, "group");
    TRY(read_tags(args, run, why));
    TRY(read_commit(args, run, why));
    TRY(read_date(args, run, why));
    run_store *store = NULL;
    TRY(store_open(cli_store_path(args), STORE_WRITE, &store, why));
    store_close(store);
    return run_check_memory(run, why);
}

void cli_print_warnings(const run_record *run) {
    for (size_t i = 0; i < run->warnings.count; i++) {
        terminal_warning("%s", run->warnings.items[i]);
    }
}

status cli_store_run(const cli_args *args, run_record *run, failure *why) {
    if (cli_value(args, "device-name")) {
        run->device_name = cli_value(args, "device-name");
    }
    for (size_t i = 0; i < run->results.count; i++) {
        run_add_subject(run, run->results.items[i].subject);
    }
    /* Ctrl-C in mid-write would leave a journal file behind. */
    interrupt_catch();
    run_store *store = NULL;
    status outcome = store_open(cli_store_path(args), STORE_WRITE, &store, why);
    if (outcome == STATUS_OK) {
        outcome = store_save(store, run, why);
    }
    store_close(store);
    if (outcome == STATUS_OK) {
        cli_print_warnings(run);
    }
    return outcome;
}

status cli_print_run(const cli_args *args, const run_record *run, failure *why) {
    if (cli_flag(args, "json")) {
        return cli_print_run_json(run, (run_json_view){0}, why);
    }
    return cli_print_run_text(run, (run_text_view){0}, why);
}
