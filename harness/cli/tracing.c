#include "cli/tracing.h"

#include <unistd.h>

#include "base/files.h"

const cli_option cli_tracing_options[] = {
    {"threads", "any|same", "whose work a range takes: its process's (default) or its thread's",
     false},
    {"skip", "RANGE:N", "leave out everything before that range's instance N+1", true},
    {"fold", "NAME=PATTERN", "give one name to the ranges that match; * matches anything", true},
    {"ignore", "RANGE", "leave that range's work out of the counts around it", true},
    {"trace-out", "FILE", "also write the trace, for Perfetto or import", .output = true},
    {0},
};

static status open_writer(const cli_args *args, const char *path, trace_counter *counter,
                          failure *why) {
    if (string_equal(path, "-")) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "--trace-out needs a file: results go to standard output");
    }
    for (size_t i = 0; i < args->operands.count; i++) {
        if (access(path, F_OK) == 0 && paths_name_one_file(path, args->operands.items[i])) {
            return FAIL(why, STATUS_BAD_INPUT, "--trace-out %s would replace an input", path);
        }
    }
    return trace_writer_open(path, &counter->writer, why);
}

status cli_tracing_begin(const cli_args *args, trace_counter *counter, failure *why) {
    *counter = (trace_counter){0};
    tally_options *options = &counter->options;
    const char *threads = cli_value(args, "threads");
    options->same_thread = string_equal(threads, "same");
    if (threads && !options->same_thread && !string_equal(threads, "any")) {
        return FAIL(why, STATUS_BAD_INPUT, "--threads must be any or same, not '%s'", threads);
    }
    TRY(cli_values(args, "skip", &options->skips, why));
    TRY(cli_values(args, "fold", &options->folds, why));
    TRY(cli_values(args, "ignore", &options->ignores, why));
    TRY(tally_check_options(options, why));
    counter->options_given =
        threads || options->skips.count + options->folds.count + options->ignores.count > 0;
    const char *path = cli_value(args, "trace-out");
    return path ? open_writer(args, path, counter, why) : STATUS_OK;
}
