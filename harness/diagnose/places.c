/* Where an event happened, in the terms that its author knows: an operator and a source line. */
#include <math.h>

#include "base/demangle.h"
#include "diagnose/diagnosis.h"

/* The outermost aten:: operator is the one that the user called. */
static name_id operator_of(const trace_index *index, event_id event) {
    name_id found = NO_NAME;
    for (event_id op = index_operator(index, event); op != NO_EVENT;) {
        if (found == NO_NAME || range_is_operator(index_name(index, op))) {
            found = index->events[op].name;
        }
        event_id outer = index->facts[op].parent;
        op = outer == NO_EVENT ? NO_EVENT : index_operator(index, outer);
    }
    return found;
}

/* NULL for an event that does not count. */
static finding_place *find_place(diagnosis *d, event_id event) {
    size_t result = index_result(d->index, event);
    if (result == NO_RESULT) {
        return NULL;
    }
    finding_place fresh = {result, operator_of(d->index, event), index_source(d->index, event)};
    const uint64_t key[] = {result, (uint64_t)fresh.op << 32 | fresh.source};
    name_id id = names_intern(&d->place_keys, (const char *)key, sizeof key);
    if (id == NO_NAME || (id > d->places.count && !ARRAY_APPEND(&d->places, fresh))) {
        d->exhausted = true;
        return NULL;
    }
    return &d->places.items[id - 1];
}

static void add_to_place(finding_place *place, const finding_place *more) {
    if (more->events > 0 &&
        (place->events == 0 || more->example_cost_ns > place->example_cost_ns)) {
        place->example = more->example;
        place->example_cost_ns = more->example_cost_ns;
    }
    place->events += more->events;
    place->bytes = more->bytes < INT64_MAX - place->bytes ? place->bytes + more->bytes : INT64_MAX;
    place->cost_ns += more->cost_ns;
}

static void add_event(diagnosis *d, event_id event, int64_t count, double cost_ns) {
    finding_place *place = find_place(d, event);
    cost_ns = trace_sees(d, TRACE_SEES_DRY_RUN) ? NAN : cost_ns;
    if (place) {
        add_to_place(place, &(finding_place){.events = count,
                                             .bytes = count * d->index->events[event].bytes,
                                             .cost_ns = cost_ns,
                                             .example = event,
                                             .example_cost_ns = cost_ns});
    }
}

void observe(diagnosis *d, event_id event, double cost_ns) {
    add_event(d, event, 1, cost_ns);
}

void observe_cost(diagnosis *d, event_id event, double cost_ns) {
    add_event(d, event, 0, cost_ns);
}

static int by_result_and_weight(const void *left, const void *right) {
    const finding_place *a = left;
    const finding_place *b = right;
    if (a->result != b->result) {
        return a->result < b->result ? -1 : 1;
    }
    int order = (a->cost_ns < b->cost_ns) - (a->cost_ns > b->cost_ns);
    order = order ? order : (a->events < b->events) - (a->events > b->events);
    return order ? order : (a->example > b->example) - (a->example < b->example);
}

void places_join_ranges(diagnosis *d) {
    ARRAY_SORT(&d->places, by_result_and_weight);
    size_t kept = 0;
    for (size_t i = 0; i < d->places.count; i++) {
        if (kept > 0 && d->places.items[kept - 1].result == d->places.items[i].result) {
            add_to_place(&d->places.items[kept - 1], &d->places.items[i]);
        } else {
            d->places.items[kept++] = d->places.items[i];
        }
    }
    d->places.count = kept;
}

bool place_matters(const diagnosis *d, const finding_place *place) {
    enum { SHARE_DIVISOR = 100, LEAST_NS = 100000, FEWEST_EVENTS = 2 };
    /* Work from before the trace began has no place in the code. */
    if (trace_sees(d, TRACE_SEES_CALLS) && index_anchor(d->index, place->example) == NO_EVENT) {
        return false;
    }
    if (trace_sees(d, TRACE_SEES_DRY_RUN)) {
        return !phase_is_dry_setup(d, place->example) && place->events >= FEWEST_EVENTS &&
               (size_t)place->events >= d->kernels.count / SHARE_DIVISOR;
    }
    return place->cost_ns >= fmax(d->length_ns / SHARE_DIVISOR, LEAST_NS);
}

void describe_kernel(const diagnosis *d, const finding_place *place, text *evidence) {
    text_append(evidence, ", such as ");
    demangle_append_short(evidence, index_name(d->index, place->example));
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
