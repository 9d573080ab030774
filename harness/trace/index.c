#include "trace/index.h"

void index_free(trace_index *index) {
    free(index->facts);
    ARRAY_FREE(&index->calls);
    ARRAY_FREE(&index->work);
    ARRAY_FREE(&index->ranges);
    free(index->origins);
    free(index->source_of_frame);
    free(index->process_of_track);
    free(index->host_events_of_track);
    free(index->windows);
    free(index->spans);
    names_free(&index->labels);
    free(index->label_of_name);
    free(index->name_is_ignored);
    free(index->result_of_label);
    *index = (trace_index){0};
}

event_id index_enclosing(const trace_index *index, event_id event, event_kind kind) {
    event_id anchor = index_anchor(index, event);
    if (anchor == NO_EVENT) {
        return NO_EVENT;
    }
    event_id outer = index->facts[anchor].parent;
    while (outer != NO_EVENT && (index->events[outer].kind != kind ||
                                 index->events[outer].end_ns <= index->events[anchor].start_ns)) {
        outer = index->facts[outer].parent;
    }
    return outer;
}

size_t index_result(const trace_index *index, event_id event) {
    if (event == index->variant) {
        return index->whole_result;
    }
    if (index->facts[event].flags & (FACT_OUTSIDE | FACT_IGNORED | FACT_REPEAT)) {
        return NO_RESULT;
    }
    event_id range = index->events[event].kind == EVENT_RANGE ? event : index->facts[event].range;
    return range == NO_EVENT ? index->whole_result
                             : index->result_of_label[index_label(index, range)];
}

static event_origin origin_of(const trace_index *index, event_id event) {
    event_id anchor = index->origins ? index_anchor(index, event) : NO_EVENT;
    return anchor == NO_EVENT ? (event_origin){NO_EVENT, NO_EVENT} : index->origins[anchor];
}

event_id index_operator(const trace_index *index, event_id event) {
    return origin_of(index, event).op;
}

name_id index_source(const trace_index *index, event_id event) {
    event_id frame = origin_of(index, event).frame;
    return frame == NO_EVENT ? NO_NAME : index->source_of_frame[index->events[frame].name];
}

bool index_range_is_named(const trace_index *index, name_id name, const char *pattern) {
    if (index->label_of_name[name] == NO_NAME) {
        return false;
    }
    const char *spelled = names_string(&index->trace->names, name);
    name_id stem = names_find(&index->labels, spelled, range_stem_length(spelled));
    return glob_match(pattern, spelled) ||
           glob_match(pattern, names_string(&index->labels, stem)) ||
           glob_match(pattern, names_string(&index->labels, index->label_of_name[name]));
}
