/* A long stretch of single launches with no wait and no large kernel, which one graph could hold.
 */
#include <math.h>

#include "diagnose/diagnosis.h"

enum { FEWEST_LAUNCHES = 100, LARGE_KERNEL_NS = 100000 };
/* A dry run has no times, and tells a large kernel by its arithmetic. */
#define LARGE_KERNEL_FLOPS 1e10

typedef struct {
    event_id held[FEWEST_LAUNCHES]; /* the first ones, until there are enough */
    size_t launches;
} stretch;

static bool is_large(const diagnosis *d, event_id kernel) {
    const trace_event *event = &d->index->events[kernel];
    return trace_sees(d, TRACE_SEES_DRY_RUN)
               ? event->flags & EVENT_VENDOR_CALL && (double)event->bytes > LARGE_KERNEL_FLOPS
               : duration_ns(d, kernel) > LARGE_KERNEL_NS;
}

/* The rules before this one have charged the time that these launches cost. */
static void add_launch(diagnosis *d, event_id call, stretch *current) {
    if (current->launches >= FEWEST_LAUNCHES) {
        observe(d, call, NAN);
        return;
    }
    current->held[current->launches++] = call;
    for (size_t i = 0; current->launches == FEWEST_LAUNCHES && i < FEWEST_LAUNCHES; i++) {
        observe(d, current->held[i], NAN);
    }
}

static const char *look(diagnosis *d) {
    const trace_index *index = d->index;
    if (!trace_sees(d, TRACE_SEES_KERNELS | TRACE_SEES_CALLS)) {
        return "the trace lacks kernels, or the calls that launched them";
    }
    if (device_is_the_host(d)) {
        return NULL;
    }
    stretch *stretches = diagnosis_scratch(d, index->process_count, sizeof *stretches);
    bool *launches_large = diagnosis_scratch(d, index->trace->events.count, sizeof(bool));
    for (size_t i = 0; launches_large && i < d->kernels.count; i++) {
        event_id kernel = index_listed(index, &d->kernels, i);
        if (index_anchor(index, kernel) != NO_EVENT && is_large(d, kernel)) {
            launches_large[index_anchor(index, kernel)] = true;
        }
    }
    for (size_t i = 0; stretches && launches_large && i < d->calls.count; i++) {
        event_id call = index_listed(index, &d->calls, i);
        stretch *current = &stretches[index_process(index, call)];
        if (launches_large[call] || has_class(d, call, CLASS_HOST_SYNC | CLASS_GRAPH_LAUNCH)) {
            current->launches = 0;
        } else if (index->facts[call].flags & FACT_LAUNCHED && phase_of(d, call) == PHASE_STEADY) {
            add_launch(d, call, current);
        }
    }
    free(launches_large);
    free(stretches);
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    if (events_per_instance(d, place) >= FEWEST_LAUNCHES / 2.0) {
        describe_count(place, "launch", "launches", evidence);
        text_format(evidence,
                    " after warm-up, in stretches of %d or more with no wait or large kernel",
                    FEWEST_LAUNCHES);
    }
}

const diagnosis_rule eager_step_rule = {
    .id = "eager-step",
    .remedy = "Capture the step as a CUDA graph: keep its shapes and addresses fixed, then use "
              "torch.cuda.graph or torch.compile(mode=\"reduce-overhead\").",
    .suite = "eager-decode",
    .by_range = true,
    .look = look,
    .describe = describe,
};
