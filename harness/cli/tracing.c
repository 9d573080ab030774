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

static status open_writer(const cli_args *args, const char *path, cli_tracing *tracing,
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
    return trace_writer_open(path, &tracing->writer, why);
}

status cli_tracing_begin(const cli_args *args, cli_tracing *tracing, failure *why) {
    *tracing = (cli_tracing){0};
    tally_options *options = &tracing->options;
    const char *threads = cli_value(args, "threads");
    options->same_thread = string_equal(threads, "same");
    if (threads && !options->same_thread && !string_equal(threads, "any")) {
        return FAIL(why, STATUS_BAD_INPUT, "--threads must be any or same, not '%s'", threads);
    }
    TRY(collect(args, "skip", &options->skips, why));
    TRY(collect(args, "fold", &options->folds, why));
    TRY(collect(args, "ignore", &options->ignores, why));
    TRY(tally_check_options(options, why));
    tracing->options_given =
        threads || options->skips.count + options->folds.count + options->ignores.count > 0;
    const char *path = cli_value(args, "trace-out");
    return path ? open_writer(args, path, tracing, why) : STATUS_OK;
}

void cli_tracing_note_settings(const tally_options *options, run_record *run) {
    if (options->same_thread) {
        run_set(run, &run->settings, "threads", "same");
    }
    run_set_words(run, "skip", &options->skips, " ");
    run_set_words(run, "fold", &options->folds, " ");
    run_set_words(run, "ignore", &options->ignores, " ");
}

status cli_check_workload_name(const char *name, failure *why) {
    if (*name == '\0' || strpbrk(name, "/*")) {
        return FAIL(why, STATUS_BAD_INPUT, "--name must not be empty or hold / or *, as '%s' does",
                    name);
    }
    return STATUS_OK;
}

static void note_device(const event_trace *trace, run_record *run) {
    const char *kind = names_string(&trace->names, trace->device_kind);
    const char *name = names_string(&trace->names, trace->device_name);
    /* A job's data loader or scheduler has no GPU, and says nothing about the job. */
    bool says_more =
        string_equal(run->device_kind, "unknown") || string_equal(run->device_kind, "cpu");
    if (*kind && says_more && !string_equal(kind, "unknown") &&
        !string_equal(kind, run->device_kind)) {
        run->device_kind = run_copy(run, kind);
        run->device_name = NULL;
    }
    if (*kind && !string_equal(kind, run->device_kind)) {
        if (!string_equal(kind, "cpu") && !string_equal(kind, "unknown")) {
            run_warn(run, "the traces are of different devices: %s and %s", run->device_kind, kind);
        }
    } else if (*name && !run->device_name) {
        run->device_name = run_copy(run, name);
    } else if (*name && !string_equal(name, run->device_name)) {
        run_warn(run, "the traces are of different devices: %s and %s", run->device_name, name);
    }
}

static status close_sheet(cli_tracing *tracing, failure *why) {
    status outcome = tracing->sheet ? tally_finish(tracing->sheet, why) : STATUS_OK;
    tally_free(tracing->sheet);
    tracing->sheet = NULL;
    return outcome;
}

static string_array copy_strings(pool *memory, const string_array *from) {
    string_array copy = {pool_alloc(memory, from->count + 1, sizeof *from->items), 0, 0};
    for (; copy.items && copy.count < from->count; copy.count++) {
        copy.items[copy.count] = pool_copy(memory, from->items[copy.count]);
    }
    return copy;
}

static status add_workload(cli_tracing *tracing, const trace_part *part, event_trace *trace,
                           run_record *run, failure *why) {
    tally_options *options = &tracing->sheet_options;
    if (!tracing->sheet || tracing->sheet_run != run ||
        !string_equal(options->subject, part->counting.subject)) {
        TRY(close_sheet(tracing, why));
        *options = part->counting;
        options->subject = pool_copy(&tracing->copies, options->subject);
        options->prefix = pool_copy(&tracing->copies, options->prefix);
        options->skips = copy_strings(&tracing->copies, &options->skips);
        options->folds = copy_strings(&tracing->copies, &options->folds);
        options->ignores = copy_strings(&tracing->copies, &options->ignores);
        if (tracing->copies.exhausted) {
            return FAIL_MEMORY(why);
        }
        tracing->sheet_run = run;
        TRY(tally_begin(options, run, &tracing->sheet, why));
    }
    options->windowed = part->counting.windowed;
    options->from_ns = part->counting.from_ns;
    options->to_ns = part->counting.to_ns;
    return tally_add(tracing->sheet, trace, part->rank, why);
}

