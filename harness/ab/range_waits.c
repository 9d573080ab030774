#include "ab/range_waits.h"

#include "trace/index.h"

/* Of a range's length. The GPU's clock and the host's agree only roughly. */
#define OVERHANG_ALLOWED 0.05
enum { CLOCK_DOUBT_NS = 20000 };

typedef struct {
    size_t instances;
    size_t unwaited; /* its own work may still run at its end */
    size_t burdened; /* earlier work still runs at its start */
} wait_counts;

/* For each API call, when its device work ends, and when all that its process had queued ends. */
typedef struct {
    int64_t own_ns, earlier_ns;
} work_end;

static bool find_ends(const trace_index *index, work_end *ends) {
    int64_t *queued_ns = calloc(index->process_count + 1, sizeof *queued_ns);
    for (event_id id = 0; id < index->count; id++) {
        event_id launch = index->facts[id].parent;
        if (event_is_device_work(&index->events[id]) && launch != NO_EVENT &&
            index->events[id].end_ns > ends[launch].own_ns) {
            ends[launch].own_ns = index->events[id].end_ns;
        }
    }
    for (event_id id = 0; queued_ns && id < index->count; id++) {
        int64_t *latest_ns = &queued_ns[index_process(index, id)];
        ends[id].earlier_ns = *latest_ns;
        *latest_ns = ends[id].own_ns > *latest_ns ? ends[id].own_ns : *latest_ns;
    }
    bool fits = queued_ns != NULL;
    free(queued_ns);
    return fits;
}

static void count_instance(const trace_index *index, const work_end *ends, event_id range,
                           wait_counts *counts) {
    const trace_event *span = &index->events[range];
    int64_t slack_ns =
        CLOCK_DOUBT_NS + (int64_t)(OVERHANG_ALLOWED * (double)(span->end_ns - span->start_ns));
    bool queued = false;
    bool overhangs = false; /* so the wait was for another stream or device */
    bool waits = false;
    for (event_id id = range + 1; id < index->count && index->events[id].start_ns < span->end_ns;
         id++) {
        if (index->events[id].kind != EVENT_API ||
            index_scope(index, id) != index_scope(index, range)) {
            continue;
        }
        /* A blocking copy is both. */
        bool is_wait = index->facts[id].classes & CLASS_HOST_SYNC;
        queued = !is_wait && (queued || (index->facts[id].flags & FACT_ENQUEUED));
        waits |= is_wait;
        overhangs |= ends[id].own_ns > span->end_ns + slack_ns;
    }
    counts->instances++;
    counts->unwaited += queued || overhangs;
    counts->burdened += waits && ends[range].earlier_ns > span->start_ns + slack_ns;
}

static status count_waits(const trace_index *index, const char *range, wait_counts *counts,
                          failure *why) {
    work_end *ends = calloc((size_t)index->count + 1, sizeof *ends);
    bool fits = ends && find_ends(index, ends);
    for (event_id id = 0; fits && id < index->count; id++) {
        if (index->events[id].kind == EVENT_RANGE && !(index->facts[id].flags & FACT_OUTSIDE) &&
            string_equal(names_string(&index->labels, index_label(index, id)), range)) {
            count_instance(index, ends, id, counts);
        }
    }
    free(ends);
    return fits ? STATUS_OK : FAIL_MEMORY(why);
}

status range_check_waits(event_trace *trace, const tally_options *counting, const char *range,
                         failure *why) {
    trace_index index = {0};
    wait_counts counts = {0};
    status outcome = index_build(trace, counting, &index, why);
    outcome = outcome == STATUS_OK ? count_waits(&index, range, &counts, why) : outcome;
    index_free(&index);
    TRY(outcome);
    if (counts.unwaited > 0) {
        return FAIL(why, STATUS_UNAVAILABLE,
                    "'%s' does not end in a device wait (%zu of its %zu instances), so its time "
                    "would cover queueing the work, not doing it; synchronize before it ends",
                    range, counts.unwaited, counts.instances);
    }
    /* A minority does not reach the median. */
    if (counts.burdened > 0 && 2 * counts.burdened >= counts.instances) {
        return FAIL(why, STATUS_UNAVAILABLE,
                    "'%s' begins while earlier GPU work still runs (%zu of its %zu instances), so "
                    "its time would cover that too; synchronize before it begins",
                    range, counts.burdened, counts.instances);
    }
    return STATUS_OK;
}
