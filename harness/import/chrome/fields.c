#include "import/chrome/fields.h"

/* Each comparison is a constant's, so these compile to a few tests of the key's length. */
static inline event_field known_key(json_slice key) {
    return SLICE_IS(key, "ph")     ? FIELD_PH
           : SLICE_IS(key, "ts")   ? FIELD_TS
           : SLICE_IS(key, "cat")  ? FIELD_CAT
           : SLICE_IS(key, "pid")  ? FIELD_PID
           : SLICE_IS(key, "tid")  ? FIELD_TID
           : SLICE_IS(key, "dur")  ? FIELD_DUR
           : SLICE_IS(key, "name") ? FIELD_NAME
           : SLICE_IS(key, "args") ? FIELD_ARGS
                                   : FIELD_OTHER;
}

static inline event_field known_argument(json_slice key) {
    return SLICE_IS(key, "correlation")   ? FIELD_CORRELATION
           : SLICE_IS(key, "bytes")       ? FIELD_BYTES
           : SLICE_IS(key, "finished")    ? FIELD_FINISHED
           : SLICE_IS(key, "flags")       ? FIELD_FLAGS
           : SLICE_IS(key, "copies")      ? FIELD_COPIES
           : SLICE_IS(key, "op_name")     ? FIELD_OP_NAME
           : SLICE_IS(key, "provider")    ? FIELD_PROVIDER
           : SLICE_IS(key, "output_size") ? FIELD_OUTPUT_SIZE
                                          : FIELD_OTHER;
}

event_field field_of_key(json_slice key) {
    return known_key(key);
}

event_field field_of_argument(json_slice key) {
    return known_argument(key);
}

static inline bool scan_arguments(json_cursor *cursor, event_fields *fields, json_slice *all) {
    const char *start = cursor->at;
    json_slice key;
    member_outcome next;
    for (bool first = true; (next = json_next_member(cursor, first, &key)) == MEMBER_FOUND;
         first = false) {
        json_slice value;
        if (!json_scan_value(cursor, &value)) {
            return false;
        }
        field_set(fields, known_argument(key), value);
    }
    *all = (json_slice){start, (size_t)(cursor->at - start)};
    return next == MEMBER_NONE;
}

bool fields_scan(json_cursor *cursor, event_fields *fields) {
    fields->present = 0;
    fields->salvaged = false;
    json_slice key;
    member_outcome next;
    for (bool first = true; (next = json_next_member(cursor, first, &key)) == MEMBER_FOUND;
         first = false) {
        event_field which = known_key(key);
        json_slice value;
        bool scanned = which == FIELD_ARGS && *cursor->at == '{'
                           ? scan_arguments(cursor, fields, &value)
                           : json_scan_value(cursor, &value);
        /* A field twice means that text is missing, and two events have run together. */
        if (!scanned || (which != FIELD_OTHER && fields->present >> which & 1)) {
            return false;
        }
        field_set(fields, which, value);
    }
    return next == MEMBER_NONE;
}
