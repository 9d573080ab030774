#include "trace/guesses.h"

static bool bears_on_counts(const tally_options *options, const trace_event *guess) {
    return !options->windowed || (guess->start_ns < options->to_ns &&
                                  (!options->block || guess->start_ns >= options->from_ns));
}

static run_guess *find_or_add(run_record *run, const char *subject, const char *source,
                              const char *code) {
    for (size_t i = 0; i < run->guesses.count; i++) {
        run_guess *known = &run->guesses.items[i];
        if (string_equal(known->source, source) && string_equal(known->subject, subject)) {
            return known;
        }
    }
    run_guess fresh = {subject, run_copy(run, source), run_copy(run, code), 0};
    bool fits = fresh.source && fresh.code && ARRAY_APPEND(&run->guesses, fresh);
    return fits ? &run->guesses.items[run->guesses.count - 1] : NULL;
}

status guesses_add(const trace_index *index, const char *subject, run_record *run, failure *why) {
    if (!(index->kinds >> EVENT_GUESS & 1)) {
        return STATUS_OK;
    }
    const name_table *names = &index->trace->names;
    int64_t *reads = calloc(names_limit(names), sizeof *reads);
    if (!reads) {
        return FAIL_MEMORY(why);
    }
    for (event_id id = 0; id < index->count; id++) {
        const trace_event *event = &index->events[id];
        reads[event->name] += event->kind == EVENT_GUESS && bears_on_counts(index->options, event);
    }
    bool fits = true;
    for (event_id id = 0; fits && id < index->count; id++) {
        const trace_event *event = &index->events[id];
        if (event->kind != EVENT_GUESS || reads[event->name] == 0) {
            continue;
        }
        run_guess *guess =
            find_or_add(run, subject, index_name(index, id), names_string(names, event->detail));
        if ((fits = guess != NULL)) {
            /* A suite's variants share one trace. */
            bool again = index->options->variant && guess->reads >= reads[event->name];
            guess->reads += again ? 0 : reads[event->name];
            reads[event->name] = 0;
        }
    }
    free(reads);
    return fits ? STATUS_OK : FAIL_MEMORY(why);
}
