/* What a rule works with. A rule is one file of rules/, one row of rules/table.c and one test.
 *
 * A rule reports single events with observe(). They are summed by place, which is a result, an
 * operator and a source line, and each place becomes one finding. An event's cost comes from the
 * claim_ functions, which give out each nanosecond of the trace once. */
#ifndef KGATE_DIAGNOSE_DIAGNOSIS_H
#define KGATE_DIAGNOSE_DIAGNOSIS_H

#include "base/units.h"
#include "trace/idle.h"

typedef struct {
    size_t result;
    name_id op, source;
    int64_t events, bytes;
    double cost_ns;
    event_id example; /* the costliest of its events */
    double example_cost_ns;
} finding_place;

/* A list of these is sorted by event. */
typedef struct {
    event_id event;
    int64_t value;
} event_note;

typedef ARRAY(event_note) event_notes;

typedef struct {
    const trace_index *index;
    const run_record *run;
    /* What counts, in time order. `others` holds host ops and nodes. */
    event_ids kernels, copies, calls, others, compilations;

    const idle_stretches *idle;
    double length_ns;    /* the GPUs' busy and idle time; without any, that of the graph nodes */
    bool *event_claimed; /* by event */
    bool *idle_claimed;  /* by stretch */
    event_notes causes;  /* the position of each stretch that has a cause */
    event_notes hidden;  /* how much of some device work ran beside earlier work */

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
    bool needs_time;   /* so a dry run gives it nothing to look at */
    bool by_range;     /* a range's places become one finding, at the costliest of them */
    /* Returns NULL, or why the trace gives it nothing to look at. */
    const char *(*look)(diagnosis *d);
    /* Appends the evidence, or nothing when the place is not worth a finding. */
    void (*describe)(const diagnosis *d, const finding_place *place, text *evidence);
} diagnosis_rule;

/* In the order in which they claim time. Ends with NULL. */
extern const diagnosis_rule *const diagnosis_rules[];

/* A cost of NaN means that there is no estimate, as always in a dry run. */
void observe(diagnosis *d, event_id event, double cost_ns);
/* Adds to the cost of the event's place, and not to its count. */
void observe_cost(diagnosis *d, event_id event, double cost_ns);
void places_join_ranges(diagnosis *d);
/* Zeroed, for the caller to free. Running out of memory gives NULL, and fails the diagnosis. */
void *diagnosis_scratch(diagnosis *d, size_t count, size_t item_bytes);
/* Appends "1 NOUN" or "36 PLURAL". */
void describe_count(const finding_place *place, const char *noun, const char *plural,
                    text *evidence);
/* Appends ", such as" and the short name of the place's example. */
void describe_kernel(const diagnosis *d, const finding_place *place, text *evidence);
double events_per_instance(const diagnosis *d, const finding_place *place);
/* For what every program has some of: whether a place has a share of the time that matters, or in
 * a dry run, of the kernels. */
bool place_matters(const diagnosis *d, const finding_place *place);

void claims_begin(diagnosis *d);
/* The time of device work; or of a host event, in a trace where the host does the work. */
double claim_work(diagnosis *d, event_id event, double most_ns);
/* The idle time that a host event caused. */
double claim_caused(diagnosis *d, event_id event);
/* The idle time in which the device waited for the launch of this work; 0 if over `most_ns`. */
double claim_launch(diagnosis *d, event_id work, double most_ns);
double claim_stretch(diagnosis *d, size_t position);

/* `parts` ends with NULL. `known` is scratch with a byte for each name, for these parts only. */
bool name_has_part(const diagnosis *d, event_id event, const char *const *parts, uint8_t *known);
/* The copy's own call if that waits, or a wait that follows it before other work; else NO_EVENT. */
event_id wait_after_copy(const diagnosis *d, event_id copy);
/* The node of an ONNX Runtime profile that a copy stands for, or NO_EVENT. */
event_id copy_node(const diagnosis *d, event_id copy);
bool device_is_the_host(const diagnosis *d);

typedef enum { PHASE_UNKNOWN, PHASE_WARMING_UP, PHASE_STEADY } loop_phase;

void phase_find_loops(diagnosis *d);
/* Steady in a suite's iteration, and after the first instance of the outermost range that repeats.
 */
loop_phase phase_of(const diagnosis *d, event_id event);
/* Whether a dry run's event precedes every range, as loading weights does. By count alone, that
 * would outrank what each step does. */
bool phase_is_dry_setup(const diagnosis *d, event_id event);

/* A longer pause between two launches is other work than launching. */
#define LONGEST_LAUNCH_NS 200e3

static inline bool trace_sees(const diagnosis *d, uint32_t what) {
    return (d->index->trace->sees & what) == what;
}

static inline double duration_ns(const diagnosis *d, event_id event) {
    return (double)(d->index->events[event].end_ns - d->index->events[event].start_ns);
}

static inline bool has_class(const diagnosis *d, event_id event, unsigned classes) {
    return d->index->facts[event].classes & classes;
}

/* All that would be saved without this work: its own time, and the wait for its launch. */
static inline double claim_with_launch(diagnosis *d, event_id work) {
    return claim_work(d, work, duration_ns(d, work)) + claim_launch(d, work, LONGEST_LAUNCH_NS);
}

#endif
