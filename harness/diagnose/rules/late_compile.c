/* Code is compiled or loaded after warm-up, so one step stalls. */
#include "diagnose/diagnosis.h"

/* With no repeating range to go by, a load is late after this many launches with no load. */
enum { QUIET_LAUNCHES = 1000 };

static void look_at_loads(diagnosis *d) {
    size_t *quiet = diagnosis_scratch(d, d->index->process_count, sizeof *quiet);
    for (size_t i = 0; quiet && i < d->calls.count; i++) {
        event_id call = index_listed(d->index, &d->calls, i);
        size_t *launches = &quiet[index_process(d->index, call)];
        *launches += (d->index->facts[call].flags & FACT_LAUNCHED) != 0;
        if (!has_class(d, call, CLASS_MODULE_LOAD)) {
            continue;
        }
        loop_phase phase = phase_of(d, call);
        if (phase == PHASE_STEADY || (phase == PHASE_UNKNOWN && *launches >= QUIET_LAUNCHES)) {
            observe(d, call, claim_caused(d, call) + claim_work(d, call, duration_ns(d, call)));
        }
        *launches = 0;
    }
    free(quiet);
}

static void look_at_compilations(diagnosis *d) {
    for (size_t i = 0; i < d->compilations.count; i++) {
        event_id id = d->compilations.items[i];
        if (phase_of(d, id) == PHASE_STEADY) {
            observe(d, id, claim_caused(d, id) + claim_work(d, id, duration_ns(d, id)));
        }
    }
}

static const char *look(diagnosis *d) {
    if (!trace_sees(d, TRACE_SEES_CALLS) && !trace_sees(d, TRACE_SEES_HOST_OPS)) {
        return "the trace has neither API calls nor PyTorch operators";
    }
    look_at_compilations(d);
    look_at_loads(d);
    return NULL;
}

static void describe(const diagnosis *d, const finding_place *place, text *evidence) {
    bool loads = d->index->events[place->example].kind == EVENT_API;
    describe_count(place, loads ? "load of code" : "compilation",
                   loads ? "loads of code" : "compilations", evidence);
    text_format(evidence, " after warm-up, seen as %s", index_name(d->index, place->example));
}

const diagnosis_rule late_compile_rule = {
    .id = "late-compile",
    .remedy = "Warm up every shape before serving, or pad to a few fixed shapes. "
              "TORCH_LOGS=recompiles says what made torch.compile start again.",
    .suite = "recompile",
    .look = look,
    .describe = describe,
};
