#include "export/export.h"

#include <stdio.h>

#include "base/files.h"
#include "cli/storing.h"
#include "cli/terminal.h"

static const cli_option options[] = {
    {"format", "NAME", "one of the formats above (default: csv, or bencher under --json)"},
    {"out", "FILE", "write this file in place of standard output", .output = true},
    {"all", NULL, "every stored run, as CSV"},
    {0},
};

static status find_format(const cli_args *args, const export_format **found, failure *why) {
    const char *name = cli_value(args, "format");
    name = name ? name : cli_flag(args, "json") ? "bencher" : "csv";
    TRY(export_find_format(name, found, why));
    if (cli_flag(args, "json") && !(*found)->is_json) {
        return FAIL(why, STATUS_BAD_INPUT, "--json does not go with --format %s", name);
    }
    if (cli_flag(args, "all") && ((*found)->is_json || args->operands.count > 0)) {
        return FAIL(why, STATUS_BAD_INPUT, "--all takes no RUN, and only --format csv");
    }
    return STATUS_OK;
}

static void warn_of_gaps(const run_record *run, const export_format *format) {
    size_t unsound = 0;
    for (size_t i = 0; format->is_json && i < run->results.count; i++) {
        unsound += !export_is_sound(run, &run->results.items[i]);
    }
    cli_print_warnings(run);
    if (unsound > 0) {
        terminal_warning(
            "no figures are given for %zu wrong, failed, skipped or incomplete result%s", unsound,
            unsound == 1 ? "" : "s");
    }
}

static status gather(cli_args *args, const export_format *format, text *out, failure *why) {
    if (cli_flag(args, "all")) {
        TRY(cli_open_store(args, STORE_READ, why));
        return export_all(args->store, format, out, why);
    }
    run_record *run;
    TRY(cli_load(args, cli_operand(args, 0, "latest"), NULL, &run, why));
    warn_of_gaps(run, format);
    return format->write(run, out, why);
}

static status deliver(const cli_args *args, const text *out, failure *why) {
    const char *path = cli_value(args, "out");
    if (out->exhausted) {
        return FAIL_MEMORY(why);
    }
    if (!path || string_equal(path, "-")) {
        fwrite(text_string(out), 1, out->length, stdout);
        return STATUS_OK;
    }
    return file_write(path, text_string(out), out->length, why);
}

static status export(cli_args *args, failure *why) {
    const export_format *format;
    TRY(find_format(args, &format, why));
    text out = {0};
    status outcome = gather(args, format, &out, why);
    if (outcome == STATUS_OK) {
        outcome = deliver(args, &out, why);
    }
    text_free(&out);
    return outcome;
}

const cli_command export_command = {
    .name = "export",
    .section = CLI_MAINTAIN,
    .operands = "[RUN]",
    .summary = "write a run in another tool's format",
    .details = "  csv                             a row for each metric of each result\n"
               "  bencher                         Bencher Metric Format\n"
               "  github-action-benchmark         for tool: customSmallerIsBetter\n"
               "  github-action-benchmark-bigger  for tool: customBiggerIsBetter\n"
               "  google-benchmark                Google Benchmark's JSON",
    .options = {options},
    .most_operands = 1,
    .run = export,
};
