/* The driver is asked for memory after warm-up. Allocating is slow, and freeing waits. */
#include "diagnose/diagnosis.h"

/* With no repeating range to go by, this many turns of free and allocate make a loop. */
enum { TURNS_OF_A_LOOP = 8 };

/* The stream-ordered calls are served from a pool. */
static bool reaches_driver(const diagnosis *d, event_id call) {
    return has_class(d, call, CLASS_ALLOCATION | CLASS_FREE) &&
           !strstr(index_name(d->index, call), "Async");
}

typedef struct {
    bool launched, freed;
    size_t turns;
} churn;

static const char *look(diagnosis *d) {
    if (!trace_sees(d, TRACE_SEES_CALLS)) {
        return "the trace has no API calls";
    }
    churn *processes = diagnosis_scratch(d, d->index->process_count, sizeof *processes);
    for (size_t i = 0; processes && i < d->calls.count; i++) {
        event_id call = index_listed(d->index, &d->calls, i);
        churn *own = &processes[index_process(d->index, call)];
        own->launched |= (d->index->facts[call].flags & FACT_LAUNCHED) != 0;
        if (!reaches_driver(d, call)) {
            continue;
        }
        if (has_class(d, call, CLASS_FREE)) {
            own->freed |= own->launched;
            continue;
        }
        if (own->freed) {
            *own = (churn){.turns = own->turns + 1};
        }
        loop_phase phase = phase_of(d, call);
        if (phase == PHASE_STEADY || (phase == PHASE_UNKNOWN && own->turns >= TURNS_OF_A_LOOP)) {
            observe(d, call, claim_caused(d, call) + claim_work(d, call, duration_ns(d, call)));
        }
    }
    free(processes);
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    describe_count(place, "call", "calls", evidence);
    text_format(evidence, " such as %s, after warm-up", index_name(d->index, place->example));
}

const diagnosis_rule allocation_in_loop_rule = {
    .id = "allocation-in-loop",
    .remedy = "Allocate once and reuse. In PyTorch, keep shapes fixed, drop empty_cache() from the "
              "loop, or try PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True.",
    .look = look,
    .describe = describe,
};
