#include "compare/steps.h"

#include <math.h>

#include "result/spelling.h"

const char *result_usual_step(const run_lookup *lookup, const run_result *result) {
    const run_subject *subject = lookup_subject(lookup, result->subject);
    return subject ? subject->step : NULL;
}

const run_result *result_find_steps(const run_lookup *lookup, const run_result *of,
                                    const char *step) {
    return !of->variant ? lookup_steps(lookup, of, step) : NULL;
}

const run_result *result_next_step_kind(const run_lookup *lookup, const run_result *steps,
                                        const run_result *kind) {
    if (!steps || !ranges_are_server_steps(steps->range, steps->range)) {
        return kind ? NULL : steps;
    }
    const run_result *first = lookup->run->results.items;
    for (kind = kind ? kind + 1 : first; kind < first + lookup->run->results.count; kind++) {
        if (kind->rank == steps->rank && ranges_are_server_steps(steps->range, kind->range) &&
            lookup_range(lookup, steps, kind->range) == kind) {
            return kind;
        }
    }
    return NULL;
}

uint64_t result_steps_key(const run_lookup *lookup, const run_result *steps) {
    uint64_t key = 0;
    for (const run_result *kind = NULL; (kind = result_next_step_kind(lookup, steps, kind));) {
        key += (uint64_t)kind->instances << (kind == steps ? 0 : 32);
    }
    return key;
}

static double highest_in(const work_shapes *shapes, metric_id metric) {
    double highest = 0;
    for (size_t i = 0; i < shapes->count; i++) {
        highest = fmax(highest, work_counts_get(&shapes->items[i].counts, metric));
    }
    return highest;
}

/* A range that holds only some of the steps is not their parent, but it outweighs any one step and
 * any one gap. */
static bool spans(const run_lookup *lookup, const run_result *range, const run_result *steps) {
    const run_result *outer = lookup_parent(lookup, steps);
    for (size_t depth = 0; outer && depth < lookup->run->results.count; depth++) {
        if (outer == range) {
            return range->instances < steps->instances;
        }
        outer = lookup_parent(lookup, outer);
    }
    const work_surroundings *around = &steps->around;
    bool outweighs = false;
    for (metric_id m = 0; around->known && !outweighs && m < METRIC_COUNT; m++) {
        double ends = fmax(work_counts_get(&around->before, m), work_counts_get(&around->after, m));
        double piece = fmax(highest_in(&steps->shapes, m), highest_in(&around->between, m));
        double highest = highest_in(&range->shapes, m);
        outweighs = metric_table[m].combining == COMBINE_SUM && highest > fmax(ends, piece);
        for (const run_result *kind = NULL;
             outweighs && (kind = result_next_step_kind(lookup, steps, kind));) {
            outweighs = highest > highest_in(&kind->shapes, m);
        }
    }
    return outweighs;
}

bool result_spans_steps(const run_lookup *lookup, const run_result *result, const char *step) {
    const run_result *steps = result->range ? result_find_steps(lookup, result, step) : NULL;
    return steps && spans(lookup, result, steps);
}

bool result_grows_with_steps(const run_lookup *lookup, const run_result *result) {
    const run_result *steps = result_find_steps(lookup, result, result_usual_step(lookup, result));
    return steps && (!result->range || spans(lookup, result, steps));
}

double result_steady_count(const run_lookup *lookup, const run_result *result, metric_id metric) {
    const result_metric *found = result_find_metric(result, metric_table[metric].name);
    if (!found) {
        return NAN;
    }
    if (metric_table[metric].combining != COMBINE_SUM || !result_grows_with_steps(lookup, result)) {
        return result->range && found->per_instance
                   ? found->median
                   : found->value - work_counts_get(&result->unplaced, metric);
    }
    const work_surroundings *around =
        &result_find_steps(lookup, result, result_usual_step(lookup, result))->around;
    return result->range || !around->known
               ? NAN
               : work_counts_get(&around->before, metric) +
                     work_counts_get(&around->after, metric) + highest_in(&around->between, metric);
}