/* The variants of a suite's trace, in order of first use. */
static status find_variants(const event_trace *trace, const char *suite, string_array *variants,
                            failure *why) {
    bool *seen = calloc(names_limit(&trace->names), sizeof *seen);
    bool fits = seen != NULL;
    for (size_t i = 0; fits && i < trace->events.count; i++) {
        const trace_event *event = &trace->events.items[i];
        const char *name = names_string(&trace->names, event->name);
        if (event->kind == EVENT_RANGE && !seen[event->name]) {
            seen[event->name] = true;
            if (string_starts_with(name, suite) && name[strlen(suite)] == '/') {
                fits = ARRAY_APPEND(variants, name + strlen(suite) + 1);
            }
        }
    }
    free(seen);
    return fits ? STATUS_OK : FAIL_MEMORY(why);
}

static status add_suite(const trace_part *part, event_trace *trace, run_record *run, failure *why) {
    size_t first = run->results.count;
    string_array variants = {0};
    status outcome = find_variants(trace, part->counting.subject, &variants, why);
    for (size_t i = 0; outcome == STATUS_OK && i < variants.count; i++) {
        tally_options options = part->counting;
        options.variant = variants.items[i];
        outcome = tally_trace(trace, &options, run, why);
    }
    ARRAY_FREE(&variants);
    for (size_t i = 0; i < trace->losses.count; i++) {
        run_warn(run, "%s", names_string(&trace->names, trace->losses.items[i]));
        run->complete = false;
    }
    for (size_t i = first; i < run->results.count; i++) {
        run_result *result = &run->results.items[i];
        result->custom_params = part->custom_params;
        for (size_t at = 0; at < part->params.count; at++) {
            run_set(run, &result->params, part->params.items[at].key, part->params.items[at].value);
        }
    }
    run->size = run->size ? run->size : run_copy(run, part->size);
    return outcome;
}

status cli_tracing_add(cli_tracing *tracing, const trace_part *part, event_trace *trace,
                       run_record *run, failure *why) {
    size_t first = run->results.count;
    note_device(trace, run);
    TRY(part->is_suite ? add_suite(part, trace, run, why)
                       : add_workload(tracing, part, trace, run, why));
    if (first < run->results.count) {
        run_add_subject(run, run->results.items[first].subject);
    }
    run->traced = true;
    cli_tracing_note_settings(&part->counting, run);
    TRY(run_check_memory(run, why));
    return tracing->writer ? trace_writer_add(tracing->writer, trace, part, why) : STATUS_OK;
}

status cli_tracing_count(cli_tracing *tracing, const char *workload, event_trace *trace,
                         run_record *run, failure *why) {
    trace_part part = {.counting = tracing->options, .rank = trace->ranked ? trace->rank : NO_RANK};
    part.counting.subject = workload;
    TRY(cli_tracing_add(tracing, &part, trace, run, why));
    return close_sheet(tracing, why);
}

status cli_tracing_finish(cli_tracing *tracing, failure *why) {
    TRY(close_sheet(tracing, why));
    return tracing->writer ? trace_writer_commit(tracing->writer, why) : STATUS_OK;
}

void cli_tracing_free(cli_tracing *tracing) {
    tally_free(tracing->sheet);
    trace_writer_free(tracing->writer);
    ARRAY_FREE(&tracing->options.skips);
    ARRAY_FREE(&tracing->options.folds);
    ARRAY_FREE(&tracing->options.ignores);
    pool_free(&tracing->copies);
    *tracing = (cli_tracing){0};
}
