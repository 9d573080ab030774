/* The fields of one event of a Chrome trace, as slices of its text. */
#ifndef KGATE_IMPORT_CHROME_FIELDS_H
#define KGATE_IMPORT_CHROME_FIELDS_H

#include "import/chrome/heads.h"

typedef enum {
    FIELD_PH,
    FIELD_CAT,
    FIELD_NAME,
    FIELD_PID,
    FIELD_TID,
    FIELD_TS,
    FIELD_DUR,
    FIELD_ARGS,
    FIELD_CORRELATION, /* the rest are members of `args` */
    FIELD_BYTES,
    FIELD_FINISHED,
    FIELD_FLAGS,
    FIELD_COPIES,
    FIELD_OP_NAME,
    FIELD_PROVIDER,
    FIELD_OUTPUT_SIZE,
    FIELD_INPUTS,
    FIELD_OLD_INPUTS,
    FIELD_COPY_KIND,
    FIELD_SOURCE_KIND,
    FIELD_TARGET_KIND,
    FIELD_DETAIL,
    FIELD_OTHER,
} event_field;

typedef struct {
    json_slice values[FIELD_OTHER + 1];
    uint32_t present; /* bit N: values[N] is this event's */
    bool salvaged;    /* its text was not JSON, so an argument may be missing */
} event_fields;

static inline json_slice field(const event_fields *fields, event_field which) {
    return fields->present >> which & 1 ? fields->values[which] : (json_slice){0};
}

static inline void field_set(event_fields *fields, event_field which, json_slice value) {
    fields->values[which] = value;
    fields->present |= 1U << which;
}

/* Control characters are common in names, but in a key they mean damage. */
bool key_is_sound(json_slice key);
event_field field_of_key(json_slice key);
event_field field_of_argument(json_slice key);

/* From an event's opening brace to just past its closing one. `memory` is optional. */
bool fields_scan(json_cursor *cursor, event_fields *fields, head_memory *memory);

/* For text that fields_scan() gave up on, because of quotes or backslashes that were not escaped.
 */

/* The opening brace of the first event at or after `from`, or NULL. */
const char *salvage_find_event(const char *from, const char *end);
/* Takes the fields from the text of exactly one event, brace to brace. */
bool salvage_fields(json_slice event, event_fields *fields);

#endif
