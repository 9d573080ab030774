#include "base/timestamp.h"
#include "cli/command.h"
#include "cli/run_json.h"
#include "cli/run_text.h"
#include "cli/table.h"
#include "store/listing.h"

static const cli_option options[] = {
    {"branch", "NAME", "only runs of this branch"},
    {"last", "N", "only the newest N runs"},
    {0},
};

static const char *subjects_of(const run_record *run, pool *strings) {
    text joined = {0};
    for (size_t i = 0; i < run->subjects.count; i++) {
        text_format(&joined, "%s%s", i > 0 ? ", " : "", run->subjects.items[i].name);
    }
    const char *copy = pool_copy(strings, text_string(&joined));
    text_free(&joined);
    return copy;
}

static void add_row(text_table *table, const run_record *run) {
    pool *strings = &table->strings;
    const char *shard = run->shard_count > 0
                            ? pool_format(strings, "%s%s%d/%d", run->group ? run->group : "",
                                          run->group ? " " : "", run->shard, run->shard_count)
                            : NULL;
    const key_value cells[] = {
        {"run", pool_format(strings, "%lld", (long long)run->id)},
        {"created (UTC)", pool_copy(strings, timestamp_brief(run->created_ms).string)},
        {"label", run->label},
        {"group", shard ? shard : run->group},
        {"commit", run->commit ? pool_format(strings, "%s%s", cli_short_commit(run->commit).string,
                                             run->dirty ? "+edits" : "")
                               : NULL},
        {"branch", run->branch},
        {"source", run->source},
        {"device",
         pool_format(strings, "%s%s", run->device_name ? run->device_name : run->device_kind,
                     string_equal(run->device_kind, "dry") ? " (dry run)" : "")},
        {"size", run->size},
        {"state", run->complete ? NULL : "incomplete"},
        {"holds", subjects_of(run, strings)},
    };
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        table_put(table, cells[i].key, i == 0 ? ALIGN_RIGHT : ALIGN_LEFT,
                  run->complete ? TONE_PLAIN : TONE_WARNING, cells[i].value);
    }
}

static status print(const cli_args *args, const run_list *list, size_t last, failure *why) {
    size_t first = list->runs.count > last ? list->runs.count - last : 0;
    if (cli_flag(args, "json")) {
        json_t *runs = json_array();
        for (size_t i = first; i < list->runs.count; i++) {
            json_array_append_new(runs, cli_run_heading_json(&list->runs.items[i]));
        }
        return terminal_json(json_pack("{so}", "runs", runs), why);
    }
    if (list->runs.count == 0) {
        terminal_line(TONE_PLAIN, "no runs");
        return STATUS_OK;
    }
    text_table table = {0};
    for (size_t i = first; i < list->runs.count; i++) {
        add_row(&table, &list->runs.items[i]);
    }
    return table_print(&table, why);
}

static status runs(cli_args *args, failure *why) {
    int64_t last = INT32_MAX;
    TRY(cli_integer(args, "last", 1, INT32_MAX, &last, why));
    TRY(cli_open_store(args, STORE_READ, why));
    run_list list;
    status outcome = store_list_runs(args->store, cli_value(args, "branch"), &list, why);
    if (outcome == STATUS_OK) {
        outcome = print(args, &list, (size_t)last, why);
    }
    run_list_free(&list);
    return outcome;
}

const cli_command runs_command = {
    .name = "runs",
    .section = CLI_INSPECT,
    .operands = "",
    .summary = "list the stored runs, oldest first",
    .options = {options},
    .run = runs,
};
