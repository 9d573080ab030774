#include "count/count.h"

#include "diagnose/diagnose.h"

status count_trace(event_trace *trace, const tally_options *options, run_record *run,
                   failure *why) {
    return tally_inspected(trace, options, diagnose_trace, run, why);
}

void count_note_settings(const tally_options *options, run_record *run) {
    if (options->same_thread) {
        run_set(run, &run->settings, "threads", "same");
    }
    run_set_words(run, "skip", &options->skips, " ");
    run_set_words(run, "fold", &options->folds, " ");
    run_set_words(run, "ignore", &options->ignores, " ");
}

status count_check_name(const char *name, failure *why) {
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

static status close_sheet(trace_counter *counter, failure *why) {
    status outcome = counter->sheet ? tally_finish(counter->sheet, why) : STATUS_OK;
    tally_free(counter->sheet);
    counter->sheet = NULL;
    return outcome;
}

static string_array copy_strings(pool *memory, const string_array *from) {
    string_array copy = {pool_alloc(memory, from->count + 1, sizeof *from->items), 0, 0};
    for (; copy.items && copy.count < from->count; copy.count++) {
        copy.items[copy.count] = pool_copy(memory, from->items[copy.count]);
    }
    return copy;
}

/* One rank's trace gives only a total. A group tells such runs apart by this setting. */
static void note_lone_rank(const trace_part *part, const event_trace *trace, run_record *run) {
    if (trace->ranked && part->rank == NO_RANK && run->results.count == 0) {
        run_set(run, &run->settings, "rank", pool_format(&run->strings, "%d", trace->rank));
    }
}

static status add_workload(trace_counter *counter, const trace_part *part, event_trace *trace,
                           run_record *run, failure *why) {
    tally_options *options = &counter->sheet_options;
    if (!counter->sheet || counter->sheet_run != run ||
        !string_equal(options->subject, part->counting.subject)) {
        TRY(close_sheet(counter, why));
        *options = part->counting;
        options->subject = pool_copy(&counter->copies, options->subject);
        options->prefix = pool_copy(&counter->copies, options->prefix);
        options->skips = copy_strings(&counter->copies, &options->skips);
        options->folds = copy_strings(&counter->copies, &options->folds);
        options->ignores = copy_strings(&counter->copies, &options->ignores);
        if (counter->copies.exhausted) {
            return FAIL_MEMORY(why);
        }
        counter->sheet_run = run;
        TRY(tally_begin(options, run, &counter->sheet, why));
        tally_inspect(counter->sheet, diagnose_trace);
    }
    options->windowed = part->counting.windowed;
    options->from_ns = part->counting.from_ns;
    options->to_ns = part->counting.to_ns;
    note_lone_rank(part, trace, run);
    return tally_add(counter->sheet, trace, part->rank, why);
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
        outcome = count_trace(trace, &options, run, why);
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

status count_add(trace_counter *counter, const trace_part *part, event_trace *trace,
                 run_record *run, failure *why) {
    note_device(trace, run);
    TRY(part->is_suite ? add_suite(part, trace, run, why)
                       : add_workload(counter, part, trace, run, why));
    run->traced = true;
    count_note_settings(&part->counting, run);
    TRY(run_check_memory(run, why));
    return counter->writer ? trace_writer_add(counter->writer, trace, part, why) : STATUS_OK;
}

status count_workload(trace_counter *counter, const char *workload, event_trace *trace,
                      run_record *run, failure *why) {
    trace_part part = {.counting = counter->options, .rank = trace->ranked ? trace->rank : NO_RANK};
    part.counting.subject = workload;
    TRY(count_add(counter, &part, trace, run, why));
    return close_sheet(counter, why);
}

status count_finish(trace_counter *counter, failure *why) {
    TRY(close_sheet(counter, why));
    return counter->writer ? trace_writer_commit(counter->writer, why) : STATUS_OK;
}

void count_free(trace_counter *counter) {
    tally_free(counter->sheet);
    trace_writer_free(counter->writer);
    ARRAY_FREE(&counter->options.skips);
    ARRAY_FREE(&counter->options.folds);
    ARRAY_FREE(&counter->options.ignores);
    pool_free(&counter->copies);
    *counter = (trace_counter){0};
}
