#include "ab/programs.h"
#include "trace/index.h"

static bool ends_unwaited(const trace_index *index, event_id range) {
    bool unwaited = false;
    int64_t end_ns = index->events[range].end_ns;
    for (event_id id = range + 1; id < index->count && index->events[id].start_ns < end_ns; id++) {
        if (index->events[id].kind != EVENT_API ||
            index_scope(index, id) != index_scope(index, range)) {
            continue;
        }
        /* A blocking copy is both. */
        unwaited |= (index->facts[id].flags & FACT_ENQUEUED) != 0;
        unwaited &= !(index->facts[id].classes & CLASS_HOST_SYNC);
    }
    return unwaited;
}

status range_count_unwaited(event_trace *trace, const tally_options *counting, const char *range,
                            size_t *unwaited, failure *why) {
    trace_index index = {0};
    status outcome = index_build(trace, counting, &index, why);
    *unwaited = 0;
    for (event_id id = 0; outcome == STATUS_OK && id < index.count; id++) {
        if (index.events[id].kind == EVENT_RANGE && !(index.facts[id].flags & FACT_OUTSIDE) &&
            string_equal(names_string(&index.labels, index_label(&index, id)), range)) {
            *unwaited += ends_unwaited(&index, id);
        }
    }
    index_free(&index);
    return outcome;
}
