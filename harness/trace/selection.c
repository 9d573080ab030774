#include "trace/selection.h"

#include <inttypes.h>

#include "result/spelling.h"

static name_id steady_label(trace_index *index, name_id stem) {
    text steady = {0};
    if (range_name_today(names_string(&index->labels, stem), &steady)) {
        stem =
            steady.exhausted ? NO_NAME : names_intern(&index->labels, steady.bytes, steady.length);
    }
    text_free(&steady);
    return stem;
}

static name_id fold_label(trace_index *index, const char *name) {
    name_id stem = names_intern(&index->labels, name, range_stem_length(name));
    name_id steady = steady_label(index, stem);
    const string_array *folds = &index->options->folds;
    for (size_t i = 0; i < folds->count; i++) {
        const char *pattern = strchr(folds->items[i], '=') + 1;
        if (glob_match(pattern, name) || glob_match(pattern, names_string(&index->labels, stem)) ||
            glob_match(pattern, names_string(&index->labels, steady))) {
            return names_intern(&index->labels, folds->items[i],
                                (size_t)(pattern - 1 - folds->items[i]));
        }
    }
    return steady;
}

static status label_ranges(trace_index *index, failure *why) {
    index->name_limit = names_limit(&index->trace->names);
    index->label_of_name = calloc(index->name_limit, sizeof *index->label_of_name);
    index->name_is_ignored = calloc(index->name_limit, sizeof *index->name_is_ignored);
    if (!index->label_of_name || !index->name_is_ignored) {
        return FAIL_MEMORY(why);
    }
    const string_array *ignores = &index->options->ignores;
    for (size_t at = 0; at < index->ranges.count; at++) {
        event_id id = index->ranges.items[at];
        name_id name = index->events[id].name;
        if (index->label_of_name[name] != NO_NAME) {
            continue;
        }
        const char *string = index_name(index, id);
        index->label_of_name[name] = fold_label(index, *string ? string : "(unnamed)");
        if (index->label_of_name[name] == NO_NAME) {
            return FAIL_MEMORY(why);
        }
        for (size_t i = 0; i < ignores->count; i++) {
            index->name_is_ignored[name] |= index_range_is_named(index, name, ignores->items[i]);
        }
    }
    return STATUS_OK;
}

static status find_variant(trace_index *index, time_window *window, failure *why) {
    text wanted = {0};
    text_format(&wanted, "%s/%s", index->options->subject, index->options->variant);
    name_id name = names_find(&index->trace->names, text_string(&wanted), wanted.length);
    bool exhausted = wanted.exhausted;
    text_free(&wanted);
    if (exhausted) {
        return FAIL_MEMORY(why);
    }
    size_t found = 0;
    for (event_id id = 0; name != NO_NAME && id < index->count; id++) {
        if (index->events[id].kind == EVENT_RANGE && index->events[id].name == name) {
            index->variant = id;
            found++;
        }
    }
    if (found != 1) {
        return FAIL(why, STATUS_UNAVAILABLE, "the trace has %zu ranges named %s/%s, not one", found,
                    index->options->subject, index->options->variant);
    }
    const trace_event *range = &index->events[index->variant];
    *window = (time_window){range->start_ns, range->end_ns};
    return STATUS_OK;
}

typedef struct {
    int64_t seen;
    int64_t cut_ns;
} skip_progress;

/* Finds where instance N+1 starts in each process. Gives the most instances that one has. */
static int64_t find_cuts(const trace_index *index, const range_skip *skip, time_window window,
                         const bool *named, skip_progress *processes) {
    int64_t most = 0;
    for (event_id id = 0; id < index->count; id++) {
        const trace_event *event = &index->events[id];
        if (event->kind == EVENT_RANGE && named[event->name] && event->start_ns >= window.from_ns &&
            event->start_ns < window.to_ns) {
            skip_progress *process = &processes[index_process(index, id)];
            if (process->seen++ == skip->instances) {
                process->cut_ns = event->start_ns;
            }
            most = process->seen > most ? process->seen : most;
        }
    }
    return most;
}

/* Each process warms up on its own. One without the range follows the first that has it. */
static void apply_cuts(trace_index *index, const range_skip *skip, const skip_progress *processes) {
    int64_t first_cut_ns = INT64_MAX;
    for (uint32_t i = 0; i < index->process_count; i++) {
        if (processes[i].seen > skip->instances && processes[i].cut_ns < first_cut_ns) {
            first_cut_ns = processes[i].cut_ns;
        }
    }
    for (uint32_t i = 0; i < index->process_count; i++) {
        int64_t cut_ns = processes[i].seen > skip->instances ? processes[i].cut_ns
                         : processes[i].seen > 0             ? INT64_MAX
                                                             : first_cut_ns;
        if (cut_ns > index->windows[i].from_ns) {
            index->windows[i].from_ns = cut_ns;
        }
    }
}

/* A trace that already lost events may have lost these too, and is worth keeping all the same. */
static status report_unmet_skip(event_trace *trace, const trace_index *index,
                                const range_skip *skip, int64_t most, failure *why) {
    if (index->options->variant && most == 0) {
        return STATUS_OK;
    }
    failure_set(why,
                "--skip %s:%" PRId64 " leaves nothing: the trace has %" PRId64 " of that range",
                text_string(&skip->range), skip->instances, most);
    if (trace->losses.count == 0) {
        return STATUS_BAD_INPUT;
    }
    return trace_warn(trace, why, "%s, so it was not applied", why->message);
}

static status apply_skip(event_trace *trace, trace_index *index, const range_skip *skip,
                         time_window window, failure *why) {
    bool *named = calloc(index->name_limit, sizeof *named);
    skip_progress *processes = calloc(index->process_count + 1, sizeof *processes);
    status outcome = named && processes ? STATUS_OK : FAIL_MEMORY(why);
    if (outcome == STATUS_OK) {
        for (name_id name = 0; name < index->name_limit; name++) {
            named[name] = index_range_is_named(index, name, text_string(&skip->range));
        }
        int64_t most = find_cuts(index, skip, window, named, processes);
        if (most > skip->instances) {
            apply_cuts(index, skip, processes);
        } else {
            outcome = report_unmet_skip(trace, index, skip, most, why);
        }
    }
    free(named);
    free(processes);
    return outcome;
}

status index_select(event_trace *trace, trace_index *index, failure *why) {
    const tally_options *options = index->options;
    TRY(tally_check_options(options, why));
    TRY(label_ranges(index, why));
    time_window window = {INT64_MIN, INT64_MAX};
    if (options->variant) {
        TRY(find_variant(index, &window, why));
    } else if (options->windowed) {
        window = (time_window){options->from_ns, options->to_ns};
    }
    index->windows = calloc(index->process_count + 1, sizeof *index->windows);
    if (!index->windows) {
        return FAIL_MEMORY(why);
    }
    for (uint32_t i = 0; i < index->process_count; i++) {
        index->windows[i] = window;
    }
    status outcome = STATUS_OK;
    for (size_t i = 0; outcome == STATUS_OK && i < options->skips.count; i++) {
        range_skip skip = {0};
        outcome = skip_parse(options->skips.items[i], &skip, why);
        if (outcome == STATUS_OK) {
            outcome = apply_skip(trace, index, &skip, window, why);
        }
        text_free(&skip.range);
    }
    return outcome;
}
