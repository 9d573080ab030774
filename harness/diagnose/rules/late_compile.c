/* Code is compiled or loaded after warm-up, so one step stalls. */
#include "diagnose/diagnosis.h"

/* With no repeating range to go by, a load is late after this many launches with no load. */
enum { QUIET_LAUNCHES = 1000 };

static bool is_compilation(const char *name) {
    return string_starts_with(name, "entire_frame_compile") ||
           string_starts_with(name, "_compile.compile_inner") ||
           string_starts_with(name, "_compile.<locals>.compile_inner");
}

static void look_at_loads(diagnosis *d) {
    size_t *quiet = diagnosis_scratch(d, d->index->process_count, sizeof *quiet);
    for (size_t i = 0; quiet && i < d->calls.count; i++) {
        event_id call = d->calls.items[i];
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

/* One compilation leaves several marks, one inside another. */
static bool is_inside_marked(const trace_index *index, event_id event, const bool *marked) {
    event_id outer = index->facts[event].parent;
    while (outer != NO_EVENT && !marked[index->events[outer].name]) {
        outer = index->facts[outer].parent;
    }
    return outer != NO_EVENT;
}

static void look_at_compilations(diagnosis *d) {
    const trace_index *index = d->index;
    bool *marks_compilation = diagnosis_scratch(d, names_limit(&index->trace->names), sizeof(bool));
    bool any = false;
    for (name_id name = 1; marks_compilation && name < names_limit(&index->trace->names); name++) {
        marks_compilation[name] = is_compilation(names_string(&index->trace->names, name));
        any |= marks_compilation[name];
    }
    for (event_id id = 0; any && id < index->count; id++) {
        if (marks_compilation[index->events[id].name] && phase_of(d, id) == PHASE_STEADY &&
            !is_inside_marked(index, id, marks_compilation)) {
            observe(d, id, claim_caused(d, id) + claim_work(d, id, duration_ns(d, id)));
        }
    }
    free(marks_compilation);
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
    .look = look,
    .describe = describe,
};
