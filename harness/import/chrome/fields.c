#include "import/chrome/fields.h"

static const char *const field_keys[FIELD_OTHER] = {
    [FIELD_PH] = "ph",
    [FIELD_CAT] = "cat",
    [FIELD_NAME] = "name",
    [FIELD_PID] = "pid",
    [FIELD_TID] = "tid",
    [FIELD_TS] = "ts",
    [FIELD_DUR] = "dur",
    [FIELD_ARGS] = "args",
    [FIELD_CORRELATION] = "correlation",
    [FIELD_BYTES] = "bytes",
    [FIELD_FINISHED] = "finished",
    [FIELD_FLAGS] = "flags",
    [FIELD_COPIES] = "copies",
    [FIELD_OP_NAME] = "op_name",
    [FIELD_PROVIDER] = "provider",
    [FIELD_OUTPUT_SIZE] = "output_size",
    [FIELD_INPUTS] = "Input Dims",
    [FIELD_OLD_INPUTS] = "Input dims",
    [FIELD_COPY_KIND] = "copy kind",
    [FIELD_SOURCE_KIND] = "src kind",
    [FIELD_TARGET_KIND] = "dst kind",
    [FIELD_DETAIL] = "detail",
};

static event_field find_field(json_slice key, event_field first, event_field end) {
    for (event_field which = first; key.length > 0 && which < end; which++) {
        const char *known = field_keys[which];
        if (*known == *key.start && strlen(known) == key.length &&
            memcmp(known, key.start, key.length) == 0) {
            return which;
        }
    }
    return FIELD_OTHER;
}

bool key_is_sound(json_slice key) {
    for (size_t i = 0; i < key.length; i++) {
        if ((unsigned char)key.start[i] < ' ') {
            return false;
        }
    }
    return true;
}

event_field field_of_key(json_slice key) {
    return find_field(key, FIELD_PH, FIELD_CORRELATION);
}

event_field field_of_argument(json_slice key) {
    return find_field(key, FIELD_CORRELATION, FIELD_OTHER);
}

/* What a head can mean besides a field. */
enum { HEAD_CLOSES = FIELD_OTHER + 1, HEAD_BROKEN };
enum { PLACE_ANY = 1, PLACE_FIRST = 2, PLACE_ARGUMENT = 4 };

static int scan_head(json_cursor *cursor, int place) {
    json_slice key;
    member_outcome next = json_next_member(cursor, place & PLACE_FIRST, &key);
    if (next != MEMBER_FOUND || !key_is_sound(key)) {
        return next == MEMBER_NONE ? HEAD_CLOSES : HEAD_BROKEN;
    }
    return (int)(place & PLACE_ARGUMENT ? field_of_argument(key) : field_of_key(key));
}

SCAN_INLINE int next_head(json_cursor *cursor, int place, head_memory *memory,
                          member_head **previous) {
    member_head *head = memory ? heads_predict(memory, *previous, place, cursor->at) : NULL;
    if (__builtin_expect(head != NULL, true)) {
        *previous = head;
        cursor->at += head->length;
        if (head->meaning != HEAD_CLOSES) {
            cursor->at = json_skip_space(cursor->at);
        }
        return head->meaning;
    }
    json_cursor scanned = *cursor;
    int meaning = scan_head(&scanned, place);
    if (memory && meaning != HEAD_BROKEN) {
        json_slice bytes = {cursor->at, (size_t)(scanned.at - cursor->at)};
        *previous = heads_learn(memory, *previous, place, bytes, meaning);
    }
    cursor->at = scanned.at;
    return meaning;
}

SCAN_INLINE bool scan_arguments(json_cursor *cursor, event_fields *fields, head_memory *memory,
                                member_head **previous) {
    int place = PLACE_ANY | PLACE_ARGUMENT | PLACE_FIRST;
    for (;; place = PLACE_ANY | PLACE_ARGUMENT) {
        int meaning = next_head(cursor, place, memory, previous);
        json_slice value;
        if (meaning > FIELD_OTHER || !json_scan_value(cursor, &value)) {
            return meaning == HEAD_CLOSES;
        }
        if (meaning != FIELD_OTHER) {
            field_set(fields, (event_field)meaning, value);
        }
    }
}

SCAN_INLINE bool scan_event(json_cursor *cursor, event_fields *fields, head_memory *memory) {
    member_head *previous = memory ? &memory->start : NULL;
    for (int place = PLACE_ANY | PLACE_FIRST;; place = PLACE_ANY) {
        int meaning = next_head(cursor, place, memory, &previous);
        if (meaning > FIELD_OTHER) {
            return meaning == HEAD_CLOSES;
        }
        json_slice value = {cursor->at, 0};
        if (meaning == FIELD_ARGS && *cursor->at == '{') {
            if (!scan_arguments(cursor, fields, memory, &previous)) {
                return false;
            }
            value.length = (size_t)(cursor->at - value.start);
        } else if (!json_scan_value(cursor, &value)) {
            return false;
        }
        /* A field twice means that text is missing, and two events have run together. */
        if (meaning != FIELD_OTHER && fields->present >> meaning & 1) {
            return false;
        }
        field_set(fields, (event_field)meaning, value);
    }
}

bool fields_scan(json_cursor *cursor, event_fields *fields, head_memory *memory) {
    fields->present = 0;
    fields->salvaged = false;
    json_cursor local = *cursor;
    bool scanned = scan_event(&local, fields, memory);
    *cursor = local;
    return scanned;
}
