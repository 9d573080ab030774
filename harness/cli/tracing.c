#include "cli/tracing.h"

#include <sys/stat.h>

const cli_option cli_tracing_options[] = {
    {"threads", "any|same", "whose work a range takes: its process's (default) or its thread's",
     false},
    {"skip", "RANGE:N", "leave out everything before that range's instance N+1", true},
    {"fold", "NAME=PATTERN", "give one name to the ranges that match; * matches anything", true},
    {"ignore", "RANGE", "leave that range's work out of the counts around it", true},
    {"trace-out", "FILE", "also write the trace, for Perfetto or import", false},
    {0},
};

static status collect(const cli_args *args, const char *name, string_array *values, failure *why) {
    const char *value;
    for (size_t i = 0; (value = cli_value_at(args, name, i)) != NULL; i++) {
        if (!ARRAY_APPEND(values, value)) {
            return FAIL_MEMORY(why);
        }
    }
    return STATUS_OK;
}

static bool same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return string_equal(a, b) || (stat(a, &first) == 0 && stat(b, &second) == 0 &&
                                  first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

static status open_writer(const cli_args *args, const char *path, trace_counter *counter,
                          failure *why) {
    if (string_equal(path, "-")) {
        return FAIL(why, STATUS_BAD_INPUT,
                    "--trace-out needs a file: results go to standard output");
    }
    if (same_file(path, cli_store_path(args))) {
        return FAIL(why, STATUS_BAD_INPUT, "--trace-out %s would replace the store", path);
    }
    for (size_t i = 0; i < args->operands.count; i++) {
        struct stat found;
        if (stat(path, &found) == 0 && same_file(path, args->operands.items[i])) {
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
    TRY(collect(args, "skip", &options->skips, why));
    TRY(collect(args, "fold", &options->folds, why));
    TRY(collect(args, "ignore", &options->ignores, why));
    TRY(tally_check_options(options, why));
    counter->options_given =
        threads || options->skips.count + options->folds.count + options->ignores.count > 0;
    const char *path = cli_value(args, "trace-out");
    return path ? open_writer(args, path, counter, why) : STATUS_OK;
}
