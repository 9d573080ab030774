/* Telling a loop's first pass, when loading and allocating are expected, from the later ones. */
#include "diagnose/diagnosis.h"

void phase_find_loops(diagnosis *d) {
    const trace_index *index = d->index;
    size_t labels = names_limit(&index->labels);
    d->label_repeats = diagnosis_scratch(d, labels, sizeof *d->label_repeats);
    name_table seen = {0};
    for (size_t i = 0; d->label_repeats && i < index->ranges.count; i++) {
        event_id id = index->ranges.items[i];
        const uint32_t key[] = {index_process(index, id), index_label(index, id)};
        size_t known = seen.entries.count;
        d->exhausted |= names_intern(&seen, (const char *)key, sizeof key) == NO_NAME;
        if (seen.entries.count > known) {
            d->exhausted |= !ARRAY_APPEND(&d->first_ranges, id);
        } else {
            d->label_repeats[key[1]] = true;
        }
    }
    names_free(&seen);
}

static int ascending(const void *left, const void *right) {
    event_id a = *(const event_id *)left;
    event_id b = *(const event_id *)right;
    return (a > b) - (a < b);
}

loop_phase phase_of(const diagnosis *d, event_id event) {
    const trace_index *index = d->index;
    if (index->variant != NO_EVENT) {
        return PHASE_STEADY;
    }
    event_id loop = NO_EVENT;
    for (event_id at = index->facts[event].range; at != NO_EVENT; at = index->facts[at].range) {
        loop = d->label_repeats[index_label(index, at)] ? at : loop;
    }
    if (loop == NO_EVENT) {
        return PHASE_UNKNOWN;
    }
    bool first =
        bsearch(&loop, d->first_ranges.items, d->first_ranges.count, sizeof loop, ascending);
    return first ? PHASE_WARMING_UP : PHASE_STEADY;
}

bool phase_is_dry_setup(const diagnosis *d, event_id event) {
    return trace_sees(d, TRACE_SEES_DRY_RUN) && d->first_ranges.count > 0 &&
           index_anchor(d->index, event) < d->first_ranges.items[0];
}
