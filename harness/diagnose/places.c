/* Where an event happened, in the terms that its author knows: an operator and a source line. */
#include <math.h>

#include "diagnose/rule.h"

/* The outermost aten:: operator is the one that the user called. */
static name_id operator_of(const trace_index *index, event_id event) {
    name_id found = NO_NAME;
    for (event_id at = index_anchor(index, event); at != NO_EVENT; at = index->facts[at].parent) {
        event_kind kind = index->events[at].kind;
        bool is_operator = kind == EVENT_HOST_OP || kind == EVENT_NODE || kind == EVENT_LIBRARY;
        if (is_operator && (found == NO_NAME || range_is_operator(index_name(index, at)))) {
            found = index->events[at].name;
        }
    }
    return found;
}

/* The innermost Python frame that is not PyTorch's own. */
static name_id source_of(const trace_index *index, event_id event) {
    for (event_id at = index_anchor(index, event); at != NO_EVENT; at = index->facts[at].parent) {
        if (index->events[at].kind == EVENT_FRAME) {
            const char *name = index_name(index, at);
            if (strstr(name, "): ") && !string_starts_with(name, "torch/") &&
                !strstr(name, "/torch/")) {
                return index->events[at].name;
            }
        }
    }
    return NO_NAME;
}

static void add_to_place(diagnosis *d, event_id event, name_id op, name_id source, double cost_ns) {
    size_t result = index_result(d->index, event);
    if (result == NO_RESULT) {
        return;
    }
    const uint64_t key[] = {result, (uint64_t)op << 32 | source};
    name_id id = names_intern(&d->place_keys, (const char *)key, sizeof key);
    finding_place fresh = {result, op, source, .example = event, .example_cost_ns = cost_ns};
    if (id == NO_NAME || (id > d->places.count && !ARRAY_APPEND(&d->places, fresh))) {
        d->exhausted = true;
        return;
    }
    finding_place *place = &d->places.items[id - 1];
    int64_t bytes = d->index->events[event].bytes;
    place->events++;
    place->bytes = bytes < INT64_MAX - place->bytes ? place->bytes + bytes : INT64_MAX;
    place->cost_ns += cost_ns;
    if (cost_ns > place->example_cost_ns) {
        place->example = event;
        place->example_cost_ns = cost_ns;
    }
}

void observe(diagnosis *d, event_id event, double cost_ns) {
    add_to_place(d, event, operator_of(d->index, event), source_of(d->index, event), cost_ns);
}

void observe_in_range(diagnosis *d, event_id event, double cost_ns) {
    add_to_place(d, event, NO_NAME, NO_NAME, cost_ns);
}

void *diagnosis_scratch(diagnosis *d, size_t count, size_t item_bytes) {
    void *scratch = calloc(count + 1, item_bytes);
    d->exhausted |= !scratch;
    return scratch;
}

double events_per_instance(const diagnosis *d, const finding_place *place) {
    return (double)place->events / fmax((double)d->run->results.items[place->result].instances, 1);
}

void describe_count(const finding_place *place, const char *noun, const char *plural,
                    text *evidence) {
    text_format(evidence, "%s %s", units_count((double)place->events).string,
                place->events == 1 ? noun : plural);
}
