/* What a rule works with. A rule is one file of rules/, one row of diagnose.c and one test.
 *
 * A rule reports single events with observe(). They are summed by place, which is a result, an
 * operator and a source line, and each place becomes one finding. */
#ifndef KGATE_DIAGNOSE_RULE_H
#define KGATE_DIAGNOSE_RULE_H

#include "base/units.h"
#include "diagnose/diagnose.h"

typedef ARRAY(event_id) event_ids;

/* A time in which a process had no work on the device. */
typedef struct {
    int64_t from_ns, to_ns;
    uint32_t process;
    event_id next; /* the work that ended it */
    bool claimed;
} idle_gap;

typedef struct {
    size_t result;
    name_id op, source;
    int64_t events, bytes;
    double cost_ns;
    event_id example; /* the costliest of its events */
    double example_cost_ns;
} finding_place;

typedef struct {
    const trace_index *index;
    const run_record *run;
    /* What counts, in time order. `others` holds host ops and nodes. */
    event_ids kernels, copies, calls, others;
    ARRAY(idle_gap) gaps;   /* by process, then by time */
    event_ids first_ranges; /* of each name in each process */
    bool *label_repeats;
    name_table place_keys;
    ARRAY(finding_place) places; /* of the rule that is running */
    bool exhausted;
} diagnosis;

typedef struct {
    const char *id;
    const char *remedy;
    const char *suite; /* optional */
    /* Returns NULL, or why the trace gives it nothing to look at. */
    const char *(*look)(diagnosis *d);
    /* Appends the evidence, or nothing when the place is not worth a finding. */
    void (*describe)(const diagnosis *d, const finding_place *place, text *evidence);
} diagnosis_rule;

extern const diagnosis_rule hidden_sync_rule, slow_conv_rule, layout_transposes_rule,
    launch_storm_rule, repeated_upload_rule, tiny_copies_rule, pageable_copy_rule,
    unfused_attention_rule, allocation_in_loop_rule, late_compile_rule, idle_gap_rule;

/* A cost of NaN means that there is no estimate. */
void observe(diagnosis *d, event_id event, double cost_ns);
/* The same, for a cause that no one operator has. */
void observe_in_range(diagnosis *d, event_id event, double cost_ns);
/* Zeroed, for the caller to free. Running out of memory gives NULL, and fails the diagnosis. */
void *diagnosis_scratch(diagnosis *d, size_t count, size_t item_bytes);
/* Appends "1 NOUN" or "36 PLURAL". */
void describe_count(const finding_place *place, const char *noun, const char *plural,
                    text *evidence);
double events_per_instance(const diagnosis *d, const finding_place *place);

void idle_find_gaps(diagnosis *d);
/* The length of the gap around that moment; 0 if over `most_ns`. A gap is given out once, so that
 * no idle time is blamed on two causes. */
double idle_claim(diagnosis *d, event_id event, int64_t at_ns, int64_t most_ns);

typedef enum { PHASE_UNKNOWN, PHASE_WARMING_UP, PHASE_STEADY } loop_phase;

void phase_find_loops(diagnosis *d);
/* Steady in a suite's iteration, and after the first instance of the outermost range that repeats.
 */
loop_phase phase_of(const diagnosis *d, event_id event);

static inline bool trace_sees(const diagnosis *d, uint32_t what) {
    return (d->index->trace->sees & what) == what;
}

static inline double duration_ns(const diagnosis *d, event_id event) {
    return event == NO_EVENT
               ? 0
               : (double)(d->index->events[event].end_ns - d->index->events[event].start_ns);
}

static inline bool has_class(const diagnosis *d, event_id event, unsigned classes) {
    return d->index->facts[event].classes & classes;
}

/* The longer of a copy and the call that issued it. */
static inline double copy_cost_ns(const diagnosis *d, event_id copy) {
    double call_ns = duration_ns(d, index_anchor(d->index, copy));
    return call_ns > duration_ns(d, copy) ? call_ns : duration_ns(d, copy);
}

#endif
