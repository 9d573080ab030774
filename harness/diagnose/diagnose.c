#include "diagnose/diagnose.h"

#include <math.h>

#include "diagnose/diagnosis.h"

/* Of one rule in one trace. The costliest are kept, and the last says how many were not. */
enum { MOST_FINDINGS = 20 };

static int descending(double a, double b) {
    return (a < b) - (a > b);
}

int finding_compare(const void *left, const void *right) {
    const run_finding *a = left;
    const run_finding *b = right;
    int order =
        descending(isnan(a->cost_ns) ? -1 : a->cost_ns, isnan(b->cost_ns) ? -1 : b->cost_ns);
    order = order ? order : descending((double)a->events, (double)b->events);
    order = order ? order : strcmp(a->rule, b->rule);
    return order ? order : descending((double)b->result, (double)a->result);
}

static void list_event(diagnosis *d, event_ids *list, event_id id) {
    if (!(d->index->facts[id].flags & (FACT_OUTSIDE | FACT_IGNORED | FACT_REPEAT))) {
        d->exhausted |= !ARRAY_APPEND(list, id);
    }
}

static void list_events(diagnosis *d) {
    const trace_index *index = d->index;
    for (size_t i = 0; i < index->calls.count; i++) {
        list_event(d, &d->calls, index_listed(index, &index->calls, i));
    }
    for (size_t i = 0; i < index->work.count; i++) {
        event_id id = index_listed(index, &index->work, i);
        if (index->events[id].kind != EVENT_MEMSET) {
            list_event(d, index->events[id].kind == EVENT_KERNEL ? &d->kernels : &d->copies, id);
        }
    }
    /* Where kernels have launches, no rule goes through the operators. */
    bool needs_others =
        !index->has_kernels || d->calls.count == 0 || trace_sees(d, TRACE_SEES_NODES);
    for (event_id id = 0; id < index->count; id++) {
        if (has_class(d, id, CLASS_COMPILATION)) {
            list_event(d, &d->compilations, id);
        } else if (needs_others && (index->events[id].kind == EVENT_HOST_OP ||
                                    index->events[id].kind == EVENT_NODE)) {
            list_event(d, &d->others, id);
        }
    }
}

static void add_blind(diagnosis *d, const diagnosis_rule *rule, const char *reason,
                      run_record *run) {
    size_t result = d->index->whole_result;
    for (size_t i = 0; i < run->findings.count; i++) {
        const run_finding *known = &run->findings.items[i];
        if (known->blind && known->rule == rule->id && known->evidence == reason &&
            string_equal(run->results.items[known->result].subject,
                         run->results.items[result].subject)) {
            return;
        }
    }
    run_finding blind = {.rule = rule->id,
                         .result = result,
                         .evidence = reason,
                         .remedy = "",
                         .cost_ns = NAN,
                         .blind = true};
    d->exhausted |= !ARRAY_APPEND(&run->findings, blind);
}

static const char *optional_name(const diagnosis *d, name_id name, run_record *run) {
    return name == NO_NAME ? NULL : run_copy(run, names_string(&d->index->trace->names, name));
}

static void add_findings(diagnosis *d, const diagnosis_rule *rule, run_record *run) {
    size_t first = run->findings.count;
    text evidence = {0};
    if (rule->by_range) {
        places_join_ranges(d);
    }
    for (size_t i = 0; i < d->places.count; i++) {
        const finding_place *place = &d->places.items[i];
        text_clear(&evidence);
        if (place->events > 0) {
            rule->describe(d, place, &evidence);
        }
        if (evidence.length > 0 && rule->by_range && (place->op || place->source)) {
            text_append(&evidence, "; this place has the largest share");
        }
        int64_t instances = run->results.items[place->result].instances;
        if (evidence.length > 0 && instances > 1) {
            text_format(&evidence, " (over %s instances)", units_count((double)instances).string);
        }
        if (evidence.length > 0) {
            run_finding finding = {.rule = rule->id,
                                   .result = place->result,
                                   .op = optional_name(d, place->op, run),
                                   .source = optional_name(d, place->source, run),
                                   .evidence = run_copy(run, text_string(&evidence)),
                                   .remedy = rule->remedy,
                                   .suite = rule->suite,
                                   .events = place->events,
                                   .cost_ns = round(place->cost_ns)};
            d->exhausted |= !finding.evidence || !ARRAY_APPEND(&run->findings, finding);
        }
    }
    d->exhausted |= evidence.exhausted;
    text_free(&evidence);

    size_t added = run->findings.count - first;
    if (added > MOST_FINDINGS) {
        qsort(&run->findings.items[first], added, sizeof(run_finding), finding_compare);
        run->findings.count = first + MOST_FINDINGS;
        run_finding *last = &run->findings.items[run->findings.count - 1];
        last->evidence = pool_format(&run->strings, "%s; %zu cheaper places are not listed",
                                     last->evidence, added - MOST_FINDINGS);
    }
}

static void apply_rule(diagnosis *d, const diagnosis_rule *rule, run_record *run) {
    const char *blindness = rule->needs_time && trace_sees(d, TRACE_SEES_DRY_RUN)
                                ? "a dry run has no times"
                                : rule->look(d);
    if (blindness) {
        add_blind(d, rule, blindness, run);
    } else {
        add_findings(d, rule, run);
    }
    names_free(&d->place_keys);
    d->places.count = 0;
}

static void diagnosis_free(diagnosis *d) {
    ARRAY_FREE(&d->kernels);
    ARRAY_FREE(&d->copies);
    ARRAY_FREE(&d->calls);
    ARRAY_FREE(&d->others);
    ARRAY_FREE(&d->compilations);
    ARRAY_FREE(&d->causes);
    ARRAY_FREE(&d->hidden);
    ARRAY_FREE(&d->first_ranges);
    ARRAY_FREE(&d->places);
    free(d->event_claimed);
    free(d->idle_claimed);
    free(d->label_repeats);
}

status diagnose_trace(const trace_index *index, const idle_stretches *idle, run_record *run,
                      failure *why) {
    diagnosis d = {.index = index, .run = run, .idle = idle};
    list_events(&d);
    claims_begin(&d);
    phase_find_loops(&d);
    for (size_t i = 0; !d.exhausted && diagnosis_rules[i]; i++) {
        apply_rule(&d, diagnosis_rules[i], run);
    }
    diagnosis_free(&d);
    return d.exhausted ? FAIL_MEMORY(why) : run_check_memory(run, why);
}
